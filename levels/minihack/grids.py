"""Spaces of one square room with obstacles: `lava`, `lava-grid` and `minihack-maze`. None promises a solvable level."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
from annotated_types import Ge, Le

from ued.core import InputError
from ued.core.ranges import Count, Probability, Whole
from ued.levels.minihack.bestiary import measure
from ued.levels.minihack.draft import Draft, between, pick
from ued.levels.minihack.level import MAX_HEIGHT, Cell, GridLevel
from ued.levels.minihack.tiles import FLOOR, LAVA, WALL

Size = Annotated[int, Ge(3), Le(MAX_HEIGHT - 2)]


def carve_maze(draft: Draft, rng: np.random.Generator, obstacle: str) -> None:
    """Turn the draft's only room into a perfect maze, by a random depth-first walk."""
    room = draft.rooms[0]
    draft.fill(room, obstacle)
    trail = [(room.x, room.y)]
    draft[trail[0]] = FLOOR
    while trail:
        x, y = trail[-1]
        ahead = [(2 * bx - x, 2 * by - y) for bx, by in draft.beside((x, y))]
        if unvisited := [cell for cell in ahead if room.holds(*cell) and draft[cell] == obstacle]:
            to_x, to_y = pick(rng, unvisited)
            draft[(x + to_x) // 2, (y + to_y) // 2] = draft[to_x, to_y] = FLOOR
            trail.append((to_x, to_y))
        else:
            trail.pop()


class _Obstacles:
    measure = staticmethod(measure)

    def __init__(self, obstacle: str, size: int, max_steps: int) -> None:
        self.obstacle, self.size, self.max_steps = obstacle, size, max_steps
        self.cells = [(x, y) for y in range(1, size + 1) for x in range(1, size + 1)]
        # A designer places the stairs, the start, and then obstacles; the extra option places nothing.
        self.design_choices = (size**2, size**2 - 1, *[size**2 + 1] * (size**2 // 3))

    def simplest(self, rng: np.random.Generator) -> GridLevel:
        """An empty room."""
        return self._with_ends(Draft.one_room(self.size, self.size), rng, self.cells)

    def mutate(self, level: GridLevel, rng: np.random.Generator) -> GridLevel:
        """Add or remove one obstacle or, one time in eight, move the stairs."""
        draft = Draft.of(level)
        cell = pick(rng, [cell for cell in draft.cells(FLOOR + self.obstacle) if self._editable(draft, cell)])
        if rng.random() < 1 / 8:
            draft.stairs, draft[cell] = cell, FLOOR
        else:
            draft[cell] = FLOOR if draft[cell] == self.obstacle else self.obstacle
        return draft.finish(level.max_steps)

    def design(self, choices: Sequence[int]) -> GridLevel:
        draft = Draft.one_room(self.size, self.size)
        stairs, start, *obstacles = choices
        draft.stairs, draft.start = self.cells[stairs], self.cells[start + (start >= stairs)]
        for index in obstacles:
            if index < len(self.cells) and draft.is_free(self.cells[index]):
                draft[self.cells[index]] = self.obstacle
        return draft.finish(self.max_steps)

    def _editable(self, draft: Draft, cell: Cell) -> bool:
        return draft.rooms[0].holds(*cell) and cell not in (draft.start, draft.stairs)

    def _with_ends(self, draft: Draft, rng: np.random.Generator, cells: list[Cell]) -> GridLevel:
        draft.start = pick(rng, cells)
        draft.stairs = pick(rng, [cell for cell in cells if cell != draft.start])
        draft[draft.start] = draft[draft.stairs] = FLOOR
        return draft.finish(self.max_steps)


class Lava(_Obstacles):
    """A room where one wrong step kills. Most random levels have no safe route at all."""

    def __init__(
        self, size: Size = 9, min_density: Probability = 0.5, max_density: Probability = 0.9, max_steps: Count = 60
    ) -> None:
        if min_density > max_density:
            raise InputError(f"levels.min_density={min_density} is above levels.max_density={max_density}")
        super().__init__(LAVA, size, max_steps)
        self.densities = min_density, max_density

    def sample(self, rng: np.random.Generator) -> GridLevel:
        draft = Draft.one_room(self.size, self.size)
        for index in np.flatnonzero(rng.random(len(self.cells)) < rng.uniform(*self.densities)):
            draft[self.cells[index]] = LAVA
        return self._with_ends(draft, rng, self.cells)


class LavaGrid(_Obstacles):
    """The lava grid of ACCEL's paper: a small room with a number of lava tiles."""

    def __init__(self, size: Size = 7, min_tiles: Whole = 0, max_tiles: Whole = 20, max_steps: Count = 100) -> None:
        if min_tiles > max_tiles:
            raise InputError(f"levels.min_tiles={min_tiles} is above levels.max_tiles={max_tiles}")
        if max_tiles > size**2 - 2:
            raise InputError(f"levels.max_tiles={max_tiles}, but a room of size {size} holds at most {size**2 - 2}")
        super().__init__(LAVA, size, max_steps)
        self.tiles = min_tiles, max_tiles

    def sample(self, rng: np.random.Generator) -> GridLevel:
        draft = Draft.one_room(self.size, self.size)
        for index in rng.choice(len(self.cells), between(rng, *self.tiles), replace=False):
            draft[self.cells[index]] = LAVA
        return self._with_ends(draft, rng, draft.cells(FLOOR))


class Maze(_Obstacles):
    """Mazes of walls, from perfect ones to those with many walls knocked out."""

    def __init__(self, size: Size = 13, max_steps: Count = 250) -> None:
        super().__init__(WALL, size, max_steps)

    def sample(self, rng: np.random.Generator) -> GridLevel:
        draft = Draft.one_room(self.size, self.size)
        carve_maze(draft, rng, WALL)
        for _ in range(between(rng, 0, len(self.cells) // 2)):
            draft[pick(rng, self.cells)] = FLOOR
        return self._with_ends(draft, rng, draft.cells(FLOOR))
