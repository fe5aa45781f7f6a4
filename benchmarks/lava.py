"""Held-out lava levels. All are solvable, and none comes from the `lava` space's own sampler."""

import numpy as np

from ued.levels.minihack.draft import Draft, between, pick
from ued.levels.minihack.grids import carve_maze
from ued.levels.minihack.level import GridLevel, Room
from ued.levels.minihack.tiles import FLOOR, LAVA

SIZE, MAX_STEPS, MIN_PATH = 9, 60, 7


def _field(draft: Draft, rng: np.random.Generator) -> None:
    for cell in draft.cells(FLOOR):
        if rng.random() < 0.45:
            draft[cell] = LAVA


def _rivers(draft: Draft, rng: np.random.Generator) -> None:
    """Two or three parallel rivers, each with one ford."""
    upright = rng.random() < 0.5
    for line in rng.choice([2, 4, 6, 8], between(rng, 2, 3), replace=False).tolist():
        ford = between(rng, 1, SIZE)
        draft.fill(Room(line, 1, 1, SIZE) if upright else Room(1, line, SIZE, 1), LAVA)
        draft[(line, ford) if upright else (ford, line)] = FLOOR


def _labyrinth(draft: Draft, rng: np.random.Generator) -> None:
    carve_maze(draft, rng, LAVA)


def lava_level(seed: int) -> GridLevel:
    """A field, rivers or a labyrinth, in turn, with the stairs at least MIN_PATH moves away."""
    rng = np.random.default_rng(seed)
    while True:
        draft = Draft.one_room(SIZE, SIZE)
        (_field, _rivers, _labyrinth)[seed % 3](draft, rng)
        draft.start, draft.stairs = (pick(rng, draft.cells(FLOOR)) for _ in range(2))
        if draft.start != draft.stairs and ((level := draft.finish(MAX_STEPS)).path_length or 0) >= MIN_PATH:
            return level
