"""The scheduler, the collectors and the learner together."""

from collections import Counter

import numpy as np
import pytest
import torch
from helpers import VALID_DES, hall
from loops import Fixed, ToySpace, open_loop

import ued
from ued.core.world import Spec
from ued.students.torch.sequences import Sequences, take

pytestmark = pytest.mark.slow

SMALL = ("lava", "workers=1", "student.slots=3", "student.rollout=16", "student.sequence=8")
# Actors play the first two, and the plain collector the last.
WAYS = {"actors": [], "actors that lag": ["student.lag=1"], "stepped": ["student.network=loop_networks.py:Mine"]}
each_way = pytest.mark.parametrize("way", WAYS.values(), ids=WAYS)


@pytest.fixture(autouse=True)
def own_network(tmp_path, monkeypatch):
    code = "from ued.students.torch.small import Small\nclass Mine(Small): pass\n"
    (tmp_path / "loop_networks.py").write_text(code)
    monkeypatch.chdir(tmp_path)


def run_loop(teacher, rounds, *overrides):
    with open_loop(*SMALL, *overrides, teacher=teacher) as loop:
        for _ in range(rounds):
            loop.run_round(10**6)
    return loop


@each_way
def test_each_step_belongs_to_its_own_level_across_chunks(way):
    # Both are sealed off from the stairs, so each lasts exactly its limit.
    long, short = (ued.Task(hall("@->", max_steps=steps), episodes=count) for steps, count in ((40, 1), (3, 2)))
    loop = run_loop(teacher := Fixed(long, short), 8, *way)
    assert {(result.task, *map(len, result.episodes)) for result in teacher.results} == {(long, 40), (short, 3, 3)}
    episodes = [episode for result in teacher.results for episode in result.episodes]
    assert all(episode.end == ued.End.TIMED_OUT and episode.final_value != 0 for episode in episodes)
    in_flight = sum(play.steps for assignment in loop.scheduler.assignments() for play in assignment.plays)
    assert loop.steps == sum(map(len, episodes)) + in_flight
    assert teacher.proposed == len(teacher.results) + len(loop.scheduler.assignments())


@each_way
def test_each_student_learns_from_its_own_tasks(way):
    level = hall("@.>", max_steps=10)
    loop = run_loop(Fixed(ued.Task(level, learn=False), ued.Task(level, student=1)), 3, *way)
    assert [bool(student.optimiser.state) for student in loop.learner.students] == [False, True]
    assert 0 < loop.learned_steps < loop.steps


@each_way
def test_an_unplayable_level_never_reaches_the_teacher(way):
    free_win, good = ued.Task(VALID_DES.replace(".....", "LLLLL")), ued.Task(hall("@>", max_steps=3))
    with pytest.warns(UserWarning, match="the hero cannot be placed"):
        assert run_loop(teacher := Fixed(free_win, good), 2, *way).refused > 0
    assert {result.task for result in teacher.results} == {good}
    with pytest.warns(UserWarning), pytest.raises(ued.LevelError, match="in a row could not be played"):
        run_loop(Fixed(free_win), 10, *way)


@torch.no_grad()
def ratios(student, chunk):
    """PPO's, for each step, as the learner computes them from the stored memories."""
    sequences = Sequences(chunk, student.settings.sequence, student.device)
    chosen = torch.from_numpy(sequences.holding(chunk.acted))
    rows = sequences.rows_of(chosen)
    seen = {key: take(stored, rows) for key, stored in sequences.observations.items()}
    log_policy = student.masked(seen, sequences.memories[chosen], take(sequences.first, rows))[0]
    actions, played, acted = (
        take(torch.from_numpy(column), rows) for column in (chunk.actions, chunk.log_probabilities, chunk.acted)
    )
    return (log_policy.gather(-1, actions[..., None])[..., 0] - played)[acted].exp().numpy()


@each_way
def test_the_ratio_is_one_at_the_first_gradient_step_unless_there_is_a_lag(way):
    tasks = [ued.Task(hall("@..->", max_steps=steps)) for steps in (37, 5, 21)]
    errors, straddling = [], 0
    with open_loop(*SMALL, *way, "student.learning_rate=0.003", teacher=Fixed(*tasks)) as loop:
        student, update = loop.learner.students[0], loop.learner.update

        def check_and_update(plan, chunk, progress):
            nonlocal straddling
            straddling += (chunk.acted[0] & ~chunk.first[0]).sum()
            errors.append(abs(ratios(student, chunk) - 1).max())
            return update(plan, chunk, progress)

        loop.learner.update = check_and_update
        for _ in range(10):
            loop.run_round(10**6)
    assert straddling > 15 and errors[0] < 1e-4
    assert min(errors[1:]) > 1e-3 if "student.lag=1" in way else max(errors) < 1e-4


@pytest.mark.parametrize("lag", [0, 1])
def test_the_lag_is_exact(lag):
    with open_loop(*SMALL, f"student.lag={lag}", teacher=Fixed(ued.Task(hall("@.>", max_steps=9)))) as loop:
        acted_with, learned, submit = [], [loop.weights()["value.bias"]], loop.collector.submit

        def note_and_submit(weights, plan):
            acted_with.append(weights[0]["value.bias"])
            submit(weights, plan)

        loop.collector.submit = note_and_submit
        for _ in range(4):
            loop.run_round(10**6)
            learned.append(loop.weights()["value.bias"])
    assert len(np.unique(learned)) == 5
    assert acted_with == [learned[max(0, chunk - lag)] for chunk in range(4 + lag)]


def test_slots_are_kept_busy_without_a_long_queue():
    levels = Counter({2: 3, 30: 1})
    teacher = Fixed(*(ued.Task(hall("@->", max_steps=steps)) for steps in levels.elements()))
    loop = run_loop(teacher, 30, "student.slots=8")
    episodes = len(teacher.results)
    assert (loop.steps + episodes) / (30 * 16 * 8) > 0.9  # each episode has one row that is no step
    assert len(loop.scheduler.assignments()) < 5 * episodes / 30


@pytest.mark.slow
def test_long_episodes_are_asked_for_only_shortly_before_they_are_played():
    class Endless:
        def __init__(self, level, seed):
            self.observation, self.steps = {"nothing": 0}, 0

        def act(self, action):
            self.steps += 1
            return 0, ued.End.TIMED_OUT * (self.steps == 50)

    teacher, outstanding = Fixed(ued.Task(0)), []
    student = {"slots": 16, "rollout": 16, "minibatch": 256, "epochs": 1, "lag": 1}
    with open_loop(
        "gymnasium", levels=ToySpace(Spec({"nothing": ((1,), "float32")}, 2), Endless), student=student, teacher=teacher
    ) as loop:
        for _ in range(20):
            loop.run_round(10**9)
            outstanding.append(teacher.proposed - len(teacher.results))
    assert max(outstanding[4:]) <= 2 * 16 + 16 and np.mean(outstanding[4:]) <= 2.3 * 16
    assert loop.steps > 0.95 * 20 * 16 * 16
