"""CENIE (Teoh, Li and Varakantham, 2024): replay for regret, and for experience that the student has not had."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ued.core import Context, Episode, LevelSpace, Result, Task
from ued.core.ranges import Probability, Repeats
from ued.core.saved import saved_as
from ued.core.tasks import L
from ued.teachers.buffer import LevelBuffer
from ued.teachers.features import features_of, mean_over_episodes
from ued.teachers.replay import PrioritisedLevelReplay

_WINDOW = 100_000  # steps that the mixture remembers
_LEAST_VARIANCE = 1e-2


@saved_as("coverage", "rng", "components", "counts", "sums", "squares")
class Coverage:
    """A mixture of diagonal Gaussians over recent steps. Each result is one online step of its fit."""

    def __init__(self, rng: np.random.Generator, components: int) -> None:
        self.rng, self.components = rng, components
        self.counts, self.sums, self.squares = np.zeros((0, 1)), np.zeros(0), np.zeros(0)  # [component, ...]

    def fit(self, *episodes: Episode) -> None:
        points = features_of(*episodes).astype(np.float64)
        kept = np.exp(-len(points) / _WINDOW)
        if not len(self.counts):
            self.sums = points[self.rng.integers(len(points), size=self.components)]
            self.sums += self.rng.normal(0, _LEAST_VARIANCE**0.5, self.sums.shape)
            self.counts, self.squares = np.ones((self.components, 1)), self.sums**2 + 1
        joint = self._log_joint(points)
        shares = np.exp(joint - np.logaddexp.reduce(joint, 1, keepdims=True)).T
        # A component that nothing falls to keeps what it had.
        kept = np.where(self.counts > 1, kept, 1.0)
        self.counts = kept * self.counts + shares.sum(1, keepdims=True)
        self.sums, self.squares = kept * self.sums + shares @ points, kept * self.squares + shares @ points**2

    def novelty(self, episodes: Sequence[Episode]) -> float:
        """The mean negative log-likelihood of their steps."""
        if not len(self.counts):
            return 0.0
        return -mean_over_episodes(np.logaddexp.reduce(self._log_joint(features_of(*episodes)), 1), episodes)

    def _log_joint(self, points: np.ndarray) -> np.ndarray:
        """[step, component]"""
        means = self.sums / self.counts
        precisions = 1 / (self.squares / self.counts - means**2 + _LEAST_VARIANCE)
        distances = points**2 @ precisions.T - 2 * points @ (means * precisions).T + (means**2 * precisions).sum(1)
        scales = np.log(precisions / (2 * np.pi)).sum(1) / 2 + np.log(self.counts[:, 0] / self.counts.sum())
        return np.asarray(scales - distances / 2)


@saved_as("cenie", "novelty_share", "coverage", "novel")
class Cenie(PrioritisedLevelReplay[L]):
    """PLR, with a share of its replays drawn by how unlike the student's recent experience a level was."""

    def __init__(
        self,
        space: LevelSpace[L],
        rng: np.random.Generator,
        novelty_share: Probability = 0.5,
        components: Repeats = 8,
        **replay: Any,
    ) -> None:
        super().__init__(space, rng, **replay)
        self.novelty_share, self.coverage, regret = novelty_share, Coverage(rng, components), self.buffer
        self.novel: LevelBuffer[L] = LevelBuffer(
            self.coverage.novelty, regret.capacity, regret.temperature, regret.staleness
        )

    def propose(self, n: int) -> list[Task[L]]:
        return [replace(task, features=True) for task in super().propose(n)]

    def replays(self, n: int) -> list[L]:
        by_novelty = int(self.rng.binomial(n, self.novelty_share))
        return self.novel.draw(self.rng, by_novelty) + super().replays(n - by_novelty)

    def observe(self, results: Sequence[Result[L]]) -> None:
        super().observe(results)
        for result in results:
            self.novel.offer(result.task.level, result.episodes)
            self.coverage.fit(*result.episodes)

    def log_to(self, context: Context) -> None:
        super().log_to(context)
        self.novel.log_to(context, "novelty")
