"""The level buffer of prioritised level replay (Jiang, Grefenstette and Rocktäschel, 2021)."""

import bisect
import inspect
import math
import warnings
from collections.abc import Callable, Sequence
from typing import Generic, Literal, NamedTuple, get_args

import numpy as np

from ued.core import Context, Episode, InputError, Score
from ued.core.saved import saved_as
from ued.core.tasks import L
from ued.teachers.scores import discounted_return, positive_value_loss, scored

Priority = Literal["rank", "proportional"]
# A score may ask for the best of one of these that the level has ever had.
_BEST: dict[str, Callable[[Episode], float]] = {
    "best_return": lambda episode: episode.total_reward,
    "best_discounted_return": discounted_return,
    "ever_solved": lambda episode: float(episode.solved),
}
_NOT_FINITE = (
    "a score was NaN or infinite, so the level buffer ignored it. "
    "With your own learner, call report_values() after every reset and step."
)


@saved_as(
    "level-buffer",
    "score",
    "temperature",
    "staleness",
    "priority",
    "levels",
    "capacity",
    places="_places",
    scores="_scores",
    best_returns="_best_returns",
    ranks="_ranks",
    drawn_at="_drawn_at",
    draws="_draws",
    rank_weights="_rank_weights",
    best_argument="_best_argument",
)
class LevelBuffer(Generic[L]):
    """Level i is drawn with probability (1 − ρ) P_score(i) + ρ P_stale(i).

    P_score ∝ h^(1/β), where h is 1/rank or max(score, 0). P_stale ∝ draws since the level was drawn or added.
    """

    def __init__(
        self,
        score: Score = positive_value_loss,
        capacity: int = 4000,
        temperature: float = 0.3,
        staleness: float = 0.3,
        priority: Priority = "rank",
    ) -> None:
        if not (capacity >= 1 and temperature > 0 and 0 <= staleness <= 1 and priority in get_args(Priority)):
            raise InputError(
                "a LevelBuffer needs a capacity of 1 or more, a temperature above 0, a staleness from 0 to 1, "
                "and the priority 'rank' or 'proportional'"
            )
        self.score, self.temperature, self.staleness, self.priority = score, temperature, staleness, priority
        self.levels: list[L] = []
        self._places: dict[L, int] = {}
        self.capacity = capacity
        self._scores, self._best_returns, self._rank_weights = np.zeros(0), np.zeros(0), np.zeros(0)
        self._ranks, self._drawn_at = np.zeros(0, np.int64), np.zeros(0, np.int64)
        self._draws = 0
        self._best_argument = next((name for name in _BEST if name in inspect.signature(score).parameters), None)

    def __len__(self) -> int:
        return len(self.levels)

    def __contains__(self, level: L) -> bool:
        return level in self._places

    @property
    def scores(self) -> np.ndarray:
        return self._scores[: len(self)]

    def probabilities(self) -> np.ndarray:
        by_staleness = _normalise(self._draws - self._drawn_at[: len(self)])
        return (1 - self.staleness) * self._score_probabilities() + self.staleness * by_staleness

    def draw(self, rng: np.random.Generator, n: int = 1) -> list[L]:
        """With replacement, and each draw makes its level fresh before the next."""
        if n == 0:
            return []
        if not self.levels:
            raise InputError("the LevelBuffer is empty. Offer it a level before you draw one.")
        # Running totals, so that a draw is a bisection and not several passes over the buffer.
        by_score, times, drawn = self._score_probabilities().cumsum(), self._drawn_at[: len(self)].cumsum(), []

        def up_to(place: int) -> float:
            ages, all_ages = (place + 1) * self._draws - times.item(place), len(times) * self._draws - times.item(-1)
            by_staleness = ages / all_ages if all_ages else (place + 1) / len(times)
            return float((1 - self.staleness) * by_score.item(place) + self.staleness * by_staleness)

        for _ in range(n):
            place = bisect.bisect_right(range(len(times) - 1), rng.random() * up_to(len(times) - 1), key=up_to)
            self._draws += 1
            times[place:] += self._draws - self._drawn_at[place]
            self._drawn_at[place] = self._draws
            drawn.append(self.levels[place])
        return drawn

    def offer(self, level: L, episodes: Sequence[Episode]) -> None:
        """Rescore a known level. A new one enters a full buffer if it outscores the least likely to be drawn."""
        if not episodes:
            return
        place = self._places.get(level)
        best = max(map(_BEST[self._best_argument or "best_return"], episodes))
        if place is not None:
            best = max(best, self._best_returns[place])
        score = scored(self.score, episodes, **{self._best_argument: best} if self._best_argument else {})
        if not math.isfinite(score):
            warnings.warn(_NOT_FINITE, stacklevel=2)
            return
        if place is None and (place := self._admit(level, score)) is None:
            return
        self._best_returns[place] = best
        self._rescore(place, score)

    def hand_over(self, parent: L, child: L) -> bool:
        """Put `child` in the place of `parent`, unless that has gone or the child has a place. It keeps the score."""
        if parent not in self or child in self:
            return parent == child and parent in self
        place = self._places[child] = self._places.pop(parent)
        self.levels[place], self._best_returns[place] = child, -np.inf
        return True

    def log_to(self, context: Context, name: str = "buffer") -> None:
        """Its size, its scores, and the number of equally likely levels that would be as varied as its draws."""
        context.log(f"{name}/size", len(self))
        if self.levels:
            probabilities = self.probabilities()
            context.log(f"{name}/mean_score", self.scores.mean())
            context.log(f"{name}/drawn_score", probabilities @ self.scores)
            context.log(f"{name}/effective_levels", 1 / (probabilities @ probabilities))

    def _admit(self, level: L, score: float) -> int | None:
        if len(self) < self.capacity:
            if (place := len(self)) == len(self._scores):
                self._grow()
            self.levels.append(level)
            self._ranks[place] = place
        else:
            if score <= self._scores.min() or score <= self._scores[place := self._least_likely()]:
                return None
            del self._places[self.levels[place]]
            self.levels[place] = level
        self._places[level] = place
        self._drawn_at[place] = self._draws
        return place

    def _grow(self) -> None:
        """Memory follows use, whatever the capacity."""
        size = min(self.capacity, 2 * len(self._scores) + 64)
        more = (0, size - len(self._scores))
        self._scores, self._best_returns = np.pad(self._scores, more), np.pad(self._best_returns, more)
        self._ranks, self._drawn_at = np.pad(self._ranks, more), np.pad(self._drawn_at, more)
        self._rank_weights = np.arange(1.0, size + 1) ** (-1 / self.temperature)

    def _least_likely(self) -> int:
        """Of a full buffer. The part of the probabilities that all levels share is left out."""
        weights = self._score_probabilities()
        weights *= 1 - self.staleness
        if all_ages := self.capacity * self._draws - int(self._drawn_at.sum()):
            weights -= self._drawn_at * (self.staleness / all_ages)
        return int(weights.argmin())

    def _rescore(self, place: int, score: float) -> None:
        """Move one level in the ranking, which is cheaper than sorting. A tie goes to the earlier place."""
        scores, ranks = self.scores, self._ranks[: len(self)]
        scores[place] = score
        rank = np.count_nonzero(scores[:place] >= score) + np.count_nonzero(scores[place + 1 :] > score)
        if rank > (old := ranks[place]):
            ranks -= (ranks > old) & (ranks <= rank)
        elif rank < old:
            ranks += (ranks >= rank) & (ranks < old)
        ranks[place] = rank

    def _score_probabilities(self) -> np.ndarray:
        if self.priority == "rank":
            return _normalise(self._rank_weights.take(self._ranks[: len(self)], mode="clip"))
        positive = np.maximum(self.scores, 0)
        # Scaling to at most 1 first keeps a low temperature from overflowing.
        return _normalise((positive / (positive.max() or 1)) ** (1 / self.temperature))


@saved_as("standing")
class Standing(NamedTuple):
    score: float
    rank: int  # from 1
    levels: int


def standing_of(level: L, buffer: LevelBuffer[L]) -> Standing | None:
    if (place := buffer._places.get(level)) is None:
        return None
    return Standing(buffer._scores.item(place), buffer._ranks.item(place) + 1, len(buffer))


def _normalise(weights: np.ndarray) -> np.ndarray:
    total = weights.sum()
    return weights / total if total > 0 else np.full(len(weights), 1 / len(weights))
