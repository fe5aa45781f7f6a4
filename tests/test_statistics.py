"""The reference values are rliable 1.2.0's, on the same arrays. Its intervals are random too, hence the tolerance."""

import numpy as np
import pytest

from ued.benchmarks.statistics import bootstrap_interval, interquartile_mean, mean, probability_of_improvement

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
