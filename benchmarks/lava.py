"""The levels of the suite `lava`, and of the four tests of ACCEL's lava grid."""

import numpy as np

from ued.core.seeds import stream
from ued.levels.minihack.draft import Draft, between, pick
from ued.levels.minihack.grids import LavaGrid, carve_maze
from ued.levels.minihack.level import GridLevel, Room
from ued.levels.minihack.tiles import FLOOR, LAVA

SIZE, MAX_STEPS, MIN_PATH = 9, 60, 7


def _field(draft: Draft, rng: np.random.Generator) -> None:
    for cell in draft.cells(FLOOR):
        if rng.random() < 0.45:
            draft[cell] = LAVA


def _add_river(draft: Draft, rng: np.random.Generator, line: int, upright: bool) -> None:
    size = draft.rooms[0].width
    ford = between(rng, 1, size)
    draft.fill(Room(line, 1, 1, size) if upright else Room(1, line, size, 1), LAVA)
    draft[(line, ford) if upright else (ford, line)] = FLOOR


def _rivers(draft: Draft, rng: np.random.Generator) -> None:
    """Two or three parallel rivers, each with one ford."""
    upright = rng.random() < 0.5
    for line in rng.choice([2, 4, 6, 8], between(rng, 2, 3), replace=False).tolist():
        _add_river(draft, rng, line, upright)


def _labyrinth(draft: Draft, rng: np.random.Generator) -> None:
    carve_maze(draft, rng, LAVA)


def lava_level(seed: int) -> GridLevel:
    """A field, rivers or a labyrinth, in turn, with the stairs at least MIN_PATH moves away. All are solvable."""
    rng = np.random.default_rng(seed)
    while True:
        draft = Draft.one_room(SIZE, SIZE)
        (_field, _rivers, _labyrinth)[seed % 3](draft, rng)
        draft.start, draft.stairs = (pick(rng, draft.cells(FLOOR)) for _ in range(2))
        if draft.start != draft.stairs and ((level := draft.finish(MAX_STEPS)).path_length or 0) >= MIN_PATH:
            return level


def tiled_level(tiles: int, seed: int) -> GridLevel:
    """As `lava-grid` draws it, so it may have no safe route."""
    return LavaGrid(min_tiles=tiles, max_tiles=tiles).sample(stream(seed, f"lava {tiles}"))


def crossing_level(seed: int, is_twin: bool = False) -> GridLevel:
    """MiniGrid's LavaCrossing S9N1: from corner to corner, over one river with one ford.

    It has only 42 layouts, so the validation twin's rivers lie between those of the test.
    """
    rng, grid = stream(seed, "lava crossing"), LavaGrid()
    draft = Draft.one_room(grid.size, grid.size)
    _add_river(draft, rng, line=pick(rng, (3, 5) if is_twin else (2, 4, 6)), upright=rng.random() < 0.5)
    draft.start, draft.stairs = grid.cells[0], grid.cells[-1]
    return draft.finish(grid.max_steps)
