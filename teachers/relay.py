"""Relay, this library's own method: ACCEL without steps that only measure, and without families that take over."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

from ued.core import LevelSpace, Result, Score, Task
from ued.core.abilities import abilities_of
from ued.core.ranges import Probability, Repeats
from ued.core.saved import saved_as
from ued.core.tasks import L
from ued.teachers.accel import edited
from ued.teachers.replay import PrioritisedLevelReplay
from ued.teachers.scores import setback


@saved_as("relay", "edits", "start")
class Relay(PrioritisedLevelReplay[L]):
    """Trains on new levels and on edits of those with the highest score. A child takes its parent's place."""

    def __init__(
        self,
        space: LevelSpace[L],
        rng: np.random.Generator,
        score: Score = setback,
        edits: Repeats = 3,
        start: Literal["simplest", "sample"] = "simplest",
        replay_probability: Probability = 0.4,
        **replay: Any,
    ) -> None:
        super().__init__(space, rng, score, replay_probability=replay_probability, **replay)
        self.edits, self.start = edits, start

    def propose(self, n: int) -> list[Task[L]]:
        return [self._child(task) if task.tag == "replay" else task for task in super().propose(n)]

    def observe(self, results: Sequence[Result[L]]) -> None:
        self.results_seen += len(results)
        for result in results:
            level, parent = result.task.level, result.task.parent
            # A child whose sibling came back first is dropped, so that a family never holds two places.
            if parent is None or self.buffer.hand_over(parent, level):
                self.buffer.offer(level, result.episodes)

    def new_level(self) -> L:
        """The simplest ones only until replay begins, so that the first rewards come early."""
        is_early = self.start == "simplest" and not self.can_replay
        if is_early and (simplest := abilities_of(self.space).simplest):
            return simplest(self.rng)
        return super().new_level()

    def _child(self, replay: Task[L]) -> Task[L]:
        level = edited(self.space, replay.level, self.edits, self.rng)
        return Task(level, episodes=self.episodes, tag="edit", parent=replay.level, note=replay.note)
