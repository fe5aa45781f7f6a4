"""Keeps a hero within the floors of one level: they start at any depth, and every way down leads to the next."""

import ctypes
from collections.abc import Callable
from ctypes import c_int, c_int8

from ued.nethack.native.library import LoadedLibrary

_FLOOR_COUNT, _FIRST_DEPTH = 45, 52  # bytes into the first of `dungeons`
_FLOOR = 11  # bytes into `u`: the hero's floor, counted from 1


class Shaft:
    """It changes nothing while `first_depth` is None."""

    def __init__(self, library: LoadedLibrary, before_building: Callable[[], None]) -> None:
        self._tell = before_building
        self.first_depth: int | None = None
        dungeon = library.symbol("dungeons").start
        self._floor_count = c_int8.from_address(dungeon + _FLOOR_COUNT)
        self._depth_of_first = c_int.from_address(dungeon + _FIRST_DEPTH)
        self._floor = c_int8.from_address(library.symbol("u").start + _FLOOR)
        self._draw_depth = library.function("random_teleport_level", c_int)
        library.replace("getbones", ctypes.PYFUNCTYPE(c_int)(self._before_building))
        library.replace("random_teleport_level", ctypes.PYFUNCTYPE(c_int)(self._teleport_depth))

    def end_below_this_floor(self) -> None:
        """NetHack lets nothing fall past the bottom of a dungeon."""
        if self.first_depth is not None:
            self._depth_of_first.value, self._floor_count.value = self.first_depth, self._floor.value + 1

    def _before_building(self) -> int:
        """The game looks for a dead hero's floor before it builds any. With `nobones` it never finds one."""
        self._tell()
        self.end_below_this_floor()
        return 0

    def _teleport_depth(self) -> int:
        depth: int = self._draw_depth()
        return depth if self.first_depth is None else max(depth, self.first_depth)
