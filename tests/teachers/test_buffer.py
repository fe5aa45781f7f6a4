import numpy as np
import pytest
from helpers import episode
from hypothesis import given
from hypothesis import strategies as st

from ued.teachers.buffer import LevelBuffer
from ued.teachers.scores import max_monte_carlo


def offer(buffer, level, score):
    buffer.offer(level, [episode([score], [0])])


def filled(scores, capacity=10, temperature=1.0, staleness=0.0, priority="rank"):
    buffer = LevelBuffer(lambda episodes: episodes[0].total_reward, capacity, temperature, staleness, priority)
    for level, score in enumerate(scores):
        offer(buffer, level, score)
    return buffer


def test_rank_probabilities():
    # Ranks 2, 1, 3. With β = 0.5 the weights are 1/4, 1, 1/9.
    assert filled([0.5, 0.9, 0.1], temperature=0.5).probabilities() == pytest.approx(np.array([9, 36, 4]) / 49)


def test_proportional_probabilities_ignore_negative_scores():
    assert filled([1, 3, -2], temperature=0.5, priority="proportional").probabilities() == pytest.approx([0.1, 0.9, 0])
    assert filled([-1, 0], priority="proportional").probabilities() == pytest.approx([0.5, 0.5])


def test_staleness_is_mixed_in():
    buffer = filled([3, 2, 1], staleness=0.25)
    by_score = np.array([6, 3, 2]) / 11
    assert buffer.probabilities() == pytest.approx(0.75 * by_score + 0.25 / 3)
    (drawn,) = buffer.draw(np.random.default_rng(0))
    assert buffer.probabilities() == pytest.approx(0.75 * by_score + 0.25 * (np.arange(3) != drawn) / 2)


def test_draws_follow_the_probabilities():
    drawn = filled([3, 2, 1]).draw(np.random.default_rng(0), 5000)
    assert np.bincount(drawn) / 5000 == pytest.approx(np.array([6, 3, 2]) / 11, abs=0.02)


def test_a_newcomer_must_beat_the_least_likely_level():
    buffer = filled([3, 1, 2], capacity=3)
    offer(buffer, "tie", 1)
    assert buffer.levels == [0, 1, 2]
    offer(buffer, "better", 1.5)
    assert buffer.levels == [0, "better", 2]
    assert 1 not in buffer


def test_the_least_likely_level_counts_staleness():
    buffer = filled([5, 5.1, 5.2], capacity=3, staleness=1.0)
    while buffer.draw(np.random.default_rng(buffer._draws)) != [2]:
        pass
    offer(buffer, "new", 6)
    assert buffer.levels == [0, 1, "new"]


def test_the_last_result_for_a_level_stands():
    buffer = filled([1, 2])
    offer(buffer, 0, 9)
    offer(buffer, 0, 4)
    assert buffer.scores.tolist() == [4, 2]


def test_no_episode_or_no_finite_score_keeps_the_old_score():
    buffer = filled([1])
    buffer.offer(0, [])
    with pytest.warns(UserWarning, match="NaN"):
        offer(buffer, 0, np.nan)
        offer(buffer, "new", np.inf)
    assert (buffer.levels, buffer.scores.tolist()) == ([0], [1])


def test_the_best_return_is_a_running_maximum():
    buffer = LevelBuffer(max_monte_carlo, 2, 1.0, 0.0)
    buffer.offer("level", [episode([-1], [-3])])
    assert buffer.scores.tolist() == [2]
    buffer.offer("level", [episode([-2], [-4])])
    assert buffer.scores.tolist() == [3]


@given(
    st.lists(st.tuples(st.integers(0, 12), st.integers(-3, 3)), min_size=1, max_size=60),
    st.sampled_from([0.001, 0.3, 5.0]),
)
def test_ranks_stay_those_of_a_sort(offers, temperature):
    buffer = filled([], capacity=6, temperature=temperature)
    for level, score in offers:
        offer(buffer, level, score)
    weights = (1.0 + np.argsort(np.argsort(-buffer.scores, kind="stable"))) ** (-1 / temperature)
    assert buffer.probabilities() == pytest.approx(weights / weights.sum())
    assert len(set(buffer.levels)) == len(buffer) <= 6
