"""The teacher `frontier`, with a student whose abilities are known."""

import base64
import io
import math
from collections import Counter

import numpy as np
import pytest
from helpers import episode
from PIL import Image

import ued
from ued.envs import CurriculumVectorEnv
from ued.levels.maze import Maze
from ued.levels.minihack.puzzles import Puzzles
from ued.teachers.frontier import Frontier
from ued.teachers.frontier.ladders import priority, reach
from ued.teachers.frontier.search import log_likelihood_ratio
from ued.testing import check_teacher

pytestmark = pytest.mark.slow

TOOL, LATE_TOOL, LUCK = ("gap", 7), ("gap", 21), ("gap", 33)


class Ladder:
    recipes = tuple((obstacle, item) for obstacle in ("gap", "wall") for item in range(100))
    rungs = 4

    def build(self, recipe, rung, rng):
        return recipe, rung, int(rng.integers(2**62))

    def sample(self, rng):
        return self.build(self.recipes[rng.integers(200)], int(rng.integers(4)), rng)

    def mutate(self, level, rng):
        return self.sample(rng)


class Pupil:
    """Each win makes its rung easier, and the next a little. Its value is a running mean of its wins."""

    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)
        self.skills = {TOOL: np.array([0.15, 0, 0, 0])}
        self.values = Counter()

    def play(self, task):
        recipe, rung, _ = task.level
        odds = self.skills[recipe][rung] if recipe in self.skills else 0.15 * (recipe == LUCK)
        is_won = self.rng.random() < odds
        if is_won and recipe in self.skills:
            above = self.skills[recipe][rung : rung + 2]
            above += (0.98 - above) * [0.03, 0.002][: len(above)]
        value = self.values[recipe, rung]
        self.values[recipe, rung] += 0.05 * (is_won - value)
        end = ued.End.SOLVED if is_won else ued.End.DIED
        return ued.Result(task, (episode([0] * 9 + [is_won], [value] * 10, end, gamma=1, gae_lambda=0.9),))


def teach(teacher, pupil, rounds):
    """How often each recipe was played."""
    plays = Counter()
    for _ in range(rounds):
        tasks = teacher.propose(40)
        plays.update(task.level[0] for task in tasks)
        teacher.context.steps += 400
        teacher.observe([pupil.play(task) for task in tasks])
    return plays


def found_by(teacher):
    return {each.recipe: each for each in teacher.discoveries() if not each.is_whole_family}


@pytest.fixture(params=range(3))
def taught(request):
    teacher, pupil = Frontier(Ladder(), np.random.default_rng(request.param)), Pupil(request.param)
    for _ in range(100):  # finding it takes from 10 rounds to many hundreds
        if TOOL not in found_by(teacher):
            teach(teacher, pupil, 10)
    teach(teacher, pupil, 200)
    return teacher, pupil


def test_it_finds_the_one_tool_and_climbs_its_rungs_in_order(taught):
    found = found_by(taught[0])
    assert set(found) <= {TOOL, LUCK}
    assert found[TOOL].highest_rung == 3
    assert found[TOOL].mastered_at == sorted(found[TOOL].mastered_at)
    assert sum(each.steps for each in taught[0].discoveries()) == taught[0].context.steps


def test_it_keeps_looking_and_prefers_a_new_skill_to_luck_and_to_what_is_mastered(taught):
    teacher, pupil = taught
    pupil.skills[LATE_TOOL] = np.array([0.3, 0, 0, 0])
    for _ in range(600):
        if LATE_TOOL in found_by(teacher):
            break
        teach(teacher, pupil, 1)
    plays = teach(teacher, pupil, 10)
    assert plays[LATE_TOOL] > 4 * max(plays[LUCK], plays[TOOL])
    teach(teacher, pupil, 100)
    assert found_by(teacher)[LATE_TOOL].highest_rung == 3


def test_it_comes_back_to_what_is_forgotten(taught):
    teacher, pupil = taught
    pupil.skills[TOOL][2:] = 0.1
    teach(teacher, pupil, 60)
    assert pupil.skills[TOOL].min() > 0.9


def test_every_level_is_fresh():
    teacher = Frontier(Ladder(), np.random.default_rng(0))
    assert len({task.level for task in teacher.propose(500)}) == 500


def test_priority_by_hand():
    solved, best, plays = np.array([[0.9, 0.5, 0.0]]), np.array([[0.9, 0.5, 0.0]]), np.array([[100.0, 50, 0]])
    reachable = reach(solved, best, plays, np.array([0]), patience=100)
    assert reachable == pytest.approx(np.array([[0.9 + 0.1 / math.e, 0.9, 0.5]]))
    found = priority(np.array([[0.02, 0.1, 0.0]]), solved, reachable, slack=0.05)
    assert found[0, 1:] == pytest.approx([(0.1 + 0.01) * 0.45 * 0.81, 0.05 * 0.55 * 0.25])


