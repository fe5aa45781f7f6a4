"""The full game as a world. It lives here so that no teacher, student or level space can reach it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from nle import nethack

from ued.benchmarks.progression import progression
from ued.core.world import Step
from ued.nethack.characters import VALKYRIE
from ued.nethack.glyphs import SPECIES
from ued.nethack.pool import GamePool
from ued.nethack.record import SPEC, Milestone, Status
from ued.nethack.start import Hero, Start


@dataclass(frozen=True)
class FullGame:
    character: str = VALKYRIE
    max_steps: int = 5000


class NetHackWorld:
    spec = SPEC

    def __init__(self, slots: int, workers: int, calendar: str) -> None:
        self.slots, self._calendar = slots, calendar
        self.pool = GamePool(slots, workers, minihack=False)
        self.observation = self.pool.observation
        self._roles = [""] * slots
        self._starting: list[int] = []

    def prepare(self, levels: Sequence[FullGame]) -> None:
        pass

    def step(self, actions: np.ndarray, starts: Mapping[int, tuple[FullGame, int]]) -> Step:
        self.submit(actions, starts)
        return self.collect()

    def submit(self, actions: np.ndarray, starts: Mapping[int, tuple[FullGame, int]]) -> None:
        """Begin a step and return. The observations must not be read until `collect`."""
        games = {
            slot: Start(seed, game.max_steps, hero=Hero(pet=True), calendar=self._calendar, character=game.character)
            for slot, (game, seed) in starts.items()
        }
        self.pool.submit(actions, games)
        self._starting = list(starts)

    def collect(self) -> Step:
        """Wait for the step that `submit` began."""
        step = self.pool.collect()
        for slot in self._starting:
            self._roles[slot] = "" if slot in step.refused else self._role(slot)
        return step

    def _role(self, slot: int) -> str:
        x, y = self.observation["status"][slot, :2]
        return nethack.permonst(SPECIES[self.observation["glyphs"][slot, y, x]] - 1).mname

    def statistics(self, slot: int) -> dict[str, Any]:
        record = self.pool.records[slot]
        status = record["status"].tolist()
        return {
            "depth": int(record["deepest"]),
            "score": status[Status.SCORE],
            "turns": status[Status.TURN],
            "experience_level": int(record["highest_experience"]),
            "progression": progression(record["deepest"], record["highest_experience"]),
            "gold": status[Status.GOLD],
            "cells_seen": int(record["cells_seen"]),
            **{milestone.name.lower(): bool(record["milestones"] & milestone.value) for milestone in Milestone},
            "role": self._roles[slot],
            "cause": self.pool.cause(slot),
        }

    def close(self) -> None:
        self.pool.close()
