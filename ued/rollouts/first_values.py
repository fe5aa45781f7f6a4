"""The student's value of a level before it is played."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ued.core.chunks import Learner
from ued.core.seeds import seed_named
from ued.core.world import World, no_actions
from ued.worlds.recipe import WorldRecipe

_SLOTS = 32  # always this many, since another size of batch may round differently


class FirstValues:
    """It starts the game of `Task(level, seed=0)` in a world of its own, which is opened when it is first needed."""

    def __init__(self, recipe: WorldRecipe, learner: Learner) -> None:
        self._recipe, self._learner = recipe, learner
        self._world: World | None = None

    def __call__(self, levels: Sequence[Any]) -> np.ndarray:
        parts = [self._of_batch(levels[first : first + _SLOTS]) for first in range(0, len(levels), _SLOTS)]
        return np.concatenate([np.zeros(0), *parts])

    def _of_batch(self, levels: Sequence[Any]) -> np.ndarray:
        world = self._world = self._world or self._recipe.open(_SLOTS)
        starts = {slot: (level, seed_named(0)) for slot, level in enumerate(levels)}
        refused = world.step(no_actions(world.spec, _SLOTS), starts).refused
        observation = {key: world.observation[key][None].copy() for key in self._learner.keys}
        values = self._learner.values(observation)[: len(levels)].astype(np.float64)
        values[list(refused)] = np.nan
        return values

    def close(self) -> None:
        if self._world:
            self._world.close()
