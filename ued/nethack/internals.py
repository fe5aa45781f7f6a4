"""Every reach into NLE's private parts, each with its reason.

All of them depend on the NLE release, so each checks what it finds and fails loudly.
"""

import _ctypes
import ctypes
import os
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from ued.nethack.calendars import Day
from ued.nethack.library import libc, share_code, stop_clock, unsupported
from ued.nethack.record import HEIGHT, WIDTH
from ued.nethack.start import TURNS_SINCE_PRAYER_AT_START, Hero

_OPTIONS_SIZE = 32768
_PRAYER_TIMEOUT_AT_START = 300
_HIT_POINTS_PER_LEVEL = 7  # about a Valkyrie's average
# Byte offsets of ints in NetHack's `struct you`.
_LEVEL, _MAX_LEVEL, _NUTRITION, _HUNGER_STATE = 24, 28, 76, 80
_HIT_POINTS, _MAX_HIT_POINTS, _PRAYER_TIMEOUT, _EXPERIENCE_POINTS = 1976, 1980, 2064, 2088
_DETECT_MONSTERS = 88 + 24 * 37  # a long, in the table of properties
_FLOOR = 10  # two bytes: the branch, and the level in it
_SPECIAL_LEVEL_NAME = 10  # in `struct s_level`
_KILLER_NAME = 16  # in `struct kinfo`


class Internals:
    """Private access to one `nle.nethack.Nethack`. Build it before the first reset."""

    def __init__(self, nethack: Any) -> None:
        self._nethack = nethack
        core = nethack._pynethack
        self.folder = Path(nethack._vardir)
        # The public `step` builds a tuple of observations for every key.
        self.press, self.is_done = core.step, core.done
        stop_clock(nethack.dlpath)
        self._find_settings()

    def _find_settings(self) -> None:
        """NLE fixes the options at construction and derives the date from the game's seed.
        We set both for each game, so we find them in its C++ object.
        """
        probe = 0x1234_5678_9ABC_DEF0
        self._nethack.set_initial_seeds(probe, probe, False)
        address = ctypes.c_void_p.from_address(id(self._nethack._pynethack) + object.__basicsize__).value or 0
        memory = ctypes.string_at(address, libc.malloc_usable_size(ctypes.c_void_p(address)))
        time_seed = memory.find(struct.pack("<Q?", probe + 1, True))
        options = memory.find(",".join(self._nethack.options).encode() + b"\0")
        if time_seed < 0 or options < 0:
            raise unsupported("its settings were not found")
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
        with self._library() as library:
            share_code(library)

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
            raise unsupported(f"the game's clock says {found} at time {birthday}, not {expected} at time 0")

    def set_hero(self, hero: Hero, shown_hit_points: int) -> None:
        """A level file cannot say that the hero is hungry, hurt or experienced."""
        with self._library() as library:
            you = np.ctypeslib.as_array((ctypes.c_int32 * 528).from_address(_ctypes.dlsym(library, "u")))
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

    def reveal(self) -> None:
        """Map the ground, the traps and the objects, and sense all monsters, without wizard mode's other changes."""
        with self._library() as library:
            ctypes.CFUNCTYPE(None)(_ctypes.dlsym(library, "sokoban_detect"))()
            map_cell = ctypes.CFUNCTYPE(None, *[ctypes.c_int] * 3)(_ctypes.dlsym(library, "map_location"))
            for x, y in product(range(1, WIDTH + 1), range(HEIGHT)):
                map_cell(x, y, 0)
            ctypes.c_long.from_address(_ctypes.dlsym(library, "u") + _DETECT_MONSTERS).value = 1

    def special_level(self) -> bytes:
        """The name of the hero's floor, such as b"oracle", which the screen never states. For metrics only."""
        with self._library() as library:
            lookup = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_void_p)(_ctypes.dlsym(library, "Is_special"))
            level = lookup(_ctypes.dlsym(library, "u") + _FLOOR)
            return ctypes.string_at(level + _SPECIAL_LEVEL_NAME) if level else b""

    def killer(self) -> bytes:
        """NLE gives the cause of death only in a log file, after the screen has gone blank."""
        with self._library() as library:
            return ctypes.string_at(_ctypes.dlsym(library, "killer") + _KILLER_NAME)
