"""Other people's learners on our teachers, and our student on other people's environments."""

import gc
import sys
from contextlib import closing
from functools import partial
from types import ModuleType

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces
from gymnasium.envs.registration import EnvSpec
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.wrappers import TransformAction
from helpers import hall

import ued
from ued.envs import CurriculumEnv, CurriculumVectorEnv
from ued.levels.seeded import GymnasiumSeeds
from ued.nethack.actions import Action
from ued.nethack.record import Status

pytestmark = pytest.mark.slow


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
    run = ued.train("gymnasium", *small, *teacher, workers=1, out=tmp_path / "run")
    result = run.evaluations["unseen"]
    assert result["summary"]["return"] > 2 * result["random"]["return"]
    assert result["summary"]["solved"] > 0.5 and result["random"]["solved"] < 0.2  # a fallen pole pays 1, and is no win
    assert any("replay/return" in row for row in run.metrics)


def test_unsuitable_environments_are_refused():
    class Unseeded(gymnasium.Wrapper):
        def reset(self, **_):
            return self.env.reset()

    for env, message in (
        (lambda: TransformAction(gymnasium.make("CartPole-v1"), sum, spaces.MultiBinary(2)), "Discrete or Box actions"),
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


LAMP = """
import os
import gymnasium
import numpy as np

class Lamp(gymnasium.Env):
    '''The picture's left or right half is lit, and the action's first number should lean that way.'''

    action_space = gymnasium.spaces.Box(np.float32([10, -np.inf]), np.float32([20, np.inf]))

    def __init__(self, side, log=os.devnull):
        self.side, self.log = side, log
        picture = gymnasium.spaces.Box(0, 255, (2, side, side), np.uint8)
        self.observation_space = gymnasium.spaces.Dict({"view": picture, "time": gymnasium.spaces.Discrete(4)})

    def look(self):
        self.lit, view = self.np_random.integers(2), np.zeros((2, self.side, self.side), np.uint8)
        np.split(view, 2, -1)[self.lit][:] = 255
        return {"view": view, "time": self.time}

    def reset(self, seed=None, options=None):
        super().reset(seed=seed)
        self.time = 0
        return self.look(), {}

    def step(self, action):
        assert self.action_space.contains(action)
        self.time, reward = self.time + 1, (action[0] - 15) / 5 * (2 * self.lit - 1)
        return self.look(), reward, self.time == 3, False, {}

    def close(self):
        with open(self.log, "a") as log:
            print(os.getpid(), file=log)

def make(**options):
    return Lamp(**options)
"""


def test_continuous_actions_are_learned_from_pictures_in_workers_as_in_one_process(tmp_path):
    (tmp_path / "lamp.py").write_text(LAMP)
    log = tmp_path / "closed.log"
    levels = {"env": f"{tmp_path}/lamp.py:make", "options": {"side": 12, "log": str(log)}, "pictures": True}
    keys = "gymnasium", "steps=2000", "teacher.name=dr", "student.rollout=16", "student.minibatch=64"
    keys += "student.network_options={width: 16, memory_size: 4}", "student.learning_rate=5e-3", "student.gamma=0.3"
    keys += ("eval={episodes: 20, curve_points: 0, random: false}",)
    alone = ued.train(*keys, levels=levels, workers=1, out=tmp_path / "alone")
    assert len(set(log.read_text().split())) == 1
    ued.train(*keys, levels=levels, workers=2, out=tmp_path / "spread", callback=lambda row: row["steps"] < 500)
    assert len(set(log.read_text().split())) == 3
    spread = ued.resume(tmp_path / "spread")
    assert spread.student_file.read_bytes() == alone.student_file.read_bytes()
    assert spread.evaluations == alone.evaluations and alone.evaluations["unseen-val"]["summary"]["return"] > 2
    agent = ued.load_agent(alone, levels=alone.config_file, greedy=True)
    assert (
        agent.act({"picture_view": np.full((12, 12, 2), 255) * (np.arange(12) < 6)[:, None], "flat": np.eye(4)[0]})[0]
        < 15
    )


def test_an_environment_that_no_worker_can_make_is_stepped_here(monkeypatch):
    module = ModuleType("made_up")
    module.make = lambda: gymnasium.make("CartPole-v1").unwrapped
    monkeypatch.setitem(sys.modules, "made_up", module)
    monkeypatch.setitem(gymnasium.registry, "MadeUp-v0", EnvSpec("MadeUp-v0", "made_up:make"))
    with pytest.warns(UserWarning, match="stepped in the main process.*made_up"):
        world = GymnasiumSeeds("MadeUp-v0").spread_world(2, 2)
    world.step(np.full(2, -1), {0: (1, 1), 1: (2, 2)})
    assert world.step(np.zeros(2, int), {}).rewards.tolist() == [1, 1]


def test_the_torch_gaussian_is_the_jax_students():
    import torch

    from ued.core.world import Spec
    from ued.students.jax.distributions import Gaussian
    from ued.students.torch.masked import GaussianNetwork

    outputs, actions = np.float32([[0.3, -0.2, 0.5, -2.0]]), np.float32([[0.1, 0.4]])
    network = GaussianNetwork(lambda *_: (torch.tensor(outputs), torch.ones(1), torch.zeros(0)), Spec({}, 2, True, 10))
    (policy, values, _), expected = network({}, torch.zeros(0), torch.ones(1)), Gaussian(outputs)
    assert values.item() == 10 and network.entropy(policy).item() == pytest.approx(expected.entropy().item(), rel=1e-5)
    found = network.log_probability(policy, torch.tensor(actions)).item()
    assert found == pytest.approx(expected.log_probability(actions).item(), rel=1e-5)
    sampled = network.sample(policy, torch.tensor([[0.5, 0.841345]], dtype=torch.float64))[0, :2]
    assert sampled.tolist() == pytest.approx(expected.sample(np.float32([0, 1]))[0].tolist(), abs=1e-4)


def test_another_learner_is_given_continuous_actions():
    with CurriculumEnv("gymnasium", levels={"env": "Pendulum-v1", "options": {"g": 0}}, teacher="dr") as env:
        before = env.reset(seed=0)[0]["flat"][2]
        assert env.action_space == spaces.Box(-1, 1, (1,))
        assert env.step([0.5])[0]["flat"][2] - before == pytest.approx(3 * 1 * 0.05, abs=1e-5)  # a torque of 1 of 2
