"""Each teacher's defining behaviour, against a stand-in student whose skill is known."""

import numpy as np
import pytest
from helpers import EXAMPLE_TEACHERS, FOR_ANY_SPACE, Dial, episode

from ued import End, InputError, Result, Task
from ued.config.components import component
from ued.config.plugins import TEACHER
from ued.rollouts.sources import TeacherTasks
from ued.teachers.learning_progress import stretch
from ued.testing import StandInStudent, check_teacher

pytestmark = pytest.mark.slow


def make(name, **keys):
    return component(TEACHER, {"name": name, **keys}, "teacher")(Dial(), np.random.default_rng(0))


def teach(teacher, skill, rounds, antagonist_skill=None):
    students = [StandInStudent(float, skill), StandInStudent(float, antagonist_skill)]
    rng, tasks = np.random.default_rng(1), []
    for _ in range(rounds):
        batch = teacher.propose(20)
        teacher.observe([students[task.student].play(task, rng) for task in batch])
        tasks += batch
    return tasks


def share_near(tasks, skill, tag="replay"):
    """Random levels give 0.3."""
    return np.mean([abs(task.level - skill) < 0.15 for task in tasks if task.tag == tag and task.student == 0])


REPLAY = {"capacity": 100}
SCORE_DRIVEN = [
    *(("plr", REPLAY | {"score": score}) for score in ("l1", "pvl", "td", "entropy", "learnability")),
    ("robust_plr", REPLAY),
    ("accel", REPLAY),
    ("sfl", {}),
]


@pytest.mark.parametrize(("name", "keys"), SCORE_DRIVEN, ids=str)
def test_score_driven_teachers_find_the_skill_and_follow_it(name, keys):
    teacher = make(name, **keys)
    for skill in (0.25, 0.7):
        teach(teacher, skill, 240)
        assert share_near(teach(teacher, skill, 60), skill) > 0.65


def test_maxmc_follows_the_skill_but_sits_well_above_it():
    """Unlike the other scores, it prefers a level that was solved once by luck and is still valued low."""
    teacher = make("plr", score="maxmc", **REPLAY)
    for skill in (0.15, 0.65):
        teach(teacher, skill, 240)
        above = [task.level - skill for task in teach(teacher, skill, 60) if task.tag == "replay"]
        assert 0.15 < np.median(above) < 0.35


def test_randomisation_ignores_the_skill():
    assert share_near(teach(make("dr"), 0.5, 100), 0.5, "new") == pytest.approx(0.3, abs=0.04)


def test_repaired_replays_at_the_skill_and_learns_from_nothing_else():
    teacher = make("repaired", capacity=10, designer_entropy=1.0)
    for skill in (0.25, 0.7):
        teach(teacher, skill, 150, skill + 0.1)
        tasks = teach(teacher, skill, 50, skill + 0.1)
        assert share_near(tasks, skill) > 0.6
    assert {(task.tag, task.learn, task.student) for task in tasks} == {
        (tag, tag == "replay", student) for tag in ("replay", "designed") for student in (0, 1)
    }


def test_learning_progress_goes_where_the_solve_rate_moves():
    teacher = make("learning_progress", size=60, sharpness=4)
    teach(teacher, 0.1, 10)
    for old, new in ((0.1, 0.4), (0.4, 0.7)):
        teach(teacher, old, 400)
        assert share_near(teach(teacher, new, 40), (old + new) / 2) > 0.45


def test_learning_progress_by_hand():
    teacher = make("learning_progress", size=2, smoothing=0.5)
    assert stretch(np.array([0, 0.1, 0.5, 1])) == pytest.approx([0, 0.5, 0.9, 1])
    teacher.observe([Result(Task(teacher.levels[0], tag="replay"), (episode([1], [0]),))])
    assert (teacher.fast.tolist(), teacher.slow.tolist()) == ([0.5, 0], [0.25, 0])
    assert teacher.probabilities() == pytest.approx([0.95, 0.05])  # a tenth of the draws are even
    teacher.fast[1] = 0.001
    # Two values standardise to ±1, and sigmoid(1) + sigmoid(−1) = 1.
    assert teacher.probabilities() == pytest.approx(0.05 + 0.9 * np.array([0.731059, 0.268941]), abs=1e-5)


