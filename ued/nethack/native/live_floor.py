"""The floor that a running game has built: all that it holds, seen or not, and changes to it.

A cell is (x, y) as NetHack counts, so its column is one more than an observation's.
"""

import ctypes
from ctypes import c_int8, c_short, c_void_p
from enum import IntEnum

import numpy as np
from nle import nethack

from ued.nethack.native.library import LoadedLibrary
from ued.nethack.record import HEIGHT, WIDTH

Cell = tuple[int, int]

_CELL = np.dtype({"names": ["ground", "flags"], "formats": ["i1", "u1"], "offsets": [4, 6], "itemsize": 8})
_SHAPE = WIDTH + 1, HEIGHT
_LEVEL = np.dtype([("cells", _CELL, _SHAPE), ("piles", "u8", _SHAPE), ("monsters", "u8", _SHAPE)])
_DOOR_STATE, _OPEN, _SHUT = 0x1F, 2, 4 | 8  # in a cell's flags
_NEXT_IN_PILE, _KIND = 8, 30  # bytes into `struct obj`
_TRAP_CELL = 8  # into `struct trap`
_TAME = 53  # into `struct monst`
_BOULDER = next(kind for kind in range(nethack.NUM_OBJECTS) if nethack.OBJ_NAME(nethack.objclass(kind)) == "boulder")
_LEFT_LYING = (nethack.COIN_CLASS, nethack.ROCK_CLASS, nethack.BALL_CLASS, nethack.CHAIN_CLASS)
_CAN_BE_CARRIED = [ord(nethack.objclass(kind).oc_class) not in _LEFT_LYING for kind in range(nethack.NUM_OBJECTS)]


class Ground(IntEnum):
    """NetHack's kinds. All below the first are rock or wall, and all from DOOR on can be walked on."""

    HIDDEN_DOOR = 14
    HIDDEN_PASSAGE = 15
    POOL = 16
    MOAT = 17
    WATER = 18
    LAVA = 20
    BARS = 21
    DOOR = 22
    CORRIDOR = 23
    FLOOR = 24


_IS_HIDDEN = np.isin(np.arange(256), (Ground.HIDDEN_DOOR, Ground.HIDDEN_PASSAGE))


def _cells_where(mask: np.ndarray) -> list[Cell]:
    return [divmod(place, HEIGHT) for place in np.flatnonzero(mask != 0).tolist()]


class LiveFloor:
    def __init__(self, library: LoadedLibrary) -> None:
        self._library = library
        memory = (ctypes.c_char * _LEVEL.itemsize).from_address(library.symbol("level").start)
        level = np.frombuffer(memoryview(memory), _LEVEL)[0]
        self.ground = level["cells"]["ground"]  # [x, y]
        self._flags = level["cells"]["flags"]
        self._piles = level["piles"]
        self._monsters = level["monsters"]

    def _call(self, name: str, *arguments: int) -> int:
        return int(self._library.function(name, ctypes.c_long, *[ctypes.c_long] * len(arguments))(*arguments))

    def _cell_at(self, address: int) -> Cell:
        x, y = (c_int8 * 2).from_address(address)
        return x, y

    @property
    def hero(self) -> Cell:
        return self._cell_at(self._library.symbol("u").start)

    @property
    def stairs(self) -> Cell | None:
        """The last way down that the level declared."""
        cells = (self._cell_at(self._library.symbol(name).start) for name in ("dnstair", "dnladder"))
        return next((cell for cell in cells if cell[0]), None)

    def shut_doors(self) -> np.ndarray:
        """[x, y], hidden ways included."""
        return np.asarray(_IS_HIDDEN[self.ground] | (self.ground == Ground.DOOR.value) & (self._flags & _SHUT != 0))

    def monsters(self) -> list[Cell]:
        return _cells_where(self._monsters)

    def traps(self) -> list[Cell]:
        cells = []
        trap = c_void_p.from_address(self._library.symbol("ftrap").start).value
        while trap:
            cells.append(self._cell_at(trap + _TRAP_CELL))
            trap = c_void_p.from_address(trap).value
        return cells

    def things_and_boulders(self) -> tuple[dict[int, Cell], dict[int, Cell]]:
        """The cell of each, by its address. Things are what can be carried, outside any shop."""
        things, boulders = {}, {}
        for cell in _cells_where(self._piles):
            thing = self._piles.item(cell)
            while thing:
                kind = c_short.from_address(thing + _KIND).value
                if kind == _BOULDER:
                    boulders[thing] = cell
                elif _CAN_BE_CARRIED[kind] and not self._call("costly_spot", *cell) & 0xFF:
                    things[thing] = cell
                thing = c_void_p.from_address(thing + _NEXT_IN_PILE).value
        return things, boulders

    def move(self, thing: int, source: Cell, target: Cell | None) -> None:
        """With no `target`, into the pack."""
        self._call("obj_extract_self", thing)
        self._call("unmap_object", *source)
        if target:
            self._call("place_object", thing, *target)
        else:
            self._call("addinv", thing)

    def remove_monster(self, cell: Cell) -> None:
        """Unless it is a pet."""
        monster = self._monsters.item(cell)
        if not c_int8.from_address(monster + _TAME).value:
            self._call("mongone", monster)

    def open_doors(self) -> None:
        for cell in _cells_where(self.shut_doors()):
            is_door = self.ground[cell] != Ground.HIDDEN_PASSAGE
            self.ground[cell] = Ground.DOOR if is_door else Ground.CORRIDOR
            self._flags[cell] = self._flags.item(cell) & ~_DOOR_STATE | _OPEN * is_door
            self._call("unmap_object", *cell)

    def fill(self, cell: Cell) -> None:
        self.ground[cell] = Ground.FLOOR
        self._call("unmap_object", *cell)

    def move_hero(self, cell: Cell) -> None:
        self._call("u_on_newpos", *cell)

    def settle(self) -> None:
        """After the last change."""
        self._call("dmonsfree")
        self._call("vision_reset")
