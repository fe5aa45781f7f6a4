"""A gymnax environment as compiled rules. The same key and action give what its own `reset` and `step` give."""

import dataclasses
from collections.abc import Callable, Mapping
from typing import Any

import gymnasium
import gymnax
import jax
import jax.numpy as jnp
import numpy as np
from gymnax.environments import spaces
from jax import Array

from ued.core import InputError, LevelError
from ued.core.errors import explain, unknown
from ued.core.rules import Arrays, StochasticRules, Transition
from ued.levels.adapters.common import Game, named_arrays, own_action, size_of_returns, spec_of
from ued.levels.adapters.parameters import Parameters


def _make(env: str | Callable[..., Any], options: Mapping[str, Any]) -> Any:
    if isinstance(env, str) and env not in gymnax.registered_envs:
        raise unknown("gymnax environment", env, gymnax.registered_envs)
    try:
        return gymnax.make(env, **options)[0] if isinstance(env, str) else env(**options)
    except Exception as error:
        raise InputError(f"levels.env={env} cannot be made: {explain(error)}") from error


class GymnaxRules(StochasticRules):
    def __init__(
        self,
        env: str | Callable[..., Any],
        options: Mapping[str, Any],
        fixed: Mapping[str, Any],
        varied: Mapping[str, float],
        solved_return: float | None,
        return_scale: float | None,
    ) -> None:
        """`varied` holds a typical value of each parameter that levels set."""
        self.env, self._varied = _make(env, options), list(varied)
        known = [field.name for field in dataclasses.fields(self.env.default_params)]
        for name in sorted({*fixed, *varied} - set(known)):
            raise unknown(f"parameter of {self.env.name}", name, known)
        self._params = self.env.default_params.replace(**fixed)
        twin = gymnasium.registry.get(self.env.name)
        self._solved_return = twin.reward_threshold if twin and solved_return is None else solved_return
        shown = self.env.observation_space(self._params)
        self._categories = shown.n if isinstance(shown, spaces.Discrete) else 0
        level = self.encode(Parameters(tuple(varied.items())) if varied else 0)
        try:
            first = jax.eval_shape(self.reset, jax.random.key(0), level)
        except TypeError as error:
            raise InputError(f"{self.env.name} cannot be compiled with these parameters: {explain(error)}") from None
        self.spec = spec_of(first.observation, self.env.action_space(self._params))
        self.spec = dataclasses.replace(self.spec, return_scale=return_scale or size_of_returns(self, level))

    def encode(self, level: int | Parameters) -> dict[str, np.ndarray]:
        if not isinstance(level, Parameters if self._varied else int | np.integer):
            wanted = f"Parameters with {', '.join(self._varied)}" if self._varied else "a seed"
            raise LevelError(f"a level of this world is {wanted}, not {level!r:.60}")
        values = dict(level.values) if isinstance(level, Parameters) else {}
        if sorted(values) != self._varied:
            raise LevelError(f"a level of this world sets {self._varied}, not {sorted(values)}")
        # A parameter keeps its type, so a whole number is rounded.
        kinds = {name: np.asarray(vars(self._params)[name]).dtype.kind for name in values}
        return {
            name: np.array(value, np.float32) if kinds[name] == "f" else np.array(round(value), np.int32)
            for name, value in values.items()
        }

    def seed_of(self, level: int | Parameters) -> int | None:
        return None if isinstance(level, Parameters) else level

    def reset(self, key: Array, level: Arrays) -> Game:
        observation, state = self.env.reset_env(key, self._params.replace(**level))
        return Game(state, self._legible(observation))

    def step(self, key: Array, level: Arrays, state: Game, action: Array) -> Transition:
        params = self._params.replace(**level)
        action = own_action(action, self.spec, lambda: self.env.action_space(params))
        # Its own `step` spends the other half of the key on a reset, which is ours to do.
        observation, after, reward, terminated, _ = self.env.step_env(
            jax.random.split(key)[0], state.state, action, params
        )
        reward = jnp.reshape(reward, ())
        game = Game(after, self._legible(observation), state.total_reward + reward, state.steps + 1)
        won = False if self._solved_return is None else game.total_reward >= self._solved_return
        return Transition(game, reward, jnp.reshape(terminated, ()), self.env.is_truncated(after, params), won)

    def observe(self, level: Arrays, state: Game) -> Arrays:
        return named_arrays(state.observation)

    def _legible(self, observation: Any) -> Any:
        return jax.nn.one_hot(observation, self._categories).ravel() if self._categories else observation
