"""Other packages' environments are played as their authors wrote them."""

from contextlib import closing
from typing import NamedTuple

import gymnasium
import gymnax
import jax
import jax.numpy as jnp
import numpy as np
import pytest
from gymnax.environments import environment, spaces
from gymnax.wrappers.purerl import GymnaxWrapper
from jaxued.environments import underspecified_env

import ued
from ued.core.world import no_actions
from ued.levels.adapters import Gymnax, JaxUed, Parameters
from ued.worlds.recipe import WorldRecipe


class Clock(NamedTuple):
    time: int


class Coins(environment.Environment):
    """Three steps, which pay 1 each."""

    default_params = environment.EnvParams(max_steps_in_episode=3)

    def reset_env(self, key, params):
        return jnp.zeros(1), Clock(0)

    def step_env(self, key, state, action, params):
        return jnp.zeros(1), Clock(state.time + 1), 1.0, False, {}

    def action_space(self, params):
        return spaces.Discrete(2)

    def observation_space(self, params):
        return spaces.Box(0, 1, (1,))


class Tenfold(GymnaxWrapper):
    def step(self, key, state, action, params=None):
        observation, state, reward, *rest = self._env.step(key, state, action, params)
        return observation, state, 10 * reward, *rest


class Facade:
    """It has the public methods of an environment, and nothing else."""

    def __init__(self):
        for name in ("default_params", "reset", "step", "action_space", "observation_space"):
            setattr(self, name, getattr(Coins(), name))


def outcome(space, action=0):
    """The return of one episode, and whether it counts as solved."""
    with closing(WorldRecipe(space).open(1)) as world:
        step = world.step(no_actions(world.spec, 1), {0: (space.sample(np.random.default_rng(0)), 0)})
        total = 0
        while not step.ends[0]:
            step = world.step(np.array([action]), {})
            total += step.rewards[0]
    return total, step.ends[0] == ued.End.SOLVED or 0 in step.won


@pytest.mark.slow
@pytest.mark.parametrize(("env", "expected"), [(Coins(), 3), (Tenfold(Coins()), 30), (Facade, 3)])
def test_an_object_a_wrapper_and_a_facade_are_played(env, expected):
    assert outcome(Gymnax(env, return_scale=1))[0] == expected


def test_what_is_no_environment_is_told_what_it_lacks():
    with pytest.raises(ued.InputError, match="has no 'default_params'"):
        Gymnax(object()).make_rules()


@pytest.mark.slow
def test_cart_poles_derived_parameters_follow_its_ranges():
    rules = Gymnax("CartPole-v1", {"masscart": (1, 9), "masspole": (0.1, 2)}, return_scale=1).make_rules()
    level = rules.encode(Parameters((("masscart", 4.0), ("masspole", 1.5))))
    start = rules.reset(key := jax.random.key(0), level)
    env, params = gymnax.make("CartPole-v1")
    params = params.replace(masscart=4.0, masspole=1.5, total_mass=5.5, polemass_length=0.75)
    expected = env.step(key, start.state, 1, params)[0]
    np.testing.assert_allclose(rules.step(key, level, start, jnp.array(1)).state.observation, expected, atol=1e-6)


def test_a_range_that_is_never_read_is_refused():
    class Idle(Coins):
        default_params = gymnax.make("Pendulum-v1")[1]

    with pytest.raises(ued.InputError, match=r"levels\.ranges\.g would have no effect"):
        Gymnax(Idle, {"g": (1, 2)}, return_scale=1).make_rules()


def test_a_short_limit_does_not_win_mountain_car():
    assert outcome(Gymnax("MountainCar-v0", params={"max_steps_in_episode": 20}, return_scale=1), 1) == (-20, False)


class Pole(underspecified_env.UnderspecifiedEnv):
    """It pays for each step, and falls at the third. Its parameters name no limit."""

    default_params = underspecified_env.EnvParams()

    def reset_env_to_level(self, key, level, params):
        return jnp.zeros(1), Clock(0)

    def step_env(self, key, state, action, params):
        return jnp.zeros(1), Clock(state.time + 1), 1.0, state.time == 2, {}

    def action_space(self, params):
        return spaces.Discrete(2)


def test_a_fall_after_steps_that_paid_is_no_win():
    assert outcome(JaxUed(lambda: (Pole(), lambda key: jnp.zeros(1), None), return_scale=1)) == (3, False)


class Thermostat(gymnasium.Env):
    observation_space = gymnasium.spaces.Box(0, 1, (1,))
    action_space = gymnasium.spaces.Box(15, 25, (1,))

    def reset(self, *, seed=None, options=None):
        return np.zeros(1, np.float32), {}

    def step(self, action):
        return np.zeros(1, np.float32), 0.0, True, False, {}


@pytest.mark.slow
def test_a_loaded_agent_acts_within_its_environments_bounds(tmp_path):
    levels = {"name": "gymnasium", "env": lambda: Thermostat()}
    keys = ("steps=1", "workers=1", "student.slots=2", "student.rollout=16", "eval.episodes=0")
    agent = ued.load_agent(ued.train("gymnasium", *keys, levels=levels, out=tmp_path, progress=False), levels=levels)
    for _ in range(20):
        assert agent.act({"flat": np.zeros(1)}) == pytest.approx(20 + 5 * agent.unscaled_action)
        assert abs(agent.unscaled_action) <= 1
