import numpy as np
import pytest
from helpers import episode
from hypothesis import given
from hypothesis import strategies as st

from ued import End
from ued.core.episodes import discounted_sums
from ued.students.advantages import rollout_advantages
from ued.teachers import scores
from ued.teachers.buffer import LevelBuffer

# With γ = 0.9 and λ = 0.5:
# δ = (0 + 0.9·0.2 − 0.5, 0 + 0.9·0.6 − 0.2, 1 − 0.6) = (−0.32, 0.34, 0.4)
# A = (−0.32 + 0.45·0.52, 0.34 + 0.45·0.4, 0.4) = (−0.086, 0.52, 0.4)
WON = episode([0, 0, 1], [0.5, 0.2, 0.6], entropies=[0.9, 0.6, 0.0])
LOST = episode([-1], [0.5], End.DIED, final_value=7, entropies=[0.1])  # A = −1.5


def test_errors_and_advantages():
    assert WON.td_errors == pytest.approx([-0.32, 0.34, 0.4])
    assert WON.advantages == pytest.approx([-0.086, 0.52, 0.4])


def test_only_a_time_out_is_bootstrapped():
    assert LOST.advantages == pytest.approx([-1.5])
    assert episode([-1], [0.5], End.TIMED_OUT, final_value=2).advantages == pytest.approx([0.3])


@pytest.mark.parametrize(
    ("score", "won", "both"),
    [
        (scores.l1_value_loss, 1.006 / 3, (1.006 / 3 + 1.5) / 2),
        (scores.positive_value_loss, 0.92 / 3, 0.92 / 6),
        (scores.max_monte_carlo, 1 - 1.3 / 3, (1 - 1.3 / 3 + 0.5) / 2),
        (scores.one_step_td_error, 1.06 / 3, (1.06 / 3 + 1.5) / 2),
        # G = (0.81, 0.9, 1) is never below V, and a death counts for nothing.
        (scores.setback, 0, 0),
        (scores.policy_entropy, 0.5, 0.3),
        (scores.learnability, 0, 0.25),
    ],
)
def test_scores_weigh_episodes_equally(score, won, both):
    assert score([WON]) == pytest.approx(won)
    assert score([WON, LOST]) == pytest.approx(both)


def test_maxmc_has_no_floor_at_zero_and_remembers_the_best():
    assert scores.max_monte_carlo([LOST]) == pytest.approx(-1.5)
    assert scores.max_monte_carlo([LOST], best_return=2) == pytest.approx(1.5)


def test_rollout_advantages_by_hand():
    # Slot 0 times out at t=1, spends t=2 between episodes, and is cut by the rollout at t=3. Slot 1 dies at t=1.
    rewards = np.array([[0, 0], [1, 1], [0, 0], [2, 2]], float)
    values = np.array([[1, 1], [2, 2], [3, 3], [4, 4], [5, 5]], float)
    ends = np.array([[0, 0], [End.TIMED_OUT, End.DIED], [0, 0], [0, End.SOLVED]])
    advantages = rollout_advantages(rewards, values, ends, 0.9, 0.5)
    assert advantages[[0, 1, 3], 0] == pytest.approx([0.8 + 0.45 * 1.7, 1.7, 2.5])
    assert advantages[[0, 1, 3], 1] == pytest.approx([0.8 - 0.45, -1, -2])


@given(st.integers(0, 10**6), st.integers(1, 30), st.sampled_from(End))
def test_teacher_and_student_see_the_same_advantages(seed, steps, end):
    rewards, values = np.random.default_rng(seed).normal(size=(2, steps + 1))
    ends = np.array([0] * (steps - 1) + [end])
    student = rollout_advantages(rewards[:-1, None], values[:, None], ends[:, None], 0.9, 0.5)
    assert student[:, 0] == pytest.approx(episode(rewards[:-1], values[:-1], end, values[-1]).advantages)


def test_setback_adds_up_disappointment_unless_the_hero_died():
    # Timed out at a value of 0.5: G = (0.3645, 0.405, 0.45), and V − G = (0.4355, −0.205, 0.15).
    lost = episode([0, 0, 0], [0.8, 0.2, 0.6], End.TIMED_OUT, final_value=0.5)
    assert scores.setback([lost]) == pytest.approx(0.5855)
    assert scores.setback([lost, episode([0, 0, 0], [0.8, 0.2, 0.6], End.DIED)]) == pytest.approx(0.5855 / 2)


@pytest.mark.parametrize("length", [5, 500])
def test_dense_maxmc_gives_a_perfect_student_nothing_whatever_the_levels_size(length):
    rewards = np.append(np.full(length, 0.01), 1)
    perfect = episode(rewards, discounted_sums(rewards, 0.9))
    assert scores.dense_max_monte_carlo([perfect]) == pytest.approx(0) and scores.max_monte_carlo([perfect]) > 0.1


def test_dense_maxmc_remembers_a_levels_best_discounted_return():
    buffer = LevelBuffer(scores.dense_max_monte_carlo, 1, 1.0, 0.0)
    for played in (WON, LOST):
        buffer.offer("level", [played])
    assert buffer.scores == pytest.approx([0.9**2 - 0.5])
