"""One NetHack, started and stepped straight through its library.

NLE resets a game by unloading and reloading the library. Putting its variables back does the same, much faster.
"""

import ctypes
import mmap
from ctypes import c_bool, c_char, c_int, c_uint64, c_void_p

import numpy as np

from ued.core import InputError
from ued.nethack.native.elf import unsupported
from ued.nethack.native.game_files import GameFiles
from ued.nethack.native.library import Library, libc
from ued.nethack.native.piles import Piles
from ued.nethack.native.shaft import Shaft
from ued.nethack.native.shared_library import Seat

_BUFFERS = (
    "glyphs", "chars", "colors", "specials", "blstats", "message", "program_state", "internal", "inv_glyphs",
    "inv_strs", "inv_letters", "inv_oclasses", "screen_descriptions", "tty_chars", "tty_colors", "tty_cursor", "misc",
)  # fmt: skip
# They draw the map and the status lines on a terminal, and keep the notes that only #overview shows there.
# NLE's observations need none of them.
_DRAWING = ("tty_print_glyph", "tty_status_update", "recalc_mapseen", "tmt_open", "tmt_close")
_LIST_PACK = "_ZN10nethack_rl9NetHackRL23update_inventory_methodEv"
_NOTHING = ctypes.cast(libc.labs, c_void_p).value  # any function without effects would do


class _Exchange(ctypes.Structure):
    """NLE's `nle_obs`: the key going in, and where the observations go."""

    _fields_ = (
        ("key", c_int), ("done", c_int), ("in_normal_game", c_char), ("how_done", c_int),
        *((name, c_void_p) for name in _BUFFERS),
    )  # fmt: skip


class _Settings(ctypes.Structure):
    """NLE's `nle_settings`."""

    _fields_ = (
        ("folder", c_char * 4096), ("score_prefix", c_char * 4096), ("options", c_char * 32768),
        ("wizard_kit", c_char * 4096), ("spawn_monsters", c_int), ("recording", c_char * 4096),
        ("core_seed", c_uint64), ("display_seed", c_uint64), ("reseed", c_bool), ("use_seeds", c_bool),
        ("level_seed", c_uint64), ("use_level_seed", c_uint64),
        ("fix_date", c_bool), ("time_seed", c_uint64), ("use_time_seed", c_bool),
    )  # fmt: skip


_DESTRUCTOR = ctypes.PYFUNCTYPE(None, c_void_p)
_settings = _Settings(folder=b"/", use_seeds=True, fix_date=True, use_time_seed=True)  # a start takes a copy


class Machine:
    """Writes its observations into `buffers`, which have NLE's names, shapes and types.

    Compiled code steps it by calling `step_function` with the context that `start` returns and the memory `exchange`.
    """

    def __init__(
        self,
        library: Library | Seat,
        exchange: np.ndarray,
        unsettled: np.ndarray,
        wanted: np.ndarray,
        **buffers: np.ndarray,
    ) -> None:
        self.library = library
        if len(library.symbol("settings")) != ctypes.sizeof(_Settings):
            raise unsupported("its settings have another layout")
        self.files = GameFiles(library, unsettled)
        self._buffers = buffers  # kept alive
        self._exchange = _Exchange.from_buffer(exchange.data)
        self._exchange.done = True
        for name, array in buffers.items():
            setattr(self._exchange, name, array.ctypes.data)
        self.step_function = library.symbol("nle_step").start
        self._exchange_address = ctypes.byref(self._exchange)
        self._context: c_void_p | None = None
        self._start = library.function("nle_start", c_void_p, c_void_p, c_void_p, c_void_p)
        self._step, self._end = library.function("nle_step", None), library.function("nle_end", None)
        # `fix_moon_phase` leaves the real start time in `ubirthday`, which names shopkeepers and fills antholes.
        # NetHack zeroes a variable and has `time` fill it. `getuid` writes nothing, so every game starts at time 0.
        library.replace("time", libc.getuid)
        # The Rogue level would read ROGUEOPTS, and say so on stderr.
        library.replace("nh_getenv", ctypes.PYFUNCTYPE(c_void_p)(lambda: None))
        for name in () if "tty_chars" in buffers else _DRAWING:
            library.replace(name, libc.labs)
        # Each game needs fresh C++ objects, so we run their constructors and collect their destructors.
        table = library.section(".init_array")[:: ctypes.sizeof(c_void_p)]
        self._constructors = [ctypes.PYFUNCTYPE(None)(ctypes.c_size_t.from_address(at).value) for at in table]
        self._destructors: list[tuple[int, int]] = []
        library.replace("__cxa_atexit", ctypes.PYFUNCTYPE(c_int, c_void_p, c_void_p)(self._note_destructor))
        self.piles = Piles(library, wanted)
        library.replace(_LIST_PACK, libc.labs)
        self._pack_lister = library.slot(_LIST_PACK)
        self._list_pack = library.symbol(_LIST_PACK).start
        self.shaft = Shaft(library, self._begin_listing_the_pack)
        self._stack: mmap.mmap | None = None
        library.replace("mmap", ctypes.PYFUNCTYPE(c_void_p, c_void_p, ctypes.c_size_t)(self._lend_stack))
        library.replace("munmap", libc.labs)
        library.share_code()
        first, last = library.section(".data").start, library.section(".bss").stop
        self._variables = memoryview((ctypes.c_uint8 * (last - first)).from_address(first)).cast("B")
        self._fresh = bytes(self._variables)

    def _begin_listing_the_pack(self) -> None:
        """NLE names all of the pack anew for each item that a new hero is given, which is a tenth of a start."""
        self._pack_lister.value = self._list_pack

    def _lend_stack(self, _: int, size: int) -> int:
        """A game maps nothing but its stack. Clearing the last one is quicker. Its first page is a guard."""
        self._stack = self._stack or mmap.mmap(-1, size, mmap.MAP_PRIVATE)
        address = ctypes.addressof(c_char.from_buffer(self._stack))
        ctypes.memset(address + mmap.PAGESIZE, 0, size - mmap.PAGESIZE)
        return address

    def _note_destructor(self, function: int, argument: int) -> int:
        self._destructors.append((function, argument))
        return 0

    def start(self, files: dict[bytes, bytes], seed: int, time_seed: int, options: str, spawn_monsters: bool) -> int:
        if not 0 <= seed < 2**64:
            raise InputError(f"a game's seed runs from 0 to 2**64 - 1, and got {seed}")
        self._abandon()
        self.files.begin_with(files)
        self._pack_lister.value = _NOTHING
        for construct in self._constructors:
            construct()
        _settings.core_seed = _settings.display_seed = seed
        _settings.time_seed, _settings.options, _settings.spawn_monsters = time_seed, options.encode(), spawn_monsters
        context = self._start(self._exchange_address, None, ctypes.byref(_settings))
        self._context = c_void_p(context)
        self.files.settle()
        return context

    @property
    def is_done(self) -> bool:
        return bool(self._exchange.done)

    def press(self, key: int) -> None:
        if not self._exchange.done:
            self._exchange.key = key
            self._step(self._context, self._exchange_address)

    def _abandon(self) -> None:
        """Free what the game holds, and leave the library as it was when it was loaded."""
        self.library.enter()
        if self._context:
            self._end(self._context)
            while self._destructors:
                function, argument = self._destructors.pop()
                _DESTRUCTOR(function)(argument)
            self._variables[:] = self._fresh
            self._context, self._exchange.done = None, True
            self.files.settle()

    def close(self) -> None:
        self._abandon()
        self.library.close()