def test_luck_sinks_far_below_a_new_skill_with_the_same_rate_and_error():
    rates = np.full((2, 1), 0.1)
    reachable = reach(rates, rates, np.array([[1000.0], [10.0]]), np.zeros(2, int), patience=150)
    luck, skill = priority(rates, rates, reachable, slack=0.05)[:, 0]
    assert luck < skill / 1000


def test_evidence_by_hand():
    assert log_likelihood_ratio(True, 0.5) == pytest.approx(math.log(20 / 11))
    assert log_likelihood_ratio(False, 0.5) == pytest.approx(math.log(2 / 11))
    assert log_likelihood_ratio(False, 10 / 11) == pytest.approx(math.log(5.5))  # a mastered family's exception


def test_it_is_deterministic_and_resumable():
    check_teacher("frontier", Ladder())
    check_teacher("frontier", {"name": "mix", "spaces": ["lava", {"name": "puzzles", "obstacles": ["rock"]}]}, 20)


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"recipes": None}, "needs a level space with `recipes`"),
        ({"recipes": []}, "list of 1 to 100,000"),
        ({"recipes": range(100_001)}, "list of 1 to 100,000"),
        ({"recipes": ["a", "a"]}, "twice"),
        ({"recipes": [["a"]]}, "hashable"),
        ({"rungs": 0}, "from 1 to 100"),
    ],
)
def test_a_space_without_usable_recipes_is_told_so(members, message):
    with pytest.raises(ued.InputError, match=message):
        Frontier(type("Own", (Ladder,), members)(), np.random.default_rng(0))


def test_the_default_teacher_on_a_plain_space_says_what_to_do(tmp_path):
    with pytest.raises(ued.InputError, match=r"teacher\.name=dr, or start from the preset dungeon"):
        ued.train(levels="dungeon", out=tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_a_level_that_was_repeated_counts_once():
    space = Maze(walls=0)
    teacher = Frontier(space, np.random.default_rng(0))
    lost = episode([0] * 5, [0.5] * 5, ued.End.DIED)
    won = episode([1], [0.5], ued.End.SOLVED)
    teacher.observe([ued.Result(ued.Task(None, note=(0, 0)), (won, lost, lost))])
    (found,) = teacher.discoveries()
    assert found.solve_rates == [0.5, 0, 0, 0, 0] and found.steps == 11


class GradedMazes(Maze):
    recipes = ("open", "walled")
    rungs = 2

    def build(self, recipe, rung, rng):
        level = self.simplest(rng)
        for _ in range(10 * rung * (recipe == "walled")):
            level = self.mutate(level, rng)
        return level


def test_it_teaches_a_users_space_in_jax(tmp_path):
    keys = {"student": {"slots": 8, "rollout": 64}, "eval": {"episodes": 0}}
    run = ued.train("maze", levels=GradedMazes(), teacher="frontier", steps=4096, out=tmp_path, progress=False, **keys)
    assert {each["variant"] for each in run.discoveries} == {"open", "walled"}
    assert any("climb/solve_rate" in row for row in run.metrics)


def test_it_teaches_behind_gymnasiums_interface():
    envs = CurriculumVectorEnv(4, "puzzles", ["mask"], levels=Puzzles(["lava"], ["ring of levitation"]), workers=1)
    rng = np.random.default_rng(0)
    observation, _ = envs.reset(seed=0)
    for _ in range(150):
        envs.report_values(np.zeros(4))
        observation, *_ = envs.step((observation["mask"] * rng.random(observation["mask"].shape)).argmax(1))
    envs.close()
    assert envs.teacher.discoveries()[0].steps > 300


def test_a_run_resumes_exactly_and_reports_what_it_found(tmp_path):
    keys = ("workers=1", "student.slots=16", "student.rollout=32", "student.minibatch=256", "eval.episodes=0")
    keys += ("levels.obstacles=[lava, door]", "levels.items=[ring of levitation, tin whistle]", "steps=20k")
    whole = ued.train("puzzles", *keys, out=tmp_path / "whole", progress=False)
    broken = ued.train(
        "puzzles", *keys, out=tmp_path / "broken", progress=False, callback=lambda row: row["steps"] < 15_000
    )
    ued.resume(broken, progress=False)
    assert broken.weights_digest == whole.weights_digest
    assert broken.discoveries == whole.discoveries
    found = {(each["family"], each["variant"]): each for each in whole.discoveries}
    replay = Image.open(io.BytesIO(base64.b64decode(found["lava", "ring of levitation"]["replay"]["gif"])))
    assert replay.n_frames > 1 and replay.width < 40 * 16  # trimmed to the rooms
    assert found["lava", "tin whistle"]["highest_rung"] is None
    assert whole.metrics[-1]["teacher/skills"] == sum(each["highest_rung"] is not None for each in found.values())
    assert "lava, ring of levitation, rung " in whole.report_file.read_text()
