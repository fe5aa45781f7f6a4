"""Sampling for learnability (Rutherford et al., 2024).

The paper leaves its search out of the step count. Here every step counts, so the default search is far smaller.
"""

import math
from collections.abc import Sequence
from typing import Generic

import numpy as np

from ued.core import Context, LevelSpace, Result, Score, Task
from ued.core.ranges import Count, Probability, Repeats
from ued.core.saved import saved_as
from ued.core.tasks import L
from ued.teachers.scores import learnability, scored


@saved_as(
    "sfl",
    "space",
    "rng",
    "score",
    "episodes",
    "keep",
    "candidates",
    "train_tasks",
    "replay_probability",
    "proposed",
    "searched",
    "kept",
)
class SamplingForLearnability(Generic[L]):
    """Searches random levels for those solved about half the time, and trains on them."""

    def __init__(
        self,
        space: LevelSpace[L],
        rng: np.random.Generator,
        score: Score = learnability,
        candidates: Count = 200,
        episodes: Repeats = 5,
        keep: Count = 30,
        train_tasks: Count = 1000,
        replay_probability: Probability = 0.5,
    ) -> None:
        self.space, self.rng, self.score, self.episodes, self.keep = space, rng, score, episodes, keep
        self.candidates, self.train_tasks, self.replay_probability = candidates, train_tasks, replay_probability
        self.proposed = 0
        self.searched: list[tuple[float, L | None]] = []
        self.kept: list[L] = []

    def propose(self, n: int) -> list[Task[L]]:
        return [self._next_task() for _ in range(n)]

    def observe(self, results: Sequence[Result[L]]) -> None:
        for result in results:
            if result.task.tag == "search":
                score = scored(self.score, result.episodes)
                self._note(score if math.isfinite(score) else -math.inf, result.task.level)

    def observe_refusals(self, tasks: Sequence[Task[L]]) -> None:
        for task in tasks:
            if task.tag == "search":
                self._note(-math.inf, None)

    def log_to(self, context: Context) -> None:
        context.log("kept", len(self.kept))
        if scores := [score for score, level in self.searched if level is not None]:
            context.log("searched_score", float(np.mean(scores)))

    def explain_task(self, task: Task[L]) -> str:
        if task.tag != "replay" or task.level not in self.kept:
            return ""
        return f"its score ranks {self.kept.index(task.level) + 1} of {self.candidates:,} in the last search"

    def _note(self, score: float, level: L | None) -> None:
        self.searched.append((score, level))
        if len(self.searched) == self.candidates:
            self._replace_kept()

    def _next_task(self) -> Task[L]:
        position = self.proposed % (self.candidates + self.train_tasks)
        self.proposed += 1
        if position == 0 and len(self.searched) >= self.keep:
            self._replace_kept()  # some candidate never came back
        if position < self.candidates:
            return Task(self.space.sample(self.rng), learn=False, episodes=self.episodes, tag="search")
        if self.kept and self.rng.random() < self.replay_probability:
            return Task(self.kept[self.rng.integers(len(self.kept))], tag="replay")
        return Task(self.space.sample(self.rng), tag="new")

    def _replace_kept(self) -> None:
        ranked = sorted(self.searched, key=lambda found: -found[0])
        self.kept = [level for _, level in ranked if level is not None][: self.keep]
        self.searched = []