@pytest.mark.parametrize(("name", "learns_from_new"), [("plr", True), ("robust_plr", False), ("accel", False)])
def test_replay_waits_for_the_buffer_and_then_tosses_its_coin(name, learns_from_new):
    tasks = teach(make(name, capacity=200, replay_probability=0.7), 0.5, 200)
    assert {task.tag for task in tasks[:100]} == {"new"}
    assert np.mean([task.tag == "replay" for task in tasks[100:] if task.tag != "edit"]) == pytest.approx(0.7, abs=0.03)
    assert all(task.learn == (task.tag == "replay" or learns_from_new) for task in tasks)


def test_accel_starts_simple_and_edits_what_it_replays():
    tasks = teach(make("accel", capacity=50, edits=1), 0.5, 100)
    assert max(task.level for task in tasks if task.tag == "new") < 0.05
    children, replayed = [task for task in tasks if task.tag == "edit"], [t.level for t in tasks if t.tag == "replay"]
    assert [child.parent for child in children] == replayed[: len(children)]
    assert len(children) >= len(replayed) - 20
    assert all(abs(child.level - child.parent) < 0.1 for child in children)


def test_relay_learns_from_every_task_and_starts_simple_only_until_it_replays():
    tasks = teach(make("relay", capacity=200, replay_probability=0.7, edits=1), 0.5, 100)
    assert all(task.learn for task in tasks)
    assert max(task.level for task in tasks[:100]) < 0.05
    assert np.mean([task.level for task in tasks[100:] if task.tag == "new"]) == pytest.approx(0.5, abs=0.05)
    children = [task for task in tasks[100:] if task.tag == "edit"]
    assert len(children) / len(tasks[100:]) == pytest.approx(0.7, abs=0.03)
    assert all(0 < abs(child.level - child.parent) < 0.1 or child.level in (0, 1) for child in children)


def test_a_family_holds_one_place_in_relays_buffer():
    def lost(level, value, parent=None):
        return Result(Task(level, parent=parent), (episode([0], [value], End.TIMED_OUT),))

    teacher = make("relay", capacity=4)
    teacher.observe([lost(0.1, 0.5), lost(0.9, 0.3), lost(0.2, 0.1, parent=0.1), lost(0.3, 0.8, parent=0.1)])
    assert (teacher.buffer.levels, teacher.buffer.scores.tolist()) == ([0.2, 0.9], [0.1, 0.3])
    teacher.observe([lost(0.9, 0.7, parent=0.2), lost(0.2, 0.4, parent=0.2)])  # another family's level, and no change
    assert (teacher.buffer.levels, teacher.buffer.scores.tolist()) == ([0.2, 0.9], [0.4, 0.3])


def test_sfl_keeps_levels_solved_about_half_the_time():
    teacher = make("sfl", candidates=400, episodes=10, keep=20)
    tasks = teach(teacher, 0.6, 40)
    odds = 1 / (1 + np.exp((np.array(teacher.kept) - 0.6) / 0.05))
    assert len(odds) == 20
    assert odds.mean() == pytest.approx(0.5, abs=0.1)
    assert np.abs(odds - 0.5).mean() < 0.2
    assert not any(task.learn for task in tasks[:400])
    assert np.mean([task.tag == "replay" for task in tasks[400:]]) == pytest.approx(0.5, abs=0.07)


def returns(task, *totals):
    return Result(task, tuple(episode([total], [0], End.DIED) for total in totals))


@pytest.mark.parametrize(
    ("protagonist", "antagonist", "regret"), [((0.2, 0.4), (0.1, 0.9), 0.6), ((1, 1), (0, 0.5), 0)]
)
def test_paired_pays_its_designer_the_regret(protagonist, antagonist, regret):
    teacher = make("paired")
    first, second = teacher.propose(2)
    assert (first.level, first.student, second.student) == (second.level, 0, 1)
    teacher.observe([returns(second, *antagonist)])
    assert teacher.designer.paid == []
    teacher.observe([returns(first, *protagonist)])
    ((design, reward),) = teacher.designer.paid
    assert (design.level, reward) == (first.level, pytest.approx(regret))


