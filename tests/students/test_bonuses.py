import gc
from collections import Counter

import numpy as np
import pytest
import torch
from helpers import SPEC, TINY, hall
from loops import Fixed, ToySpace, open_loop
from torch import nn

import ued
from ued.core.world import Spec
from ued.nethack.actions import Action
from ued.students.settings import PpoSettings
from ued.students.torch.bonuses.curiosity import ReturnScale
from ued.students.torch.bonuses.methods import BONUSES
from ued.students.torch.bonuses.states import States, count_visits

A, B, C = [1.0, 0.0], [0.0, 2.0], [3.0, 4.0]


def times(factor):
    layer = nn.Linear(2, 2, bias=False)
    layer.weight.data = factor * torch.eye(2)
    return layer


def build(name, **networks):
    bonus = BONUSES[name](2, 3, PpoSettings(slots=1, bonus_width=2, bonus_ridge=1.0))
    for key, network in networks.items():
        setattr(bonus, key, network)
    return bonus


@torch.no_grad()
def paid(bonus, states, first=(0,), visits=None):
    """For one slot's walk through `states`, of which those at the times `first` begin an episode."""
    begins = np.isin(np.arange(len(states)), first)[:, None]
    identities = np.array([[hash(tuple(state))] for state in states])
    counts = count_visits([Counter()] if visits is None else visits, identities, begins)
    return bonus(torch.tensor(states)[:, None], torch.from_numpy(counts), torch.from_numpy(begins))[:, 0].tolist()


def test_counts():
    # The start is a visit too. The step into a new episode's first state is never played.
    assert paid(build("counts"), [A, B, A, A, A, B], first=(0, 4)) == pytest.approx([1, 2**-0.5, 3**-0.5, 1, 1])


def test_counts_go_on_across_rollouts_and_count_the_shared_state_once():
    visits = [Counter()]
    paid(build("counts"), [A, B], visits=visits)
    assert paid(build("counts"), [B, B, A], first=(), visits=visits) == pytest.approx([2**-0.5, 2**-0.5])


def test_rnd():
    # The error is 3s − s = 2s, and half its square is 2|s|².
    assert paid(build("rnd", predictor=times(3), frozen=times(1)), [A, B, C, A]) == pytest.approx([8, 50, 2])


def test_noveld():
    # e is 2, 10, 4, 10 and 12. 4 − 10/2 is below zero, and C is not new the second time.
    bonus = build("noveld", predictor=times(3), frozen=times(1))
    assert paid(bonus, [A, C, B, C, [6.0, 0.0]]) == pytest.approx([10 - 1, 0, 0, 12 - 5])


def test_ride():
    # φ = 2s. |C − B| = √13 and |A − C| = √20.
    expected = [2 * 13**0.5, 2 * 20**0.5, 2 * 20**0.5 / 2**0.5]
    assert paid(build("ride", embed=times(2)), [B, C, A, C]) == pytest.approx(expected)


def test_e3b():
    # C is diag(2, 1) after A, diag(2, 5) after B, and diag(3, 5) after A again.
    expected = [4 / 1, 1 / 2, 9 / 3 + 16 / 5]
    assert paid(build("e3b", embed=times(1)), [A, B, A, C, B, B], first=(0, 4)) == pytest.approx([*expected, 0, 4 / 5])
    bonus = build("e3b", embed=times(1))
    assert paid(bonus, [A, B]) + paid(bonus, [B, A, C], first=()) == pytest.approx(expected)


def test_a_bonus_is_divided_by_the_deviation_of_its_returns():
    rewards, first = np.array([[2.0], [5.0], [99.0]]), np.array([[True], [False], [False]])
    # The returns are 2 and 5 + 2/2, whose deviation is 2. The last step is not learned from.
    scaled = ReturnScale(1, gamma=0.5).normalise(rewards, first, np.array([[True], [True], [False]]))
    assert scaled[:2, 0].tolist() == [1, 2.5]


def test_in_nethack_a_state_is_a_place_and_not_a_time(table):
    states, seen = States(SPEC), []
    table.start(hall("@...>"))
    for action in (Action.WAIT, Action.SEARCH, Action.EAST, Action.WEST):
        table.act(action)
        seen.append(int(states.identify(table.world.observation)[0]))
    assert seen[0] == seen[1] == seen[3] != seen[2]


class Echo:
    """Shows the last action, and pays nothing."""

    def __init__(self, level, seed):
        self.observation, self.steps = {"state": np.eye(4)[0]}, 0

    def act(self, action):
        self.observation, self.steps = {"state": np.eye(4)[action]}, self.steps + 1
        return 0, ued.End.DIED * (self.steps == 7)


@pytest.mark.slow
@pytest.mark.parametrize("name", BONUSES)
def test_the_bonus_has_its_own_value_head_and_trains_its_networks(name):
    student = {"slots": 32, "rollout": 8, "sequence": 8, "minibatch": 64, "learning_rate": 3e-3, "gamma": 0.8}
    student |= {"bonus": name, "epochs": 2, "gae_lambda": 0.9, "network_options": {"width": 16, "memory_size": 8}}
    space = ToySpace(Spec({"state": ((4,), "float32")}, 4), Echo)
    with open_loop("gymnasium", levels=space, student=student, teacher=Fixed(ued.Task(0))) as loop:
        rows = [loop.run_round(10**9).losses for _ in range(30)]
        loop.collector.submit(loop.learner.acting_weights(1), loop.scheduler.plan())
        task, bonus = loop.collector.collect().values[0].mean(0)
    assert abs(task) < 0.02 and bonus > 0.02 + 2 * abs(task)  # the task pays nothing
    assert name == "counts" or rows[-1]["bonus_loss"] < 0.8 * rows[0]["bonus_loss"]


@pytest.mark.slow
def test_a_teacher_never_sees_the_bonus():
    with open_loop("lava", *TINY, "teacher.name=dr", "student.bonus=counts", "reward.goal=0") as loop:
        rounds = [loop.run_round(10**6) for _ in range(3)]
    episodes = [episode for each in rounds for result in each.results for episode in result.episodes]
    assert episodes and not any(episode.rewards.any() for episode in episodes) and rounds[-1].losses["bonus"] > 0


@pytest.mark.slow
def test_a_teacher_that_reads_features_leaves_none_behind_in_a_student_with_a_bonus():
    with open_loop("lava", *TINY, "teacher.name=disagreement", "student.bonus=counts") as loop:
        counts = []
        for _ in range(6):
            loop.run_round(10**6)
            counts.append(sum(type(each) is torch.Tensor for each in gc.get_objects()))
    assert counts[-1] <= counts[2]
