"""A level while it is being built or edited."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Self, TypeVar

import numpy as np

from ued.levels.minihack.level import FLOOR, STONE, WALL, Cell, GridLevel, Placed, Room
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
    return pick(rng, range(low, high + 1))


@dataclass
class Draft:
    grid: list[list[str]]
    start: Cell = NOWHERE
    stairs: Cell = NOWHERE
    rooms: list[Room] = field(default_factory=list)
    things: list[Placed] = field(default_factory=list)
    hero: Hero = field(default_factory=Hero)

    @classmethod
    def solid(cls, width: int, height: int) -> Self:
        return cls([[STONE] * width for _ in range(height)])

    @classmethod
    def one_room(cls, width: int, height: int, lit: bool = True) -> Self:
        """A walled room whose floor is `width` by `height`."""
        draft = cls.solid(width + 2, height + 2)
        draft.carve(Room(1, 1, width, height, lit))
        return draft

    @classmethod
    def of(cls, level: GridLevel) -> Self:
        grid = [list(row) for row in level.rows]
        return cls(grid, level.start, level.stairs, list(level.rooms), list(level.things), level.hero)

    def finish(self, max_steps: int) -> GridLevel:
        rows = tuple("".join(row) for row in self.grid)
        things = tuple(sorted(self.things))  # equal content, equal level
        return GridLevel(rows, self.start, self.stairs, tuple(self.rooms), things, self.hero, max_steps)

    @property
    def width(self) -> int:
        return len(self.grid[0])

    @property
    def height(self) -> int:
        return len(self.grid)

    def __getitem__(self, cell: Cell) -> str:
        x, y = cell
        return self.grid[y][x] if 0 <= y < len(self.grid) and 0 <= x < len(self.grid[0]) else STONE

    def __setitem__(self, cell: Cell, tile: str) -> None:
        self.grid[cell[1]][cell[0]] = tile

    def cells(self, tiles: str) -> list[Cell]:
        return [(x, y) for y, row in enumerate(self.grid) for x, tile in enumerate(row) if tile in tiles]

    def beside(self, cell: Cell) -> Iterator[Cell]:
        return ((cell[0] + dx, cell[1] + dy) for dx, dy in STRAIGHT)

    def is_free(self, cell: Cell) -> bool:
        return cell not in (self.start, self.stairs) and all(thing[2:] != cell for thing in self.things)

    def free_floor(self, rng: np.random.Generator, room: Room | None = None) -> Cell:
        """An empty floor cell of `room`, or of any room."""
        for _ in range(20):
            x, y, width, height, _ = room or pick(rng, self.rooms)
            cell = between(rng, x, x + width - 1), between(rng, y, y + height - 1)
            if self[cell] == FLOOR and self.is_free(cell):
                return cell
        raise NoRoom

    def fill(self, room: Room, tile: str, margin: int = 0) -> None:
        for y in range(room.y - margin, room.y + room.height + margin):
            self.grid[y][room.x - margin : room.x + room.width + margin] = tile * (room.width + 2 * margin)

    def carve(self, room: Room) -> None:
        self.fill(room, WALL, margin=1)
        self.fill(room, FLOOR)
        self.rooms.append(room)

    def place(self, kind: str, name: str, cell: Cell) -> None:
        if not self.is_free(cell):
            raise NoRoom
        self.things.append(Placed(kind, name, *cell))