def test_paireds_designer_finds_the_gap_between_the_students_and_follows_it():
    teacher = make("paired", designer_entropy=0.2)
    for skill in (0.2, 0.6):
        teach(teacher, skill, 200, skill + 0.2)
        assert share_near(teach(teacher, skill, 20, skill + 0.2), skill + 0.1, "designed") > 0.7


def test_minimax_pays_minus_the_return_and_drifts_to_the_unsolvable():
    teacher = make("minimax")
    (task,) = teacher.propose(1)
    teacher.observe([returns(task, 0.2, 0.6)])
    assert teacher.designer.paid[0][1] == pytest.approx(-0.4)
    teach(teacher, 0.7, 100)
    assert np.mean([task.level > 0.7 for task in teach(teacher, 0.7, 10)]) > 0.9


def test_staged_moves_on_by_steps_or_by_solve_rate():
    stages = [{"name": "sfl", "episodes": 1}, "dr"]
    assert [task.tag for task in teach(make("staged", teachers=stages, steps=200), 0.5, 3)[::20]] == ["search"] * 2 + [
        "new"
    ]
    for skill, stage in ((0.1, 0), (2.0, 1)):
        teacher = make("staged", teachers=stages, solve_rate=0.9, window=40)
        teach(teacher, skill, 5)
        assert teacher.stage == stage


def test_a_stage_may_have_its_own_levels():
    teacher = make("staged", teachers=[{"name": "dr", "levels": {"name": "lava", "size": 4}}, "dr"])
    assert teacher.propose(1)[0].level.width == 6


def test_a_mixture_follows_its_weights_and_tells_each_teacher_of_its_own_tasks():
    teacher = make("mixture", teachers=["robust_plr", "dr"], weights=[1, 3])
    tasks = teach(teacher, 0.5, 50)
    theirs = [task.level for task in tasks if not task.learn]
    assert len(theirs) / len(tasks) == pytest.approx(0.25, abs=0.04)
    assert teacher.committee.members[0].buffer.levels == theirs
    with pytest.raises(InputError, match="as many weights"):
        make("mixture", weights=[1])


SMALL = dict.fromkeys(("plr", "robust_plr", "accel", "relay", "repaired"), REPLAY) | {"staged": {"steps": 2000}}
SMALL |= {"disagreement": REPLAY, "cenie": REPLAY, "success_rates": {"size": 50}}


@pytest.mark.parametrize("name", [*FOR_ANY_SPACE, *EXAMPLE_TEACHERS], ids=lambda name: name[-17:])
def test_every_teacher_is_well_formed_deterministic_and_resumable(name):
    assert check_teacher(name, rounds=30, **SMALL.get(name, {})) is None


@pytest.mark.parametrize("nested", [False, True])
def test_a_refused_candidate_does_not_stop_sfl_replaying(nested):
    sfl = {"name": "sfl", "candidates": 10, "keep": 3, "train_tasks": 200}
    teacher = make("staged", teachers=[sfl, "dr"]) if nested else make(**sfl)
    tasks, rng = TeacherTasks(teacher, np.random.default_rng(0), 4), np.random.default_rng(0)
    refused, *played = tasks.take(10)
    refused.refusal = "no place for the hero"
    for each in played:
        each.next_play().episode = StandInStudent(float).play(each.task, rng).episodes[0]
    with pytest.warns(UserWarning, match="not played"):
        tasks.give_back([refused, *played])
    replays = [task.level for task in teacher.propose(200) if task.tag == "replay"]
    assert len(replays) > 70 and refused.task.level not in replays


def test_relay_keeps_the_levels_at_the_skill_and_follows_it():
    teacher = make("relay", **REPLAY)
    for skill in (0.25, 0.7):
        teach(teacher, skill, 240)
        assert share_near(teach(teacher, skill, 60), skill, "edit") > 0.55
