"""Other people's learners on our teachers, and our student on other people's environments."""

import gc
from contextlib import closing
from functools import partial

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from helpers import hall

import ued
from ued.envs import CurriculumEnv, CurriculumVectorEnv
from ued.levels.seeded import GymnasiumSeeds
from ued.nethack.actions import Action
from ued.nethack.record import Status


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
    small = ("steps=30k", "eval.episodes=20", "eval.curve_points=0", "levels.max_steps=60", "levels.solved_return=60")
    run = ued.train("gymnasium", *small, *teacher, out=tmp_path / "run")
    result = run.evaluations["unseen"]
    assert result["summary"]["return"] > 2 * result["random"]["return"]
    assert result["summary"]["solved"] > 0.5 and result["random"]["solved"] < 0.2  # a fallen pole pays 1, and is no win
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


def ending_of(env, policy):
    with CurriculumEnv("gymnasium", levels={"env": env}, teacher="dr") as played:
        observation, stopped = played.reset(seed=0)[0], (False, False)
        while not any(stopped):
            observation, _, *stopped, info = played.step(policy(observation["flat"]))
    return *stopped, info["is_success"]


def test_why_an_episode_stopped_and_whether_it_was_won_are_apart():
    assert ending_of("CartPole-v1", lambda seen: int(seen @ (0.1, 0.3, 3, 1) > 0)) == (False, True, True)
    assert ending_of("CartPole-v1", lambda seen: 0) == (True, False, False)
    assert ending_of("MountainCar-v0", lambda seen: 2 * int(seen[1] >= 0)) == (True, False, True)
    assert ending_of("MountainCar-v0", lambda seen: 1) == (False, True, False)
    best_path = iter([0, *[1] * 11, 2])
    assert ending_of("CliffWalking-v1", lambda seen: next(best_path)) == (True, False, True)
    lake = partial(gymnasium.make, "FrozenLake-v1", is_slippery=False)
    assert ending_of(lake, lambda seen: 1) == (True, False, False)


def test_unseeded_copies_differ_and_name_their_levels():
    def first_level(**keys):
        with CurriculumEnv("lava", teacher="dr", render_mode="rgb_array", **keys) as env:
            level = env.reset()[1]["level"]
            assert env.render().shape[2] == 3
        return level

    assert first_level() != first_level() and first_level(seed=0) == first_level(seed=0)


def test_a_reset_mask_resets_only_its_environments():
    with closing(CurriculumVectorEnv(2, "dungeon", teacher="dr")) as envs:
        envs.reset(seed=0)
        turns = envs.step([Action.WAIT] * 2)[0]["status"][:, Status.TURN]
        seen, _ = envs.reset(options={"reset_mask": np.array([True, False])})
        assert turns.tolist() == [2, 2] and seen["status"][:, Status.TURN].tolist() == [1, 2]
        assert envs.step([Action.WAIT] * 2)[0]["status"][:, Status.TURN].tolist() == [2, 3]
        with pytest.warns(UserWarning, match="ignores the option 'level'"):
            envs.reset(options={"level": 1})


@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
def test_a_refused_constructor_has_one_error():
    with pytest.raises(ued.InputError):
        CurriculumVectorEnv(2, "lava", teacher="plrr")
    gc.collect()


def test_stable_baselines_takes_the_crop():
    from stable_baselines3 import PPO

    with CurriculumEnv("lava", ["crop", "vitals", "mask"], teacher="dr") as env:
        assert PPO("MultiInputPolicy", env, n_steps=8, batch_size=8, n_epochs=1).learn(8).num_timesteps == 8
