"""Aggregates over training runs (Agarwal et al., 2021), and 95% intervals that hold with few seeds and for rates
near 0 or 1. Scores are arrays [run, task].
"""

from collections.abc import Callable

import numpy as np

RESAMPLES = 10_000
Interval = tuple[float, float]
_TAIL = 0.025


def mean(scores: np.ndarray) -> np.ndarray:
    """Like the other aggregates, it also takes a batch [..., run, task]."""
    return scores.mean((-2, -1))


def interquartile_mean(scores: np.ndarray) -> np.ndarray:
    """The mean of the middle half of all runs on all tasks."""
    ordered = np.sort(scores.reshape(*scores.shape[:-2], -1))
    cut = ordered.shape[-1] // 4
    return ordered[..., cut : ordered.shape[-1] - cut].mean(-1)


def probability_of_improvement(scores: np.ndarray, baseline: np.ndarray) -> np.ndarray:
    """The chance that a run beats a run of the baseline on a random task. A tie counts a half."""
    gaps = scores[..., :, None, :] - baseline[..., None, :, :]
    return (np.sign(gaps).mean((-3, -2, -1)) + 1) / 2


def bootstrap_interval(
    aggregate: Callable[..., np.ndarray], *scores: np.ndarray, resamples: int = RESAMPLES
) -> tuple[float, float]:
    """The 95% percentile interval when runs are redrawn within each task, for each method independently."""
    rng, estimates = np.random.default_rng(0), []
    for _ in range(resamples // 100):
        redrawn = [np.take_along_axis(s[None], rng.integers(len(s), size=(100, *s.shape)), axis=1) for s in scores]
        estimates.append(aggregate(*redrawn))
    low, high = np.percentile(estimates, [2.5, 97.5])
    return float(low), float(high)


def t_half_width(values: np.ndarray) -> float:
    """Of Student's t interval for their mean."""
    from scipy.special import stdtrit

    return float(stdtrit(len(values) - 1, 1 - _TAIL) * np.std(values, ddof=1) / np.sqrt(len(values)))


def rate_interval(rate: float, games: int) -> Interval:
    """Clopper and Pearson's."""
    from scipy.special import betaincinv

    wins, losses = rate * games, (1 - rate) * games
    low = betaincinv(wins, losses + 1, _TAIL) if rate > 0 else 0
    high = betaincinv(wins + 1, losses, 1 - _TAIL) if rate < 1 else 1
    return float(low), float(high)


def _around(value: float, half_width: float, games: int | None) -> Interval:
    """Runs that happen to agree on a rate show no more than all their games do."""
    if games is None:
        return value - half_width, value + half_width
    low, high = rate_interval(value, games)
    return max(0.0, min(low, value - half_width)), min(1.0, max(high, value + half_width))


def mean_interval(scores: np.ndarray, games: int | None = None) -> Interval:
    """`games` is the number that all runs played, if the scores are rates."""
    return _around(float(mean(scores)), t_half_width(scores.mean(1)), games)


def difference_interval(scores: np.ndarray, baseline: np.ndarray) -> Interval:
    """Welch's, for the mean of the runs less that of the baseline's."""
    from scipy.special import stdtrit

    sizes = np.array([len(scores), len(baseline)])
    variances = np.array([scores.mean(1).var(ddof=1), baseline.mean(1).var(ddof=1)]) / sizes
    gap = float(mean(scores) - mean(baseline))
    if not variances.any():
        return gap, gap
    freedom = variances.sum() ** 2 / (variances**2 / (sizes - 1)).sum()
    return _around(gap, float(stdtrit(freedom, 1 - _TAIL) * np.sqrt(variances.sum())), None)


def interquartile_interval(scores: np.ndarray, games: int | None = None) -> Interval:
    """Student's t on the jackknife over runs, and never narrower than the mean's."""
    without_each = np.array([interquartile_mean(np.delete(scores, run, 0)) for run in range(len(scores))])
    half_width = max((len(scores) - 1) * t_half_width(without_each), t_half_width(scores.mean(1)))
    return _around(float(interquartile_mean(scores)), half_width, games)


def _share_of_one_tasks_variance(scores: np.ndarray, baseline: np.ndarray) -> float:
    """What averaging over the tasks leaves of the variance of P(improvement), by DeLong's covariances.

    It is 1 if a run that is better on one task is better on all. Few runs tell it only roughly, so it errs upwards.
    """
    from scipy.special import ndtri, stdtrit

    wins = np.sign(scores[:, None] - baseline[None])
    by_run = wins.mean(1), wins.mean(0)  # of each method, [run, task]
    of_the_mean = sum(own.mean(1).var(ddof=1) / len(own) for own in by_run)
    if_in_step = np.sqrt(sum(own.var(0, ddof=1) / len(own) for own in by_run)).mean() ** 2
    if if_in_step < 1e-12:
        return 1.0
    doubt = (stdtrit(len(scores) + len(baseline) - 2, 1 - _TAIL) / ndtri(1 - _TAIL)) ** 2
    return float(np.clip(doubt * of_the_mean / if_in_step, 1 / scores.shape[1], 1))


def improvement_interval(scores: np.ndarray, baseline: np.ndarray) -> Interval:
    """Every chance that a test would not reject, by Hanley and McNeil's variance of the Mann-Whitney statistic."""
    from scipy.special import ndtri

    chance, pairs = np.linspace(0, 1, 10_001), len(scores) * len(baseline)
    others = (len(scores) + len(baseline)) / 2 - 1
    variance = chance * (1 - chance) * (1 + others * ((1 - chance) / (2 - chance) + chance / (1 + chance))) / pairs
    share = _share_of_one_tasks_variance(scores, baseline)
    gaps = abs(chance - probability_of_improvement(scores, baseline)) - 0.5 * share / pairs  # it moves in whole pairs
    plausible = chance[gaps <= ndtri(1 - _TAIL) * np.sqrt(share * variance)]
    return float(plausible[0]), float(plausible[-1])
