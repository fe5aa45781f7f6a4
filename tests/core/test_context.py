"""What a teacher can see of its student, in real games and in a compiled world."""

import signal
from contextlib import closing

import numpy as np
import pytest
from helpers import ROOT, TINY, drawn
from loops import Fixed

import ued
from ued.config import load_config
from ued.core.seeds import FIRST_TRAINING_SEED
from ued.envs import CurriculumEnv
from ued.levels.maze.text import parse_mazes
from ued.nethack.actions import DX, DY
from ued.rollouts.sources import TeacherTasks, checked_tasks
from ued.testing import check_teacher
from ued.training.wiring import make_loop

pytestmark = pytest.mark.slow

HALL = drawn("-------", "-@....-", "-.....-", "-....>-", "-------", max_steps=40)
(MAZE,) = parse_mazes(">..\n.#.\n..G", "ring", max_steps=40)
SHAPE = ("student.slots=4", "student.rollout=16", "student.sequence=16", "student.minibatch=64", "workers=1")
# A rate at which no weight moves, so that what is computed later can be compared with what was played.
FROZEN = "student.learning_rate=1e-30"
WORLDS = {
    "actors": (HALL, "lava", "student.lag=1"),
    "served": (HALL, "lava", "student.lag=1", "student.network=wide", "student.network_options={width: 16}"),
    "stepped": (MAZE, "maze", "student.backend=torch"),
    "scan": (MAZE, "maze"),
}


@pytest.fixture(scope="module", params=WORLDS)
def watched(request):
    level, *overrides = WORLDS[request.param]
    config, context = load_config(*overrides, *SHAPE, FROZEN), ued.Context(1000)
    teacher = Fixed(ued.Task(level, seed=0, features=True, observations=True, note=("kept", 1)), ued.Task(level))
    with closing(make_loop(config, teacher, config.make_space(), context=context)) as loop:
        while len(teacher.results) < 8:
            loop.run_round(1000)
        assert context.steps == loop.steps > 0
        values = context.values([level] * 33)
    return level, teacher.results, values, loop.weights()


def test_features_are_what_the_value_head_read(watched):
    _, results, _, weights = watched
    weight, bias = (
        next(array for name, array in weights.items() if name.endswith(ends))
        for ends in (("value.weight", "value.kernel"), "value.bias")
    )
    asked = [episode for result in results if result.task.note == ("kept", 1) for episode in result.episodes]
    assert max(map(len, asked)) > 16  # across chunks
    for episode in asked:
        np.testing.assert_allclose(episode.features @ weight.ravel() + bias, episode.values, atol=1e-5)
        assert {len(seen) for seen in episode.observations.values()} == {len(episode)}
    others = [result.episodes[0] for result in results if result.task.note is None]
    assert others and all(episode.features is None and episode.observations is None for episode in others)


def test_places_follow_the_actions(watched):
    level, results, _, _ = watched
    moved = 0
    for episode in (episode for result in results for episode in result.episodes):
        assert len(episode.actions) == len(episode.places) == len(episode)
        steps = np.diff(episode.places[:, :2], axis=0)
        has_moved = steps.any(1)
        moved += has_moved.sum()
        actions = episode.actions[:-1][has_moved]
        if level is MAZE:
            assert tuple(episode.places[0]) == (0, 0, 0) and len(set(actions.tolist())) <= 1
            assert (abs(steps[has_moved]).sum(1) == 1).all()
        else:
            assert steps[has_moved].tolist() == [[DX[action], DY[action]] for action in actions]
            assert (episode.places[:, 2] == 1).all()
    assert moved > 10


def test_a_level_is_valued_as_its_first_state_is_in_play(watched):
    _, results, values, _ = watched
    assert values.shape == (33,)
    played = next(each for each in results if each.task.seed == 0).episodes[0]
    np.testing.assert_allclose(values, played.values[0], atol=1e-5)


def test_a_level_that_is_refused_has_no_value():
    config, context = load_config("lava", *SHAPE), ued.Context()
    with closing(make_loop(config, None, config.make_space(), context=context)):
        assert np.isnan(context.values([HALL, "not a level"])).tolist() == [False, True]
        assert context.values([]).shape == (0,)


