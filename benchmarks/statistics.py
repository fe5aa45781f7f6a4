"""Aggregates over training runs (Agarwal et al., 2021). Scores are arrays [run, task]."""

from collections.abc import Callable

import numpy as np

RESAMPLES = 10_000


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
