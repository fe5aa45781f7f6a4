"""Value disagreement, as minimax scores it (Jiang et al., 2023): heads that are fitted to one target agree on luck."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any

import numpy as np
from annotated_types import Ge, Le

from ued.core import Episode, LevelSpace, Result, Task
from ued.core.ranges import Count, Positive, Probability
from ued.core.saved import saved_as
from ued.core.tasks import L
from ued.teachers.features import features_of, mean_over_episodes
from ued.teachers.replay import PrioritisedLevelReplay

_UNITS, _RIDGE = 48, 1.0
_WINDOW = 100_000  # steps, since the student's features and returns both move


@saved_as("value-heads", "rng", "count", "layers", "gram", "moments")
class ValueHeads:
    """Each has a random hidden layer of its own, and is fitted by least squares to the student's own value targets."""

    def __init__(self, rng: np.random.Generator, count: int) -> None:
        self.rng, self.count = rng, count
        self.layers: np.ndarray | None = None  # [head, feature, unit], once the number of features is known
        self.gram, self.moments = np.zeros((count, _UNITS, _UNITS)), np.zeros((count, _UNITS, 1))

    def fit(self, *episodes: Episode) -> None:
        hidden = self._hidden(episodes)
        targets = np.concatenate([episode.values + episode.advantages for episode in episodes])[:, None]
        kept = np.exp(-len(targets) / _WINDOW)
        self.gram = kept * self.gram + hidden.swapaxes(1, 2) @ hidden
        self.moments = kept * self.moments + hidden.swapaxes(1, 2) @ targets

    def spread(self, episodes: Sequence[Episode]) -> float:
        """The deviation between the heads, averaged over the steps."""
        weights = np.linalg.solve(self.gram + _RIDGE * np.eye(_UNITS), self.moments)
        return mean_over_episodes((self._hidden(episodes) @ weights).std(0)[:, 0], episodes)

    def _hidden(self, episodes: Sequence[Episode]) -> np.ndarray:
        features = features_of(*episodes)
        if self.layers is None:
            size = features.shape[1]
            self.layers = self.rng.normal(0, size**-0.5, (self.count, size, _UNITS)).astype(np.float32)
        return np.maximum(features @ self.layers, 0)


@saved_as("disagreement", "heads")
class ValueDisagreement(PrioritisedLevelReplay[L]):
    """Replays the levels on whose values several heads disagree most."""

    def __init__(
        self,
        space: LevelSpace[L],
        rng: np.random.Generator,
        heads: Annotated[int, Ge(2), Le(16)] = 3,
        capacity: Count = 4000,
        replay_probability: Probability = 0.5,
        temperature: Positive = 0.3,
        staleness: Probability = 0.3,
        min_fill: Probability = 0.5,
    ) -> None:
        self.heads = ValueHeads(rng, heads)
        replay: dict[str, Any] = {"temperature": temperature, "staleness": staleness, "min_fill": min_fill}
        super().__init__(space, rng, self.heads.spread, capacity, replay_probability, **replay)

    def propose(self, n: int) -> list[Task[L]]:
        return [replace(task, features=True) for task in super().propose(n)]

    def observe(self, results: Sequence[Result[L]]) -> None:
        super().observe(results)  # before the heads have seen them
        for result in results:
            self.heads.fit(*result.episodes)
