"""Reaches into the variables and functions of the game that is running, each with its reason.

All of them depend on the NLE release, so they check what they find and fail loudly.
"""

import ctypes
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import product

from ued.nethack.native.elf import unsupported
from ued.nethack.native.library import LoadedLibrary
from ued.nethack.objects import read_item
from ued.nethack.record import HEIGHT, WIDTH
from ued.nethack.start import TURNS_SINCE_PRAYER_AT_START, Day, Hero

_PRAYER_TIMEOUT_AT_START = 300
_HIT_POINTS_PER_LEVEL = 7  # about a Valkyrie's average
# Byte offsets of ints in NetHack's `struct you`.
_LEVEL, _MAX_LEVEL, _NUTRITION, _HUNGER_STATE = 24, 28, 76, 80
_HIT_POINTS, _MAX_HIT_POINTS, _PRAYER_TIMEOUT, _EXPERIENCE_POINTS = 1976, 1980, 2064, 2088
_ALIGNMENT_RECORD = 1960
_DETECT_MONSTERS = 88 + 24 * 37  # a long, in the table of properties
_FLOOR = 10  # two bytes: the branch, and the level in it
_SPECIAL_LEVEL_NAME = 10  # in `struct s_level`
_MOVEMENT = 24  # a short in `struct monst`
_KILLER_NAME = 16  # in `struct kinfo`
_WISHING = 40  # the last int of `struct sinfo`, with which NetHack fills a wizard's pack without a word
_ITEM = struct.Struct(
    "<Q22xh8xq32xq"
)  # of `struct obj`: the next in the pack, its kind, quantity and place on the body
_IN_USE, _MOST_COUNTED = 0xF017F, 2**15 - 1
_CHANGES = {None: (), "uncursed": ("uncurse", "unbless"), "cursed": ("curse",), "blessed": ("bless",)}


def movement_address(library: LoadedLibrary) -> int:
    """A fast hero acts twice in some turns, so only these points tell whether an action took time."""
    return library.symbol("youmonst").start + _MOVEMENT


class Internals:
    def __init__(self, library: LoadedLibrary) -> None:
        self._library = library
        self._you = library.symbol("u").start
        names = ("phase_of_the_moon", "friday_13th", "night", "midnight")
        self._clock = [library.function(name, ctypes.c_byte) for name in names]

    def check_day(self, expected: Day) -> None:
        moon, friday, night, midnight = (read() for read in self._clock)
        birthday = ctypes.c_long.from_address(self._library.symbol("ubirthday").start).value
        found = Day(moon == 4, moon == 0, bool(friday), bool(night), bool(midnight))
        if found != expected or birthday != 0:
            raise unsupported(f"the game's clock says {found} at time {birthday}, not {expected} at time 0")

    def set_hero(self, hero: Hero, shown_hit_points: int) -> None:
        """A level file cannot say that the hero is hungry, hurt or experienced."""
        you = (ctypes.c_int32 * 528).from_address(self._you)
        fresh = {_LEVEL: 1, _NUTRITION: 900, _HIT_POINTS: shown_hit_points, _PRAYER_TIMEOUT: _PRAYER_TIMEOUT_AT_START}
        if any(you[offset // 4] != value for offset, value in fresh.items()):
            raise unsupported("the hero's record has another layout")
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

    def give(self, name: str) -> None:
        """The item enters the pack as if it had been found."""
        kind, blessing = read_item(name)
        item = self._library.function("mksobj", ctypes.c_void_p, *[ctypes.c_int] * 3)(kind.number, True, False)
        for change in _CHANGES[blessing]:
            self._library.function(change, None, ctypes.c_void_p)(item)
        with self.silence():
            self._library.function("addinv", ctypes.c_void_p, ctypes.c_void_p)(item)

    def identify(self, name: str) -> None:
        """The hero knows this kind of item by its look."""
        kind, _ = read_item(name)
        self._library.function("discover_object", None, *[ctypes.c_int] * 3)(kind.number, True, False)

    @contextmanager
    def silence(self) -> Iterator[None]:
        """A message may wait for a key, which crashes a game that was called from outside its own coroutine."""
        state = self._library.symbol("program_state")
        if len(state) != _WISHING + ctypes.sizeof(ctypes.c_int32):
            raise unsupported("the program's state has another layout")
        is_wishing = ctypes.c_int32.from_address(state.start + _WISHING)
        is_wishing.value = True
        yield
        is_wishing.value = False

    def please_the_god(self) -> None:
        """With a record of 0, as a new Valkyrie has, a prayer that is heard helps only half the time."""
        record = ctypes.c_int32.from_address(self._you + _ALIGNMENT_RECORD)
        record.value = max(record.value, 1)

    def reveal(self) -> None:
        """Map the ground, the traps and the objects, and sense all monsters, without wizard mode's other changes."""
        self._library.function("sokoban_detect", None)()
        map_cell = self._library.function("map_location", None, *[ctypes.c_int] * 3)
        for x, y in product(range(1, WIDTH + 1), range(HEIGHT)):
            map_cell(x, y, 0)
        ctypes.c_long.from_address(self._you + _DETECT_MONSTERS).value = 1

    def special_level(self) -> bytes:
        """The name of the hero's floor, such as b"oracle", which the screen never states. For metrics only."""
        level = self._library.function("Is_special", ctypes.c_void_p, ctypes.c_void_p)(self._you + _FLOOR)
        return ctypes.string_at(level + _SPECIAL_LEVEL_NAME) if level else b""

    def pack(self) -> list[tuple[int, int, bool]]:
        """Each item's kind, its quantity, and whether it is worn or wielded."""
        items = []
        item = ctypes.c_void_p.from_address(self._library.symbol("invent").start).value
        while item:
            item, kind, quantity, worn = _ITEM.unpack(ctypes.string_at(item, _ITEM.size))
            items.append((kind, min(quantity, _MOST_COUNTED), worn & _IN_USE != 0))
        return items

    def killer(self) -> bytes:
        """NLE gives the cause of death only in a log file, after the screen has gone blank."""
        return ctypes.string_at(self._library.symbol("killer").start + _KILLER_NAME)
