"""Sampling, editing and designing mazes. None is promised to be solvable, as in the papers."""

import math
from collections.abc import Sequence
from typing import Annotated, Any, ClassVar

import numpy as np
from annotated_types import Ge, Le

from ued.core import InputError
from ued.core.ranges import Count, Whole
from ued.core.rules import Rules
from ued.levels.domains import Domain, HeldOut
from ued.levels.maze.families import LARGEST, maze_level, standard_mazes
from ued.levels.maze.level import FLOOR, MAX_SIZE, STANDARD_SIZE, TIME_COST, WALL, MazeLevel, steps_for
from ued.levels.maze.text import SUFFIXES, load_mazes


class Maze(Domain):
    """The standard partly observed maze, compiled in JAX."""

    domain = "maze"
    level_type = MazeLevel
    suffixes = SUFFIXES
    rungs = 5
    suites: ClassVar = {
        "maze": "Rooms, crossings, labyrinths, corridors and perfect mazes, from 13×13 to 21×21.",
        "maze-standard": "JaxUED's eight mazes, if the package jaxued is installed.",
    }

    def __init__(
        self,
        size: Annotated[int, Ge(3), Le(MAX_SIZE)] = STANDARD_SIZE,
        walls: Whole = 60,
        min_walls: Whole | None = None,
        max_steps: Count | None = None,
        path: Any = None,
    ) -> None:
        """From `min_walls` to `walls` walls are placed, with replacement. `path` gives mazes to use instead."""
        if min_walls is not None and min_walls > walls:
            raise InputError(f"levels.min_walls={min_walls} is above levels.walls={walls}")
        if walls > 10 * size**2:
            raise InputError(f"levels.walls={walls} is too many for a maze of size {size}")
        self.files = [] if path is None else load_mazes(path, max_steps)
        self.size = max((level.size for level in self.files), default=size)
        self.walls, self.max_steps = (walls if min_walls is None else min_walls, walls), max_steps or steps_for(size)
        # A designer places the goal, the start, its direction and then the walls. A taken cell places nothing.
        cells = size**2
        self.design_choices = (len(self.files),) if self.files else (cells, cells - 1, 4, *[cells] * walls)

    @property
    def recipes(self) -> list[tuple[str, int]] | None:
        """Mazes from files have none. Like ACCEL's edits they go past `walls`, or a student soon solves them all."""
        counts = sorted({math.ceil(self.walls[1] * factor) for factor in (0.5, 1, 2, 3)})
        return None if self.files else [("walls", count) for count in counts]

    def sample(self, rng: np.random.Generator) -> MazeLevel:
        choices = rng.integers(self.design_choices)
        return self.design(choices[: 3 + rng.integers(self.walls[0], self.walls[1] + 1)])

    def build(self, recipe: tuple[str, int], rung: int, rng: np.random.Generator) -> MazeLevel:
        """With each rung, a further quarter of the walls is put across the shortest route. A route always remains."""
        from ued.levels.maze.detours import place_walls  # imports numba

        _, count = recipe
        goal, start, direction = rng.integers(self.design_choices[:3]).tolist()
        start += start >= goal
        walls = place_walls(self.size, start, goal, rng.random(count), count * rung // (self.rungs - 1))
        return self._level(walls, start, direction, goal)

    def simplest(self, rng: np.random.Generator) -> MazeLevel:
        """An empty room."""
        return self.design(rng.integers(self.design_choices[:3]))

    def mutate(self, level: MazeLevel, rng: np.random.Generator) -> MazeLevel:
        """Flip one wall or, one time in four, move the goal."""
        rows, width, moves_goal = list(level.rows), len(level.rows[0]), rng.random() < 0.25
        y, x = divmod(int(rng.integers(len(rows) * width)), width)
        if (x, y) in (level.start, level.goal):
            return level
        rows[y] = rows[y][:x] + (FLOOR if moves_goal or rows[y][x] == WALL else WALL) + rows[y][x + 1 :]
        goal = (x, y) if moves_goal else level.goal
        return MazeLevel(tuple(rows), level.start, level.direction, goal, level.max_steps)

    def design(self, choices: Sequence[int] | np.ndarray) -> MazeLevel:
        if self.files:
            return self.files[choices[0]]
        goal, start, direction = choices[:3]
        start += start >= goal
        walls = np.zeros((self.size, self.size), bool)
        walls.flat[list(choices[3:])] = True
        walls.flat[[goal, start]] = False
        return self._level(walls, start, direction, goal)

    def measure(self, level: MazeLevel) -> dict[str, float]:
        path = {} if level.fewest_steps is None else {"path_length": level.fewest_steps}
        return path | {"solvable": level.fewest_steps is not None, "walls": "".join(level.rows).count(WALL)}

    def best_return(self, level: MazeLevel) -> float:
        """That of an agent who knows the map."""
        return 0.0 if level.fewest_steps is None else 1 - TIME_COST * level.fewest_steps / level.max_steps

    def make_rules(self) -> Rules:
        from ued.levels.maze.rules import MazeRules

        return MazeRules(self.size)

    def rules_for(self, levels: Sequence[MazeLevel]) -> Rules:
        return Maze(max(3, *(level.size for level in levels)), walls=0).make_rules()

    def suite(self, name: str, is_validation: bool) -> HeldOut:
        if name == "maze":
            return HeldOut(self.domain, maze_level, Maze(LARGEST).make_rules)
        if is_validation:
            raise InputError("maze-standard has only eight layouts, so it has no twin for tuning. Use maze-val.")
        return self.suite_of(standard_mazes())

    def _level(self, walls: np.ndarray, start: int, direction: int, goal: int) -> MazeLevel:
        start_y, start_x = divmod(start, self.size)
        goal_y, goal_x = divmod(goal, self.size)
        return MazeLevel.of(walls, (start_x, start_y), direction, (goal_x, goal_y), self.max_steps)
