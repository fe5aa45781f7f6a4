"""The reference values are rliable 1.2.0's, on the same arrays. Its intervals are random too, hence the tolerance."""

import numpy as np
import pytest
from scipy.stats import norm

from ued.analysis.figures import figure
from ued.benchmarks.statistics import (
    bootstrap_interval,
    improvement_interval,
    interquartile_interval,
    interquartile_mean,
    mean,
    mean_interval,
    probability_of_improvement,
    rate_interval,
)
from ued.benchmarks.summary import summarise

_rng = np.random.default_rng(7)
X, Y = np.round(_rng.gamma(2, 1, (7, 5)), 1), np.round(_rng.gamma(1.5, 1, (5, 5)), 1)


@pytest.mark.parametrize(
    ("aggregate", "scores", "value", "interval"),
    [
        (mean, (X,), 1.55714286, (1.2429, 1.9200)),
        (interquartile_mean, (X,), 1.39473684, (1.0947, 1.7053)),
        (probability_of_improvement, (X, Y), 0.53142857, (0.3829, 0.6715)),
    ],
)
def test_we_agree_with_rliable(aggregate, scores, value, interval):
    assert aggregate(*scores) == pytest.approx(value, abs=1e-8)
    assert bootstrap_interval(aggregate, *scores) == pytest.approx(interval, abs=0.015)


def test_by_hand():
    assert interquartile_mean(np.array([[1, 2], [4, 100]])) == 3
    assert probability_of_improvement(np.array([[1], [3]]), np.array([[1], [2]])) == (0.5 + 0 + 1 + 1) / 4


def test_the_bootstrap_keeps_tasks_apart():
    assert bootstrap_interval(mean, np.array([[0, 10]] * 4)) == (5, 5)


TRIALS = 1000


def coverage(intervals, truth):
    return np.mean([low <= truth <= high for low, high in intervals])


def test_intervals_by_hand():
    assert mean_interval(np.array([[3.0], [5], [7]])) == pytest.approx((5 - 4.968275, 5 + 4.968275), abs=1e-5)
    assert rate_interval(0, 4) == pytest.approx((0, 1 - 0.025**0.25))
    assert rate_interval(1, 4) == pytest.approx((0.025**0.25, 1))
    summary = summarise([{"solved": index == 0, "end": "died"} for index in range(4)])
    assert figure(summary, "solved") == "25.0% [0.6, 80.6]"


@pytest.mark.slow
@pytest.mark.parametrize("seeds", [3, 5, 10])
def test_intervals_over_seeds_cover_the_truth(seeds):
    runs, others = np.random.default_rng(seeds).normal(size=(2, TRIALS, seeds, 1))
    assert coverage(map(mean_interval, runs), 0) >= 0.93
    assert coverage(map(interquartile_interval, runs), 0) >= 0.93
    for gap in (0, 1, 3):
        assert coverage(map(improvement_interval, runs + gap, others), norm.cdf(gap / 2**0.5)) >= 0.93


@pytest.mark.slow
@pytest.mark.parametrize("shared", [0, 0.5, 0.95])
def test_the_chance_of_improvement_is_covered_however_far_the_tasks_go_together(shared):
    rng = np.random.default_rng(0)
    of_a_run, of_a_task = rng.normal(size=(2, 400, 5, 1)), rng.normal(size=(2, 400, 5, 29))
    runs, others = shared**0.5 * of_a_run + (1 - shared) ** 0.5 * of_a_task
    for gap in (0, 1, 3):
        assert coverage(map(improvement_interval, runs + gap, others), norm.cdf(gap / 2**0.5)) >= 0.93


def test_many_tasks_show_an_improvement_that_one_cannot():
    runs, others = np.random.default_rng(0).normal(size=(2, 5, 29))
    assert improvement_interval(runs + 1, others)[0] > 0.6
    one_task = runs[:, :1] + 1, others[:, :1]
    assert improvement_interval(*(np.tile(each, 29) for each in one_task)) == improvement_interval(*one_task)


@pytest.mark.slow
@pytest.mark.parametrize("rate", [0.01, 0.05, 0.25, 0.5, 0.9, 0.99])
def test_intervals_of_a_rate_cover_the_truth(rate):
    rng = np.random.default_rng(0)
    for games in (4, 32, 256):
        wins = rng.binomial(games, rate, TRIALS)
        assert coverage((rate_interval(each / games, games) for each in wins), rate) >= 0.93
    for seeds in (3, 5, 10):
        # Runs differ a little among themselves, and each plays 100 games.
        runs = rng.binomial(100, rng.beta(200 * rate, 200 * (1 - rate), (TRIALS, seeds, 1))) / 100
        assert coverage((mean_interval(each, 100 * seeds) for each in runs), rate) >= 0.93
