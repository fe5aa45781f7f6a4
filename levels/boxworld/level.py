"""A Box-World level as an immutable value, and its exact solution."""

import colorsys
from collections import deque
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np

from ued.core import LevelError
from ued.core.saved import saved_as
from ued.levels.formats import JsonLevel
from ued.levels.pictures import bordered_box

COLOURS = 20
GEM, AGENT, FLOOR, WALL = range(COLOURS, COLOURS + 4)
NO_LOCK = -1
MAX_STEPS = 120
_PIXELS = 12
MOVES = ((0, -1), (1, 0), (0, 1), (-1, 0))  # north, east, south, west
LOCK_REWARD, GEM_REWARD, DISTRACTOR_REWARD = 1.0, 10.0, -1.0
_KEYS = [
    colorsys.hsv_to_rgb(index / COLOURS, (1, 0.55)[index % 4 == 2], (1, 0.6)[index % 2]) for index in range(COLOURS)
]
PALETTE = np.vstack([255 * np.array(_KEYS), np.outer((255, 128, 220, 0), (1, 1, 1))]).astype(np.uint8)

Cell = tuple[int, int]  # (x, y) in the room


class Box(NamedTuple):
    """Its content lies at (x, y), and its lock to the right of that."""

    x: int
    y: int
    content: int  # a colour, or GEM
    lock: int  # a colour, or NO_LOCK for the loose key

    @property
    def cells(self) -> tuple[Cell, ...]:
        return ((self.x, self.y),) if self.lock == NO_LOCK else ((self.x, self.y), (self.x + 1, self.y))


@saved_as("boxworld-level")
@dataclass(frozen=True)
class BoxLevel(JsonLevel):
    size: int  # of the room, inside its wall
    start: Cell
    solution: tuple[Box, ...]  # the loose key, and then each box up to the gem's
    distractors: tuple[Box, ...] = ()

    domain = "boxworld"
    max_steps = MAX_STEPS

    def __post_init__(self) -> None:
        for name in ("solution", "distractors"):
            object.__setattr__(self, name, tuple(Box(*map(int, box)) for box in getattr(self, name)))
        keys, boxes = [box.content for box in self.solution], self.solution + self.distractors
        if len(keys) < 2 or [box.lock for box in self.solution] != [NO_LOCK, *keys[:-1]] or keys[-1] != GEM:
            raise LevelError("a solution is a loose key, then boxes that each open with the last key, then the gem")
        colours = keys[:-1] + [colour for box in self.distractors for colour in (box.content, box.lock)]
        if len(set(keys)) < len(keys) or not all(0 <= colour < COLOURS for colour in colours):
            raise LevelError(f"colours run from 0 to {COLOURS - 1}, and those of a solution differ")
        cells = [self.start, *(cell for box in boxes for cell in box.cells)]
        if len(set(cells)) < len(cells) or not all(0 <= axis < self.size for cell in cells for axis in cell):
            raise LevelError("the start and the boxes must lie apart, inside the room")
        if any(abs(a.x - b.x) <= 2 and abs(a.y - b.y) <= 1 for a, b in combinations(boxes, 2)):
            raise LevelError("each box needs a clear cell on every side")

    @property
    def length(self) -> int:
        """The boxes on the way to the gem, its own included."""
        return len(self.solution) - 1

    @cached_property
    def fewest_steps(self) -> int | None:
        """To the gem, or None if that takes too long. The boxes have one order, so the shortest legs add up."""
        blocked = {cell for box in self.solution + self.distractors for cell in box.cells}
        here, steps = self.start, 0
        for target in (cell for box in self.solution for cell in reversed(box.cells)):
            blocked.remove(target)
            distances, queue = {here: 0}, deque([here])
            while queue and target not in distances:
                x, y = cell = queue.popleft()
                for there in ((x + dx, y + dy) for dx, dy in MOVES):
                    if min(there) >= 0 and max(there) < self.size and there not in blocked and there not in distances:
                        distances[there] = distances[cell] + 1
                        queue.append(there)
            here, steps = target, steps + distances.get(target, MAX_STEPS + 1)
        return steps if steps <= MAX_STEPS else None

    def moved(self, size: int, dx: int, dy: int) -> "BoxLevel":
        """The same puzzle, so many cells to the right and down, in a room of that size."""

        def shifted(boxes: tuple[Box, ...]) -> tuple[Box, ...]:
            return tuple(Box(x + dx, y + dy, content, lock) for x, y, content, lock in boxes)

        start = self.start[0] + dx, self.start[1] + dy
        return BoxLevel(size, start, shifted(self.solution), shifted(self.distractors))

    def board(self) -> np.ndarray:
        """[y, x] indices into PALETTE, with the wall and without the agent."""
        board = np.pad(np.full((self.size, self.size), FLOOR, np.int32), 1, constant_values=WALL)
        for box in self.solution + self.distractors:
            for (x, y), colour in zip(box.cells, (box.content, box.lock), strict=False):
                board[y + 1, x + 1] = colour
        return board

    @staticmethod
    def box_of(x: int, y: int) -> tuple[int, int, int, int]:
        return bordered_box(x, y, _PIXELS)

    def picture(self) -> np.ndarray:
        board = self.board()
        board[self.start[1] + 1, self.start[0] + 1] = AGENT
        return PALETTE[board].repeat(_PIXELS, 0).repeat(_PIXELS, 1)

    def __str__(self) -> str:
        """A key is a small letter and its lock the capital; * is the gem."""
        grid = [["."] * self.size for _ in range(self.size)]
        grid[self.start[1]][self.start[0]] = "@"
        for box in self.solution + self.distractors:
            letters = "*" if box.content == GEM else chr(ord("a") + box.content), chr(ord("A") + box.lock)
            for (x, y), letter in zip(box.cells, letters, strict=False):
                grid[y][x] = letter
        return "\n".join(map("".join, grid))
