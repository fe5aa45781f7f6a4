"""Held-out mazes in the usual families. All are solvable, and none looks like scattered walls."""

import ast
import importlib.util
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np

from ued.core import InputError
from ued.levels.maze.level import MOVES, Cell, MazeLevel, steps_for
from ued.levels.maze.text import parse_mazes

STANDARD = (
    *("SixteenRooms", "SixteenRooms2", "Labyrinth", "LabyrinthFlipped", "Labyrinth2"),
    *("StandardMaze", "StandardMaze2", "StandardMaze3"),
)
LARGEST = 21

Layout = tuple[np.ndarray, Cell, Cell]  # walls [y, x], start, goal


def _rooms(size: int, lines: tuple[int, ...], shut: float, rng: np.random.Generator) -> Layout:
    """Each wall between two rooms has one door, but a share `shut` of them has none."""
    walls = np.zeros((size, size), bool)
    for side in (walls, walls.T):
        for line in lines:
            side[line] = True
            for low, high in pairwise((-1, *lines, size)):
                side[line, rng.integers(low + 1, high)] = rng.random() < shut
    start, goal = rng.integers(lines[0], size=2), rng.integers(lines[-1] + 1, size, size=2)
    return walls, tuple(start), tuple(goal)


def _labyrinth(size: int, rng: np.random.Generator) -> Layout:
    """Rings around the goal, each with one gap."""
    middle = size // 2
    walls = abs(np.mgrid[:size, :size] - middle).max(0) % 2 == 1
    for ring in range(1, middle, 2):
        np.rot90(walls, int(rng.integers(4)))[middle - ring, middle + rng.integers(1 - ring, ring)] = False
    return walls, (0, int(rng.integers(size))), (middle, middle)


def _corridors(size: int, rng: np.random.Generator) -> Layout:
    """Blind alleys on both sides of a passage, with the goal at the end of one."""
    walls = np.zeros((size, size), bool)
    walls[:, ::2] = True
    walls[size // 2] = False
    return walls, (0, size // 2), (1 + 2 * int(rng.integers(size // 2)), (size - 1) * int(rng.integers(2)))


def _crossing(size: int, rng: np.random.Generator) -> Layout:
    """Three walls from side to side, each with one gap."""
    walls = np.zeros((size, size), bool)
    for line in rng.choice(np.arange(1, size - 1, 2), 3, replace=False):
        walls[line] = np.arange(size) != rng.integers(size)
    return walls, (0, 0), (size - 1, size - 1)


def _perfect(size: int, rng: np.random.Generator) -> Layout:
    """One route between any two cells, carved by a random depth-first walk."""
    walls, trail = np.ones((size, size), bool), [(0, 0)]
    walls[0, 0] = False
    while trail:
        x, y = trail[-1]
        ways = [(dx, dy) for dx, dy in MOVES if 0 <= x + 2 * dx < size and 0 <= y + 2 * dy < size]
        if ways := [(dx, dy) for dx, dy in ways if walls[y + 2 * dy, x + 2 * dx]]:
            dx, dy = ways[rng.integers(len(ways))]
            walls[y + dy, x + dx] = walls[y + 2 * dy, x + 2 * dx] = False
            trail.append((x + 2 * dx, y + 2 * dy))
        else:
            trail.pop()
    start, goal = 2 * rng.integers(size // 2 + 1, size=(2, 2))
    return walls, tuple(start), tuple(goal)


FAMILIES: dict[str, Callable[[np.random.Generator], Layout]] = {
    "four-rooms": partial(_rooms, 13, (6,), 0),
    "sixteen-rooms": partial(_rooms, 13, (3, 6, 9), 0.2),
    "crossing": partial(_crossing, 13),
    "labyrinth": partial(_labyrinth, 13),
    "corridors": partial(_corridors, 13),
    "perfect": partial(_perfect, 13),
    "large-corridors": partial(_corridors, 19),
    "large-perfect": partial(_perfect, LARGEST),
}


def maze_level(seed: int) -> MazeLevel:
    """The families in turn, with the goal at least ten steps away."""
    rng, name = np.random.default_rng(seed), list(FAMILIES)[seed % len(FAMILIES)]
    while True:
        walls, start, goal = FAMILIES[name](rng)
        if start != goal:
            level = MazeLevel.of(walls, start, int(rng.integers(4)), goal, steps_for(len(walls)), name)
            if (level.fewest_steps or 0) >= 10:
                return level


def standard_mazes() -> list[MazeLevel]:
    """JaxUED's eight, read from its source, which is not run."""
    spec = importlib.util.find_spec("jaxued")
    if spec is None or not spec.submodule_search_locations:
        raise InputError(
            "the suite maze-standard reads its layouts from the package jaxued: pip install --no-deps jaxued"
        )
    file = Path(spec.submodule_search_locations[0], "environments", "maze", "level.py")
    texts = {
        ast.unparse(node.targets[0]): str(node.value.value)
        for node in (ast.parse(file.read_bytes()).body if file.is_file() else ())
        if isinstance(node, ast.Assign) and isinstance(node.value, ast.Constant)
    }
    if missing := [name for name in STANDARD if name not in texts]:
        raise InputError(f"{file} has no layout {missing[0]}. The suite maze-standard needs jaxued 0.0.1 or 0.0.2.")
    return [parse_mazes(texts[name], name)[0] for name in STANDARD]
