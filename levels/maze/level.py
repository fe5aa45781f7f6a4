"""A maze as an immutable value, and its exact solution."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np

from ued.core import LevelError
from ued.core.saved import saved_as
from ued.levels.formats import JsonLevel
from ued.levels.pictures import bordered_box

WALL, FLOOR, GOAL, ARROWS = "#", ".", "G", ">v<^"
MOVES = ((1, 0), (0, 1), (-1, 0), (0, -1))  # of each direction, clockwise from east
STANDARD_SIZE, STANDARD_STEPS, MAX_SIZE = 13, 250, 256
TIME_COST = 0.9  # of the goal's reward, at the last step
_PIXELS = 9
_FLOOR_BITS = str.maketrans({WALL: "0", FLOOR: "1"})

Cell = tuple[int, int]  # (x, y)


def steps_for(size: int) -> int:
    """The usual time limit: 250 for the standard maze, and twice the area, border included, for a larger one."""
    return STANDARD_STEPS if size <= STANDARD_SIZE + 2 else 2 * (size + 2) ** 2


@saved_as("maze-level")
@dataclass(frozen=True)
class MazeLevel(JsonLevel):
    """Everything outside `rows` is wall."""

    rows: tuple[str, ...]  # of WALL and FLOOR
    start: Cell
    direction: int
    goal: Cell
    max_steps: int = STANDARD_STEPS
    name: str = field(default="", compare=False, repr=False)

    domain = "maze"

    def __post_init__(self) -> None:
        width, height = len(self.rows[0]) if self.rows else 0, len(self.rows)
        if not (1 <= width <= MAX_SIZE and 1 <= height <= MAX_SIZE):
            raise LevelError(f"a maze is at most {MAX_SIZE}×{MAX_SIZE} and not empty; this one is {width}×{height}")
        if set(map(len, self.rows)) != {width} or "".join(self.rows).strip(WALL + FLOOR):
            raise LevelError(f"the rows of a maze have one length, and hold only '{WALL}' and '{FLOOR}'")
        for what, (x, y) in (("start", self.start), ("goal", self.goal)):
            if not (0 <= x < width and 0 <= y < height and self.rows[y][x] == FLOOR):
                raise LevelError(f"the {what} at ({x},{y}) must be on the floor of the maze")
        if self.start == self.goal or self.direction not in range(4) or self.max_steps < 1:
            raise LevelError("a maze needs a start apart from its goal, a direction from 0 to 3, and at least one step")

    @classmethod
    def of(cls, walls: np.ndarray, start: Cell, direction: int, goal: Cell, max_steps: int, name: str = "") -> Self:
        cells, width = np.where(walls, ord(WALL), ord(FLOOR)).astype(np.uint8).tobytes().decode(), walls.shape[1]
        rows = tuple(cells[row * width : (row + 1) * width] for row in range(len(walls)))
        return cls(rows, (int(start[0]), int(start[1])), int(direction), (int(goal[0]), int(goal[1])), max_steps, name)

    @property
    def size(self) -> int:
        return max(len(self.rows), len(self.rows[0]))

    def walls(self) -> np.ndarray:
        """[y, x]"""
        return np.frombuffer("".join(self.rows).encode(), np.uint8).reshape(len(self.rows), -1) == ord(WALL)

    @cached_property
    def fewest_steps(self) -> int | None:
        """Turns and moves to the goal, or None if it cannot be reached within the time limit."""
        # A set of cells is one integer, a bit to a cell, so that all of a search's front moves in one shift.
        stride = len(self.rows[0]) + 1
        floor = int(WALL.join(self.rows)[::-1].translate(_FLOOR_BITS), 2)
        start, goal = (1 << int(y * stride + x) for x, y in (self.start, self.goal))
        reached = tuple(start if direction == self.direction else 0 for direction in range(4))
        for steps in range(1, self.max_steps + 1):
            east, south, west, north = reached
            across, along = north | south, east | west
            further = (
                floor & (east | east << 1 | across),
                floor & (south | south << stride | along),
                floor & (west | west >> 1 | across),
                floor & (north | north >> stride | along),
            )
            if goal & (further[0] | further[1] | further[2] | further[3]):
                return steps
            if further == reached:
                break
            reached = further
        return None

    def __str__(self) -> str:
        grid = [list(row) for row in self.rows]
        grid[self.start[1]][self.start[0]], grid[self.goal[1]][self.goal[0]] = ARROWS[self.direction], GOAL
        return "\n".join(map("".join, grid))

    @staticmethod
    def box_of(x: int, y: int) -> tuple[int, int, int, int]:
        return bordered_box(x, y, _PIXELS)

    def picture(self, position: Cell | None = None, direction: int | None = None) -> np.ndarray:
        (x, y), facing = position or self.start, self.direction if direction is None else direction
        cells = np.where(np.pad(self.walls(), 1, constant_values=True)[..., None], (96, 96, 96), (16, 16, 16))
        cells[self.goal[1] + 1, self.goal[0] + 1] = 0, 200, 80
        pixels = cells.astype(np.uint8).repeat(_PIXELS, 0).repeat(_PIXELS, 1)
        down, right = np.mgrid[:_PIXELS, :_PIXELS] - _PIXELS // 2
        arrow = np.rot90(2 * abs(down) + right <= _PIXELS // 2, -facing)
        pixels[(y + 1) * _PIXELS :, (x + 1) * _PIXELS :][:_PIXELS, :_PIXELS][arrow] = 240, 70, 60
        return pixels
