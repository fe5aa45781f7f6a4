"""Prioritised level replay (Jiang, Grefenstette and Rocktäschel, 2021) and its robust form (Jiang et al., 2021).

The papers toss one coin for a whole batch. Here slots come free one at a time, so each task has its own coin.
"""

from collections.abc import Sequence
from typing import Generic

import numpy as np

from ued.core import Context, LevelSpace, Result, Score, Task
from ued.core.ranges import Count, Positive, Probability, Repeats
from ued.core.saved import saved_as
from ued.core.tasks import L
from ued.teachers.buffer import LevelBuffer, Priority, Standing, standing_of
from ued.teachers.scores import positive_value_loss


@saved_as("plr", "space", "rng", "replay_probability", "min_fill", "episodes", "buffer", "results_seen")
class PrioritisedLevelReplay(Generic[L]):
    """Replays the levels with the highest score, and learns from new levels too."""

    learns_from_new_levels = True

    def __init__(
        self,
        space: LevelSpace[L],
        rng: np.random.Generator,
        score: Score = positive_value_loss,
        capacity: Count = 4000,
        replay_probability: Probability = 0.5,
        temperature: Positive = 0.3,
        staleness: Probability = 0.3,
        priority: Priority = "rank",
        min_fill: Probability = 0.5,
        episodes: Repeats | None = None,
    ) -> None:
        self.space, self.rng, self.replay_probability, self.min_fill = space, rng, replay_probability, min_fill
        self.episodes: int = episodes or getattr(score, "episodes", 1)
        self.buffer: LevelBuffer[L] = LevelBuffer(score, capacity, temperature, staleness, priority)
        self.results_seen = 0

    @property
    def can_replay(self) -> bool:
        # Counts results, not distinct levels, or a space of only a few levels would never start.
        return len(self.buffer) > 0 and self.results_seen >= self.min_fill * self.buffer.capacity

    def propose(self, n: int) -> list[Task[L]]:
        replays = self.rng.random(n) < self.replay_probability * self.can_replay
        drawn = iter(self.replays(int(replays.sum())))
        return [
            self._replay(next(drawn))
            if replay
            else Task(self.new_level(), learn=self.learns_from_new_levels, episodes=self.episodes, tag="new")
            for replay in replays
        ]

    def observe(self, results: Sequence[Result[L]]) -> None:
        self.results_seen += len(results)
        for result in results:
            self.buffer.offer(result.task.level, result.episodes)

    def log_to(self, context: Context) -> None:
        self.buffer.log_to(context)

    def explain_task(self, task: Task[L]) -> str:
        if not isinstance(task.note, Standing):
            return ""
        whose = "its" if task.parent is None else "its parent's"
        return f"when drawn, {whose} score of {task.note.score:.3g} ranked {task.note.rank:,} of {task.note.levels:,}"

    def _replay(self, level: L) -> Task[L]:
        return Task(level, episodes=self.episodes, tag="replay", note=standing_of(level, self.buffer))

    def replays(self, n: int) -> list[L]:
        return self.buffer.draw(self.rng, n)

    def new_level(self) -> L:
        return self.space.sample(self.rng)


@saved_as("robust-plr")
class RobustLevelReplay(PrioritisedLevelReplay[L]):
    """Replays the levels with the highest score. New levels are only measured."""

    learns_from_new_levels = False
