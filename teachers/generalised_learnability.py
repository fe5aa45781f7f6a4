"""The generalised learnability of NCC (Monette et al., 2025), for levels that are not simply won or lost."""

from collections.abc import Sequence

import numpy as np

from ued.core import Context, LevelSpace, Result
from ued.core.ranges import Count, Probability, Repeats
from ued.core.saved import saved_as
from ued.core.tasks import L
from ued.teachers.scores import learnability
from ued.teachers.sfl import SamplingForLearnability


def generalised_learnability(means: np.ndarray, deviations: np.ndarray) -> np.ndarray:
    """Of each level in a batch: the deviation of its returns, times the batch's normal density at their mean."""
    spread = means.std() or 1.0
    densities = np.exp(-(((means - means.mean()) / spread) ** 2) / 2) / (spread * np.sqrt(2 * np.pi))
    return np.asarray(deviations * densities)


@saved_as("generalised-learnability", "moments")
class GeneralisedLearnability(SamplingForLearnability[L]):
    """Searches random levels for those whose returns vary most, and are neither very high nor very low."""

    def __init__(
        self,
        space: LevelSpace[L],
        rng: np.random.Generator,
        candidates: Count = 200,
        episodes: Repeats = 5,
        keep: Count = 30,
        train_tasks: Count = 1000,
        replay_probability: Probability = 0.5,
    ) -> None:
        super().__init__(space, rng, learnability, candidates, episodes, keep, train_tasks, replay_probability)
        self.moments: dict[L, tuple[float, float]] = {}  # of the returns of each level that has been searched

    def observe(self, results: Sequence[Result[L]]) -> None:
        for result in results:
            if result.task.tag == "search":
                returns = np.array([episode.total_reward for episode in result.episodes])
                self.moments[result.task.level] = float(returns.mean()), float(returns.std())
                super().observe([result])

    def log_to(self, context: Context) -> None:
        context.log("kept", len(self.kept))
        for _, deviation in self.moments.values():
            context.log("searched_deviation", deviation)

    def _replace_kept(self) -> None:
        means, deviations = np.array(list(self.moments.values())).reshape(-1, 2).T
        scores = generalised_learnability(means, deviations).tolist() if self.moments else []
        self.searched, self.moments = list(zip(scores, self.moments, strict=True)), {}
        super()._replace_kept()
