"""A level while it is being built or edited, and edits that may not fit or may make it unsolvable."""

import functools
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Self, TypeVar

import numpy as np

from ued.levels.minihack.level import Cell, GridLevel, Placed, Room
from ued.levels.minihack.tiles import FLOOR, STONE, WALL
from ued.nethack.start import Hero

T = TypeVar("T")
NOWHERE = (-1, -1)
STRAIGHT = ((0, -1), (1, 0), (0, 1), (-1, 0))


class NoRoom(Exception):
    """An edit does not fit this level. The caller drops the draft and tries another."""


def pick(rng: np.random.Generator, options: Sequence[T]) -> T:
    if not options:
        raise NoRoom
    return options[int(rng.random() * len(options))]


def between(rng: np.random.Generator, low: int, high: int) -> int:
    """Both ends included."""
    if high < low:
        raise NoRoom
    return low + int(rng.random() * (high + 1 - low))


@functools.cache
def _marking(tiles: str) -> bytes:
    return bytes(chr(code) in tiles for code in range(256))


@dataclass(slots=True)
class Draft:
    tiles: bytearray  # row after row
    width: int
    height: int
    start: Cell = NOWHERE
    stairs: Cell = NOWHERE
    rooms: list[Room] = field(default_factory=list)
    things: list[Placed] = field(default_factory=list)
    hero: Hero = field(default_factory=Hero)

    @classmethod
    def solid(cls, width: int, height: int) -> Self:
        return cls(bytearray(STONE.encode() * (width * height)), width, height)

    @classmethod
    def one_room(cls, width: int, height: int, lit: bool = True) -> Self:
        """A walled room whose floor is `width` by `height`."""
        draft = cls.solid(width + 2, height + 2)
        draft.carve(Room(1, 1, width, height, lit))
        return draft

    @classmethod
    def of(cls, level: GridLevel) -> Self:
        tiles = bytearray("".join(level.rows), "ascii"), level.width, len(level.rows)
        return cls(*tiles, level.start, level.stairs, list(level.rooms), list(level.things), level.hero)

    def copy(self) -> Self:
        tiles = self.tiles[:], self.width, self.height
        return type(self)(*tiles, self.start, self.stairs, self.rooms[:], self.things[:], self.hero)

    def rows(self) -> tuple[str, ...]:
        text, width = self.tiles.decode(), self.width
        return tuple([text[first : first + width] for first in range(0, len(text), width)])

    def finish(self, max_steps: int) -> GridLevel:
        things = tuple(sorted(self.things))  # equal content, equal level
        return GridLevel(self.rows(), self.start, self.stairs, tuple(self.rooms), things, self.hero, max_steps)

    def __getitem__(self, cell: Cell) -> str:
        x, y = cell
        return chr(self.tiles[y * self.width + x]) if 0 <= y < self.height and 0 <= x < self.width else STONE

    def __setitem__(self, cell: Cell, tile: str) -> None:
        self.tiles[cell[1] * self.width + cell[0]] = ord(tile)

    def cells(self, tiles: str) -> list[Cell]:
        places = np.frombuffer(self.tiles.translate(_marking(tiles)), bool).nonzero()[0].tolist()
        return [(place % self.width, place // self.width) for place in places]

    def grid(self) -> np.ndarray:
        """[row, column], in the memory of `tiles`."""
        return np.ndarray((self.height, self.width), np.uint8, self.tiles)

    def room_at(self, cell: Cell) -> Room:
        for room in self.rooms:
            if room.holds(*cell):
                return room
        raise NoRoom

    def beside(self, cell: Cell) -> Iterator[Cell]:
        return ((cell[0] + dx, cell[1] + dy) for dx, dy in STRAIGHT)

    def is_free(self, cell: Cell) -> bool:
        x, y = cell
        for _, _, thing_x, thing_y in self.things:
            if thing_x == x and thing_y == y:
                return False
        return cell != self.start and cell != self.stairs

    def free_floor(self, rng: np.random.Generator, room: Room | None = None) -> Cell:
        """An empty floor cell of `room`, or of any room."""
        for _ in range(20):
            x, y, width, height, _ = room or pick(rng, self.rooms)
            cell = x + int(rng.random() * width), y + int(rng.random() * height)
            if self[cell] == FLOOR and self.is_free(cell):
                return cell
        raise NoRoom

    def fill(self, room: Room, tile: str, margin: int = 0) -> None:
        corner, row = (room.y - margin) * self.width + room.x - margin, tile.encode() * (room.width + 2 * margin)
        for first in range(corner, corner + (room.height + 2 * margin) * self.width, self.width):
            self.tiles[first : first + len(row)] = row

    def carve(self, room: Room) -> None:
        self.fill(room, WALL, margin=1)
        self.fill(room, FLOOR)
        self.rooms.append(room)

    def place(self, kind: str, name: str, cell: Cell) -> None:
        if not self.is_free(cell):
            raise NoRoom
        self.things.append(Placed(kind, name, *cell))


Edit = Callable[[Draft, np.random.Generator], None]
Finish = Callable[[Draft], GridLevel]  # may raise NoRoom
_ATTEMPTS = 200


def attempt(edit: Edit, draft: Draft, rng: np.random.Generator) -> Draft:
    """The edited draft, or the same one if the edit does not fit."""
    edited = draft.copy()
    try:
        edit(edited, rng)
    except NoRoom:
        return draft
    return edited


def solvable_edit(
    level: GridLevel, edits: Sequence[Edit], finish: Finish, rng: np.random.Generator, attempts: int = _ATTEMPTS
) -> GridLevel:
    """The level after one of `edits` that changes it and leaves it solvable, or the level itself if none does."""
    for _ in range(attempts):
        draft = Draft.of(level)
        with suppress(NoRoom):
            pick(rng, edits)(draft, rng)
            child = finish(draft)
            if child != level and child.path_length is not None:
                return child
    return level
