from collections import Counter
from contextlib import closing

import numpy as np
import pytest
import torch
from helpers import TINY, hall
from torch import nn

import ued
from ued.config import load_config
from ued.core.world import Spec
from ued.nethack.actions import Action
from ued.nethack.record import SPEC
from ued.students.settings import PpoSettings
from ued.students.torch.bonuses.curiosity import ReturnScale
from ued.students.torch.bonuses.methods import BONUSES
from ued.students.torch.bonuses.states import States, count_visits
from ued.students.torch.ppo import Ppo
from ued.students.torch.small import Small
from ued.training.torch_backend import make_loop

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


@pytest.mark.parametrize("name", BONUSES)
def test_the_bonus_has_its_own_value_head_and_trains_its_networks(name):
    spec, rng = Spec({"state": ((4,), "float32")}, 4), np.random.default_rng(0)
    settings = PpoSettings(slots=32, rollout=8, sequence=8, minibatch=64, learning_rate=3e-3, gamma=0.8, bonus=name)
    torch.manual_seed(0)
    student, rows = Ppo(Small(spec, 16, 8), spec, settings, rng, torch.device("cpu")), []
    seen = {"state": np.eye(4, dtype=np.float32)[np.zeros(32, int)]}
    for _ in range(30):
        for time in range(8):
            decision = student.act(time, seen, np.full(32, time == 0))
            seen = {"state": np.eye(4, dtype=np.float32)[decision.actions]}
            student.record(time, np.zeros(32), np.full(32, ued.End.DIED * (time == 6)), np.full(32, time < 7))
        student.look_back(seen, np.ones(32, bool))
        rows.append(student.update(0.0))
    task, bonus = student.rollout.values[0].mean(0)
    assert abs(task) < 0.02 and bonus > 0.08  # the task pays nothing
    assert name == "counts" or rows[-1]["bonus_loss"] < 0.8 * rows[0]["bonus_loss"]


def test_a_teacher_never_sees_the_bonus():
    config = load_config("lava", *TINY, "teacher.name=dr", "student.bonus=counts", "reward.goal=0")
    space = config.make_space()
    with closing(make_loop(config, config.make_teacher(space, np.random.default_rng(0)), space)) as loop:
        rounds = [loop.run_round(10**6) for _ in range(3)]
    episodes = [episode for each in rounds for result in each.results for episode in result.episodes]
    assert episodes and not any(episode.rewards.any() for episode in episodes) and rounds[-1].losses["bonus"] > 0
