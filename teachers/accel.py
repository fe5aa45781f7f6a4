"""ACCEL (Parker-Holder et al., 2022). Every replayed level gets a child, and each task has its own coin."""

from collections import deque
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

from ued.core import LevelSpace, Result, Task
from ued.core.abilities import abilities_of
from ued.core.ranges import Probability, Repeats
from ued.core.saved import saved_as
from ued.core.tasks import L
from ued.teachers.replay import RobustLevelReplay


def edited(space: LevelSpace[L], level: L, edits: int, rng: np.random.Generator) -> L:
    for _ in range(edits):
        level = space.mutate(level, rng)
    return level


@saved_as("accel", "edits", "start", "parents")
class Accel(RobustLevelReplay[L]):
    """Robust PLR that also edits each level it replays, so that levels grow with the student."""

    def __init__(
        self,
        space: LevelSpace[L],
        rng: np.random.Generator,
        edits: Repeats = 5,
        start: Literal["simplest", "sample"] = "simplest",
        replay_probability: Probability = 0.8,
        **replay: Any,
    ) -> None:
        super().__init__(space, rng, replay_probability=replay_probability, **replay)
        self.edits, self.start = edits, start
        self.parents: deque[L] = deque()

    def propose(self, n: int) -> list[Task[L]]:
        children = [self._child(self.parents.popleft()) for _ in range(min(n, len(self.parents)))]
        return children + super().propose(n - len(children))

    def observe(self, results: Sequence[Result[L]]) -> None:
        super().observe(results)
        self.parents.extend(result.task.level for result in results if result.task.tag == "replay")

    def new_level(self) -> L:
        simplest = abilities_of(self.space).simplest
        return simplest(self.rng) if simplest and self.start == "simplest" else super().new_level()

    def _child(self, parent: L) -> Task[L]:
        level = edited(self.space, parent, self.edits, self.rng)
        return Task(level, learn=False, episodes=self.episodes, tag="edit", parent=parent)