def test_tasks_that_share_a_seed_share_their_games_and_never_a_test_game():
    tasks = [ued.Task(0, seed=1_000_000), ued.Task(0, seed=1_000_000), ued.Task(0, seed=0), ued.Task(0)]
    plays = [each.next_play() for each in TeacherTasks(Fixed(*tasks), np.random.default_rng(0), 4).take(4)]
    assert plays[0].seed == plays[1].seed and len({play.seed for play in plays}) == 3
    assert len({play.noise_seed for play in plays}) == 4
    assert min(play.seed for play in plays) >= FIRST_TRAINING_SEED


@pytest.mark.parametrize("keys", [{"seed": -1}, {"seed": 0.5}, {"note": [1]}, {"note": (1, {})}], ids=str)
def test_a_bad_seed_or_note_is_refused_by_its_name(keys):
    with pytest.raises(ued.InputError, match=next(iter(keys))):
        checked_tasks(Fixed(ued.Task(0, **keys)), 1)


class Picky:
    """Plays the best valued of three levels."""

    def __init__(self, space, rng, tries: int = 3, run: ued.Context | None = None):
        self.space, self.rng, self.tries, self.run = space, rng, tries, run

    def propose(self, n):
        levels = [self.space.sample(self.rng) for _ in range(n * self.tries)]
        return [ued.Task(levels[index]) for index in np.argsort(self.run.values(levels))[-n:]]

    def observe(self, results):
        self.run.log("progress", self.run.steps / self.run.budget)
        self.run.log("undefined", np.nan)


def test_a_teacher_inside_another_logs_and_asks_and_resumes_exactly(tmp_path, monkeypatch):
    teacher = {"name": "mixture", "teachers": [Picky, {"name": "plr", "capacity": 4}]}
    config = ("gymnasium", *TINY, "steps=1800")
    whole = ued.train(*config, teacher=teacher, out=tmp_path / "whole")
    last = whole.metrics[-1]
    assert last["teacher/progress"] == pytest.approx(last["steps"] / 1800) and "teacher/undefined" not in last
    assert last["teacher/1/buffer/size"] == 4 and 1 <= last["teacher/1/buffer/effective_levels"] <= 4
    assert "run" not in whole.config["teacher"]["teachers"][0]

    def observe(self, results, observe=Picky.observe):
        observe(self, results)
        if self.run.steps > 900:
            signal.raise_signal(signal.SIGINT)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Picky, "observe", observe)
        ued.train(*config, teacher=teacher, out=tmp_path / "cut")
    resumed = ued.resume(tmp_path / "cut", teacher=teacher)
    assert resumed.student_file.read_bytes() == whole.student_file.read_bytes()
    assert [row.get("teacher/progress") for row in resumed.metrics] == [
        row.get("teacher/progress") for row in whole.metrics
    ]


def test_check_teacher_gives_a_context():
    assert check_teacher(Picky, rounds=6) is None


def test_your_own_learner_has_no_values_or_features_to_show():
    with (
        pytest.raises(ued.InputError, match="our own student"),
        closing(CurriculumEnv("gymnasium", teacher=Picky)) as env,
    ):
        env.reset()
    with pytest.raises(ued.InputError, match="features"), closing(CurriculumEnv("gymnasium", teacher="cenie")) as env:
        env.reset()


def test_your_own_learners_episodes_have_their_actions_and_observations():
    teacher = Fixed(ued.Task(0, observations=True))
    with closing(CurriculumEnv("gymnasium", teacher=teacher)) as env:
        seen, is_over = [env.reset()[0]], False
        while not is_over:
            observation, _, is_over, _, _ = env.step(1)
            seen.append(observation)
        env.reset()
    (episode,) = teacher.results[0].episodes
    assert episode.actions.tolist() == [1] * (len(seen) - 1) and episode.places is None
    for key, kept in episode.observations.items():
        np.testing.assert_array_equal(kept, [each[key] for each in seen[:-1]])


def test_the_example_like_cenie_uses_only_public_names():
    text = (ROOT / "examples" / "novelty_teacher.py").read_text()
    assert "from ued" not in text
