"""Learning progress (Kanitscheider et al., 2021) over a fixed set of levels drawn from the space.

The paper evaluates every task at intervals. Here a level's averages move whenever it is trained on, and a tenth of the
draws are even, so that a level which has not moved yet is still played.
"""

from collections.abc import Sequence
from typing import Generic

import numpy as np

from ued.core import Context, LevelSpace, Result, Task
from ued.core.ranges import Positive, Probability, Repeats
from ued.core.rule_versions import rules_in_force
from ued.core.saved import saved_as
from ued.core.tasks import L

_EVEN = 0.1
_BEST_BASELINE = 0.9  # a few lucky episodes must leave room for a fall and a recovery


def stretch(success: np.ndarray, theta: float = 0.1) -> np.ndarray:
    """Magnifies changes in small success rates."""
    return success * (1 - theta) / (success + theta * (1 - 2 * success))


@saved_as(
    "learning-progress",
    "rng",
    "smoothing",
    "baseline_episodes",
    "sharpness",
    "levels",
    "places",
    "baseline",
    "fast",
    "slow",
    "proposed",
    draws_all="_draws_all",
)
class LearningProgress(Generic[L]):
    """Prefers the levels whose solve rate is changing."""

    _draws_all = True  # in a run of the first two rules, which goes on as it began

    def __init__(
        self,
        space: LevelSpace[L],
        rng: np.random.Generator,
        size: Repeats = 200,
        smoothing: Probability = 0.1,
        baseline_episodes: Repeats = 4,
        sharpness: Positive = 1.0,
    ) -> None:
        self.rng, self.smoothing, self.baseline_episodes, self.sharpness = rng, smoothing, baseline_episodes, sharpness
        self.levels = list(dict.fromkeys(space.sample(rng) for _ in range(size)))
        self.places = {level: place for place, level in enumerate(self.levels)}
        self.baseline, self.fast, self.slow = (np.zeros(len(self.levels)) for _ in range(3))
        self.proposed = 0
        self._draws_all = rules_in_force() < 3

    def propose(self, n: int) -> list[Task[L]]:
        unmeasured = self.levels[self.proposed : self.proposed + n]
        self.proposed += n
        tasks = [Task(level, learn=False, episodes=self.baseline_episodes, tag="baseline") for level in unmeasured]
        places = self.rng.choice(len(self.levels), n - len(tasks), p=self.probabilities())
        return tasks + [Task(self.levels[place], tag="replay") for place in places]

    def observe(self, results: Sequence[Result[L]]) -> None:
        for result in results:
            place = self.places[result.task.level]
            if result.task.tag == "baseline":
                self.baseline[place] = self.fast[place] = self.slow[place] = result.solve_rate
            else:
                self.fast[place] += self.smoothing * (result.solve_rate - self.fast[place])
                self.slow[place] += self.smoothing * (self.fast[place] - self.slow[place])

    def observe_refusals(self, tasks: Sequence[Task[L]]) -> None:
        """A level that the game has refused is dropped, and has no baseline."""
        for task in tasks:
            self.baseline[self.places[task.level]] = np.nan

    def log_to(self, context: Context) -> None:
        probabilities = self.probabilities()
        context.log("drawn_success_rate", probabilities @ self.fast)
        context.log("effective_levels", 1 / (probabilities @ probabilities))

    def probabilities(self) -> np.ndarray:
        is_playable = ~np.isnan(self.baseline) | np.isnan(self.baseline).all()
        baseline = np.minimum(np.nan_to_num(self.baseline), 1 - 1e-6 if self._draws_all else _BEST_BASELINE)
        fast, slow = (np.clip((rate - baseline) / (1 - baseline), 0, 1) for rate in (self.fast, self.slow))
        progress = np.abs(stretch(fast) - stretch(slow))
        is_moving = is_playable & ((progress > 0) | self._draws_all)
        even = is_playable / is_playable.sum()
        if not is_moving.any():
            return np.asarray(even)
        standardised = (progress - progress[is_moving].mean()) / (progress[is_moving].std() + 1e-12)
        weights = is_moving * (1 + np.tanh(self.sharpness * standardised / 2))  # twice the sigmoid, and cannot overflow
        share = 0 if self._draws_all else _EVEN
        return np.asarray((1 - share) * weights / weights.sum() + share * even)
