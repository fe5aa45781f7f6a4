"""Success rates that are kept from training episodes, so that no step only measures."""

from collections import deque
from collections.abc import Sequence
from typing import Generic

import numpy as np

from ued.core import Context, LevelSpace, Result, Task
from ued.core.ranges import NonNegative, Probability, Repeats
from ued.core.saved import saved_as
from ued.core.tasks import L


@saved_as("success-rates", "rng", "target", "sharpness", "levels", "outcomes", "rates")
class SuccessRates(Generic[L]):
    """Prefers, among a fixed set of levels, those whose recent success rate is near a target."""

    def __init__(
        self,
        space: LevelSpace[L],
        rng: np.random.Generator,
        size: Repeats = 1000,
        window: Repeats = 100,
        target: Probability = 0.66,
        sharpness: NonNegative = 5.0,
    ) -> None:
        self.rng, self.target, self.sharpness = rng, target, sharpness
        self.levels = list(dict.fromkeys(space.sample(rng) for _ in range(size)))
        self.outcomes: list[deque[bool]] = [deque(maxlen=window) for _ in self.levels]
        self.rates = np.full(len(self.levels), 0.5)

    def probabilities(self) -> np.ndarray:
        """A beta kernel whose mode is the target."""
        weights = (self.rates**self.target * (1 - self.rates) ** (1 - self.target)) ** self.sharpness
        weights = (
            np.where(np.isnan(self.rates), 0, weights) if not np.isnan(self.rates).all() else np.ones_like(weights)
        )
        return np.asarray(weights / weights.sum())

    def propose(self, n: int) -> list[Task[L]]:
        drawn = self.rng.choice(len(self.levels), n, p=self.probabilities()).tolist()
        return [
            Task(self.levels[place], tag="replay" if self.outcomes[place] else "new", note=place) for place in drawn
        ]

    def observe(self, results: Sequence[Result[L]]) -> None:
        for result in results:
            place = result.task.note
            assert isinstance(place, int)
            if np.isnan(self.rates[place]):
                continue
            outcomes = self.outcomes[place]
            outcomes.extend(episode.solved for episode in result.episodes)
            # One win and one loss are taken for granted, so that no level is given up for good.
            self.rates[place] = (sum(outcomes) + 1) / (len(outcomes) + 2)

    def observe_refusals(self, tasks: Sequence[Task[L]]) -> None:
        """A level that the game has refused is dropped, and has no rate."""
        for task in tasks:
            assert isinstance(task.note, int)
            self.rates[task.note] = np.nan

    def log_to(self, context: Context) -> None:
        probabilities = self.probabilities()
        context.log("drawn_success_rate", probabilities @ np.nan_to_num(self.rates))
        context.log("effective_levels", 1 / (probabilities @ probabilities))

    def explain_task(self, task: Task[L]) -> str:
        assert isinstance(task.note, int)
        return f"its success rate is {self.rates[task.note]:.0%}, and the target is {self.target:.0%}"
