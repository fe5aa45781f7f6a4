"""Every reach into NLE's private parts, each with its reason.

All of them depend on the NLE release, so each checks what it finds and fails loudly.
"""

import _ctypes
import ctypes
import functools
import os
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from ued.core.errors import UedError
from ued.nethack.calendars import Day
from ued.nethack.start import TURNS_SINCE_PRAYER_AT_START, Hero

_OPTIONS_SIZE = 32768
_PRAYER_TIMEOUT_AT_START = 300
_HIT_POINTS_PER_LEVEL = 7  # about a Valkyrie's average
# Byte offsets of ints in NetHack's `struct you`.
_LEVEL, _MAX_LEVEL, _NUTRITION, _HUNGER_STATE = 24, 28, 76, 80
_HIT_POINTS, _MAX_HIT_POINTS, _PRAYER_TIMEOUT, _EXPERIENCE_POINTS = 1976, 1980, 2064, 2088
_KILLER_NAME = 16  # in `struct kinfo`


def _unsupported(what: str) -> UedError:
    return UedError(f"this build of NLE is not supported: {what}. Install nle 1.3.0 on 64-bit Linux.")


@functools.cache
def _clock_patch() -> tuple[int, bytes]:
    """Where the library's ELF symbol table names `time`, and the bytes that name `getuid` instead."""
    from nle.nethack.nethack import DLPATH

    elf = Path(DLPATH).read_bytes()
    if elf[:6] != b"\x7fELF\x02\x01":
        raise _unsupported("its library is not a 64-bit little-endian ELF file")
    (table,) = struct.unpack_from("<Q", elf, 0x28)
    entry_size, count = struct.unpack_from("<HH", elf, 0x3A)
    sections = [struct.unpack_from("<IIQQQQI", elf, table + i * entry_size) for i in range(count)]
    *_, symbols, size, link = next(section for section in sections if section[1] == 11)  # SHT_DYNSYM
    entries = {}
    for entry in range(symbols, symbols + size, 24):
        name = sections[link][4] + struct.unpack_from("<I", elf, entry)[0]
        entries[elf[name : elf.index(0, name)]] = entry
    if b"time" not in entries or b"getuid" not in entries:
        raise _unsupported("its clock was not found")
    return entries[b"time"], elf[entries[b"getuid"] : entries[b"getuid"] + 4]


class Internals:
    """Private access to one `nle.nethack.Nethack`. Build it before the first reset."""

    def __init__(self, nethack: Any) -> None:
        self._nethack = nethack
        core = nethack._pynethack
        self.folder = Path(nethack._vardir)
        # The public `step` builds a tuple of observations for every key.
        self.press, self.is_done = core.step, core.done
        self._stop_clock()
        self._find_settings()

    def _stop_clock(self) -> None:
        """NLE's `fix_moon_phase` leaves the real start time in `ubirthday`, which names shopkeepers and
        fills antholes. NetHack zeroes a variable and has `time` fill it, so binding that call to a function
        that writes nothing, in this game's own copy of the library, makes every game start at time 0.
        """
        offset, name = _clock_patch()
        with open(self._nethack.dlpath, "r+b") as library:
            library.seek(offset)
            library.write(name)

    def _find_settings(self) -> None:
        """NLE fixes the options at construction and derives the date from the game's seed.
        We set both for each game, so we find them in its C++ object.
        """
        probe = 0x1234_5678_9ABC_DEF0
        self._nethack.set_initial_seeds(probe, probe, False)
        address = ctypes.c_void_p.from_address(id(self._nethack._pynethack) + object.__basicsize__).value or 0
        memory = ctypes.string_at(address, ctypes.CDLL(None).malloc_usable_size(ctypes.c_void_p(address)))
        time_seed = memory.find(struct.pack("<Q?", probe + 1, True))
        options = memory.find(",".join(self._nethack.options).encode() + b"\0")
        if time_seed < 0 or options < 0:
            raise _unsupported("its settings were not found")
        self._time_seed = ctypes.c_uint64.from_address(address + time_seed)
        self._options = (ctypes.c_char * _OPTIONS_SIZE).from_address(address + options)

    def write_observations_to(self, **buffers: np.ndarray) -> None:
        """NLE then fills shared memory directly."""
        self._nethack._pynethack.set_buffers(**buffers)

    def reset(self, seed: int, time_seed: int, options: str) -> None:
        self._nethack.set_initial_seeds(seed, seed, False)
        self._time_seed.value = time_seed
        self._options.value = options.encode()
        self._nethack.reset()

    @contextmanager
    def _library(self) -> Iterator[int]:
        # NLE reloads the library at each reset, and exits the process if a handle is still open then.
        handle = _ctypes.dlopen(self._nethack.dlpath, os.RTLD_NOLOAD | os.RTLD_LAZY)
        try:
            yield handle
        finally:
            _ctypes.dlclose(handle)

    def check_day(self, expected: Day) -> None:
        function = ctypes.CFUNCTYPE(ctypes.c_byte)
        with self._library() as library:
            moon, friday, night, midnight = (
                function(_ctypes.dlsym(library, name))()
                for name in ("phase_of_the_moon", "friday_13th", "night", "midnight")
            )
            birthday = ctypes.c_long.from_address(_ctypes.dlsym(library, "ubirthday")).value
        found = Day(moon == 4, moon == 0, bool(friday), bool(night), bool(midnight))
        if found != expected or birthday != 0:
            raise _unsupported(f"the game's clock says {found} at time {birthday}, not {expected} at time 0")

    def set_hero(self, hero: Hero, shown_hit_points: int) -> None:
        """A level file cannot say that the hero is hungry, hurt or experienced."""
        with self._library() as library:
            you = np.ctypeslib.as_array((ctypes.c_int32 * 528).from_address(_ctypes.dlsym(library, "u")))
        fresh = {_LEVEL: 1, _NUTRITION: 900, _HIT_POINTS: shown_hit_points, _PRAYER_TIMEOUT: _PRAYER_TIMEOUT_AT_START}
        if any(you[offset // 4] != value for offset, value in fresh.items()):
            raise _unsupported("the hero's record has another layout")
        max_hit_points = you[_MAX_HIT_POINTS // 4] + _HIT_POINTS_PER_LEVEL * (hero.experience - 1)
        waited = hero.turns_since_prayer - TURNS_SINCE_PRAYER_AT_START
        for offset, value in {
            _LEVEL: hero.experience,
            _MAX_LEVEL: hero.experience,
            _EXPERIENCE_POINTS: 10 * 2 ** (hero.experience - 1) if hero.experience > 1 else 0,
            _MAX_HIT_POINTS: max_hit_points,
            _HIT_POINTS: max(1, max_hit_points * hero.health // 100),
            _NUTRITION: hero.nutrition,
            _HUNGER_STATE: sum(hero.nutrition <= threshold for threshold in (1000, 150, 50)),
            _PRAYER_TIMEOUT: max(0, _PRAYER_TIMEOUT_AT_START - waited),
        }.items():
            you[offset // 4] = value

    def killer(self) -> bytes:
        """NLE gives the cause of death only in a log file, after the screen has gone blank."""
        with self._library() as library:
            return ctypes.string_at(_ctypes.dlsym(library, "killer") + _KILLER_NAME)
