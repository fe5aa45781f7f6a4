"""The full game, with the figures that the suites report."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from nle import nethack

from ued.benchmarks.progression import progression
from ued.core.world import Step
from ued.levels.fullgame import FullGame, world
from ued.nethack.actions import ActionSet
from ued.nethack.glyphs import SPECIES

__all__ = ["FullGame", "NetHackWorld"]


class NetHackWorld(world.NetHackWorld):
    def __init__(self, slots: int, workers: int, calendar: str, action_set: ActionSet = "compact") -> None:
        super().__init__(slots, workers, None, calendar, action_set)
        self._roles = [""] * slots

    def step(self, actions: np.ndarray, starts: Mapping[int, tuple[FullGame, int]]) -> Step:
        step = super().step(actions, starts)
        for slot in starts.keys() - step.refused.keys():
            x, y = self.observation["status"][slot, :2]
            self._roles[slot] = nethack.permonst(SPECIES[self.observation["glyphs"][slot, y, x]] - 1).mname
        return step

    def statistics(self, slot: int) -> dict[str, Any]:
        figures = super().statistics(slot)
        reached = progression(figures["depth"], figures["experience_level"])
        return figures | {"progression": reached, "role": self._roles[slot]}
