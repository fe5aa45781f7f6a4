"""Other people's learners on our teachers, and our student on other people's environments."""

from contextlib import closing

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from helpers import hall

import ued
from ued.envs import CurriculumEnv, CurriculumVectorEnv
from ued.levels.seeded import GymnasiumSeeds
from ued.nethack.actions import Action


class FirstOfVector(gymnasium.Env):
    """Gymnasium's checker takes single environments only, so it is shown one slot of the vector."""

    def __init__(self, vector):
        self.vector = vector
        self.observation_space, self.action_space = vector.single_observation_space, vector.single_action_space

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        observations, info = self.vector.reset(seed=seed, options=options)
        assert observations in self.vector.observation_space
        return {key: array[0] for key, array in observations.items()}, info

    def step(self, action):
        observations, rewards, terminated, truncated, info = self.vector.step([action] * self.vector.num_envs)
        assert observations in self.vector.observation_space
        first = {key: array[0] for key, array in observations.items()}
        return first, rewards[0], bool(terminated[0]), bool(truncated[0]), info


@pytest.mark.filterwarnings("error::UserWarning")
def test_both_environments_pass_gymnasiums_checker():
    with CurriculumEnv("dungeon", teacher="dr") as env:
        check_env(env, skip_render_check=True)
    with closing(CurriculumVectorEnv(3, "dungeon", teacher="dr")) as vector:
        check_env(FirstOfVector(vector), skip_render_check=True)


def test_a_seed_repeats_the_whole_curriculum():
    def play(seed):
        history, rng = [envs.reset(seed=seed)], np.random.default_rng(0)
        for _ in range(60):
            envs.unwrapped.report_values(rng.random(4))
            history.append(envs.step(rng.integers(8, size=4))[:4])
        return history

    vector = CurriculumVectorEnv(4, "lava", ["crop"], levels={"max_steps": 5}, teacher={"name": "accel", "capacity": 6})
    with closing(gymnasium.wrappers.vector.RecordEpisodeStatistics(vector)) as envs:
        first = play(1)
        assert vector.teacher.results_seen > 20 and len(vector.teacher.buffer) == 6
        assert not data_equivalence(first, play(2))
        assert all(data_equivalence(a, b, exact=True) for a, b in zip(first, play(1), strict=True))


class Recorder:
    def __init__(self, space, rng):
        self.results = []

    def propose(self, n):
        return [ued.Task(hall("@>", max_steps=2), learn=False)]

    def observe(self, results):
        self.results += results


def test_values_reach_the_teacher_with_the_time_outs_bootstrap():
    with CurriculumEnv("dungeon", teacher=Recorder, reward={"scout": 0}) as env:
        assert env.reset(seed=0)[1]["learn"] is False
        for actions, ending in (
            ([Action.WAIT] * 2, (0, False, True)),
            ([Action.EAST, Action.DESCEND], (1, True, False)),
        ):
            env.report_values(0.1)
            for action, value in zip(actions, (0.2, 0.3), strict=True):
                _, *outcome, info = env.step(action)
                env.report_values(value)
            assert (tuple(outcome), info["is_success"]) == (ending, ending[1])
            with pytest.raises(gymnasium.error.ResetNeeded):
                env.step(0)
            env.reset()
        timed_out, solved = (result.episodes[0] for result in env.teacher.results)
    assert timed_out.td_errors == pytest.approx([0.99 * 0.2 - 0.1, 0.99 * 0.3 - 0.2])
    assert solved.td_errors == pytest.approx([0.99 * 0.2 - 0.1, 1 - 0.2])


def test_forgetting_the_values_is_not_silent():
    with (
        closing(CurriculumVectorEnv(4, "lava", teacher="plr")) as envs,
        pytest.warns(UserWarning, match="report_values"),
    ):
        envs.reset(seed=0)
        for _ in range(20):
            envs.step(np.zeros(4, int))
            envs.step(np.full(4, 3))


@pytest.mark.parametrize("teacher", [["teacher.name=plr"], ["teacher.name=sfl", "teacher.candidates=20"]], ids=str)
def test_our_student_learns_cartpole_from_its_seeds(tmp_path, teacher):
    small = ("steps=40k", "eval.episodes=20", "eval.curve_points=0", "student.threads=1", "levels.max_steps=200")
    run = ued.train("gymnasium", *small, *teacher, out=tmp_path / "run")
    result = run.evaluations["unseen"]
    assert result["summary"]["return"] > 2 * result["random"]["return"]
    assert result["random"]["solved"] == 0  # a fallen pole pays 1, but is no success
    assert any("replay/return" in row for row in run.metrics)


def test_unsuitable_environments_are_refused():
    class Unseeded(gymnasium.Wrapper):
        def reset(self, **_):
            return self.env.reset()

    for env, message in (
        ("Pendulum-v1", "discrete actions"),
        ("CartPol-v1", "CartPol"),
        (lambda: Unseeded(gymnasium.make("CartPole-v1")), "ignores its seed"),
    ):
        with pytest.raises(ued.InputError, match=message):
            GymnasiumSeeds(env).make_world(1)
