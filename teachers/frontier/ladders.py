"""What is known of each lesson on each rung, and where the student has most to gain. Arrays are [lesson, rung]."""

import numpy as np

from ued.core.recipes import MASTERY
from ued.core.saved import saved_as

NEVER = -1
_FEWEST_PLAYS = 20  # before a rung counts as mastered
_LENT = 0.5  # of a rung's error, to the rung above
_FIRST_LENGTH = 10.0


def reach(
    solved: np.ndarray, best: np.ndarray, plays: np.ndarray, first_rung: np.ndarray, patience: float
) -> np.ndarray:
    """The solve rate that practice could bring. Above a lesson's first rung, it is the least of the rungs below.

    On the first it begins as 1, and sinks to the best that was ever reached. That tells luck from a skill.
    """
    below = np.minimum.accumulate(_of_the_rung_below(solved, 1), axis=1)
    hoped = best + (1 - best) * np.exp(-plays / patience)
    return np.where(np.arange(solved.shape[1]) <= first_rung[:, None], hoped, below)


def priority(errors: np.ndarray, solved: np.ndarray, reachable: np.ndarray, slack: float) -> np.ndarray:
    """error × (reach + slack − solved) × reach². A rung borrows error from the one below, or it is never tried."""
    borrowed = _LENT * _of_the_rung_below(errors, 0)
    return np.asarray((errors + borrowed) * np.maximum(reachable + slack - solved, 0) * reachable**2)


def _towards(mean: float, value: float, weight: float) -> float:
    return mean + weight * (value - mean)


def _of_the_rung_below(values: np.ndarray, below_the_first: float) -> np.ndarray:
    shifted = np.full_like(values, below_the_first)
    shifted[:, 1:] = values[:, :-1]
    return shifted


@saved_as("ladders", "plays", "solved", "best", "errors", "lengths", "mastered_at", "first_rung")
class Ladders:
    """Running means."""

    def __init__(self, lessons: int, rungs: int) -> None:
        self.plays = np.zeros((lessons, rungs))
        self.solved = np.zeros((lessons, rungs))
        self.best = np.zeros((lessons, rungs))  # of `solved`
        self.errors = np.zeros((lessons, rungs))
        self.lengths = np.full((lessons, rungs), _FIRST_LENGTH)
        self.mastered_at = np.full((lessons, rungs), NEVER)
        self.first_rung = np.zeros(lessons, np.int64)  # on which it was singled out

    def add(self, lesson: int, rung: int, is_won: bool, error: float, length: int, window: int, steps: int) -> None:
        at = lesson, rung
        self.plays[at] = plays = self.plays.item(at) + 1
        weight = 1 / min(plays + 1, window)
        self.solved[at] = solved = _towards(self.solved.item(at), is_won, weight)
        self.errors[at] = _towards(self.errors.item(at), error, weight)
        self.lengths[at] = _towards(self.lengths.item(at), length, max(weight, 1 / plays))
        if plays >= _FEWEST_PLAYS:
            self.best[at] = max(self.best.item(at), solved)
            if solved >= MASTERY and self.mastered_at.item(at) == NEVER and rung >= self.first_rung[lesson]:
                self.mastered_at[at] = steps

    def branch(self, lesson: int, family: int, rung: int) -> None:
        """Begin a lesson on this rung. Below it, the lesson goes as its family does."""
        self.first_rung[lesson] = rung
        self.plays[lesson, rung] //= 2  # one that is found again is given hope again
        self.mastered_at[lesson, :rung] = NEVER
        for known in (self.plays, self.solved, self.best, self.lengths):
            known[lesson, :rung] = known[family, :rung]
