"""A gymnax environment as compiled rules. The same key and action give what its own `reset` and `step` give."""

import dataclasses
from collections.abc import Callable, Mapping
from typing import Any

import gymnasium
import gymnax
import jax
import jax.numpy as jnp
import numpy as np
from gymnax.environments import environment, spaces
from jax import Array
from jax.interpreters import partial_eval

from ued.core import InputError, LevelError
from ued.core.errors import explain, unknown
from ued.core.rules import Arrays, StochasticRules, Transition
from ued.levels.adapters.common import Game, named_arrays, own_action, size_of_returns, spec_of
from ued.levels.adapters.parameters import Parameters

_NEEDED = ("default_params", "reset", "step", "action_space", "observation_space")
# gymnax leaves these to its user, and its physics is wrong unless they follow the others.
_DERIVED: dict[str, dict[str, Callable[[Any], Any]]] = {
    "CartPole-v1": {
        "total_mass": lambda params: params.masscart + params.masspole,
        "polemass_length": lambda params: params.masspole * params.length,
    }
}


def _make(env: Any, options: Mapping[str, Any]) -> Any:
    if not (isinstance(env, str) or callable(env)):
        if options:
            raise InputError(
                "levels.options are the arguments of a class or a function, and levels.env is made already"
            )
        return env
    if isinstance(env, str) and env not in gymnax.registered_envs:
        raise unknown("gymnax environment", env, gymnax.registered_envs)
    try:
        return gymnax.make(env, **options)[0] if isinstance(env, str) else env(**options)
    except Exception as error:
        raise InputError(f"levels.env={env} cannot be made: {explain(error)}") from error


def _has_plain_step(env: Any) -> bool:
    """Whether no wrapper or subclass has changed gymnax's, or that of its earlier interface."""
    owner = next((kind for kind in type(env).__mro__ if "step" in vars(kind)), None)
    is_earlier = hasattr(type(env), "is_truncated") and not isinstance(env, environment.Environment)
    return owner is environment.Environment or (is_earlier and hasattr(type(env), "step_env"))


class GymnaxRules(StochasticRules):
    def __init__(
        self,
        env: Any,
        options: Mapping[str, Any],
        fixed: Mapping[str, Any],
        varied: Mapping[str, float],
        solved_return: float | None,
        return_scale: float | None,
        is_mended: bool = True,
    ) -> None:
        """`varied` holds a typical value of each parameter that levels set. Stored runs of rules 2 are not mended."""
        self.env, self._varied = _make(env, options), list(varied)
        if lacking := [name for name in _NEEDED if not hasattr(self.env, name)]:
            raise InputError(f"levels.env is no gymnax environment: it has no '{lacking[0]}'")
        self._name = getattr(self.env, "name", type(self.env).__name__)
        self._is_mended = is_mended
        self._steps_directly = not is_mended or _has_plain_step(self.env)
        derived = _DERIVED.get(self._name, {}) if is_mended and (fixed or varied) else {}
        self._derived = {name: follow for name, follow in derived.items() if name not in (*fixed, *varied)}
        known = [field.name for field in dataclasses.fields(self.env.default_params)]
        for name in sorted({*fixed, *varied} - set(known)):
            raise unknown(f"parameter of {self._name}", name, known)
        self._params = self.env.default_params.replace(**fixed)
        twin = gymnasium.registry.get(self._name)
        self.solved_return = twin.reward_threshold if twin and solved_return is None else solved_return
        self._has_own_threshold = solved_return is not None or not is_mended
        shown = self.env.observation_space(self._params)
        self._categories = shown.n if isinstance(shown, spaces.Discrete) else 0
        level = self.encode(Parameters(tuple(varied.items())) if varied else 0)
        try:
            first = jax.eval_shape(self.reset, jax.random.key(0), level)
        except TypeError as error:
            raise InputError(f"{self._name} cannot be compiled with these parameters: {explain(error)}") from None
        self.spec = spec_of(first.observation, self.env.action_space(self._params))
        if is_mended:
            self._refuse_unread(level)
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
        reset = self.env.reset if self._is_mended else self.env.reset_env
        observation, state = reset(key, self._params_of(level))
        return Game(state, self._legible(observation))

    def step(self, key: Array, level: Arrays, state: Game, action: Array) -> Transition:
        params = self._params_of(level)
        action = own_action(action, self.spec, lambda: self.env.action_space(params))
        observation, after, reward, terminated, truncated = self._play(key, state.state, action, params)
        reward = jnp.reshape(reward, ())
        terminated = jnp.reshape(terminated, ())
        game = Game(after, self._legible(observation), state.total_reward + reward, state.steps + 1)
        won = False if self.solved_return is None else game.total_reward >= self.solved_return
        if not self._has_own_threshold and (self.solved_return or 0) < 0:
            won &= terminated  # a short limit must not win a task whose threshold is a cost
        return Transition(game, reward, terminated, truncated, won)

    def own_action(self, action: Any) -> Any:
        return own_action(action, self.spec, lambda: self.env.action_space(self._params))

    def _play(self, key: Array, state: Any, action: Array, params: Any) -> tuple[Any, ...]:
        if self._steps_directly:
            # gymnax's own `step` does just this, and then makes a whole new game for the case that this one has ended.
            observation, after, reward, terminated, _ = self.env.step_env(
                jax.random.split(key)[0], state, action, params
            )
            return observation, after, reward, terminated, self.env.is_truncated(after, params)
        *outcome, info = self.env.step(key, state, action, params)
        if len(outcome) != 5:
            raise InputError(
                f"{self._name}.step must return (observation, state, reward, terminated, truncated, info). "
                "With gymnax's earlier interface, give it step_env and is_truncated."
            )
        return info.get("final_observation", outcome[0]), *outcome[1:]

    def _params_of(self, level: Arrays) -> Any:
        params = self._params.replace(**level)
        return params.replace(**{name: follow(params) for name, follow in self._derived.items()})

    def _refuse_unread(self, level: Arrays) -> None:
        def first_step(values: Arrays) -> Any:
            key = jax.random.key(0)
            start = self.reset(key, values)
            action = jnp.zeros(self.spec.action_shape, jnp.float32 if self.spec.continuous else jnp.int32)
            return start, self.step(key, values, start, action)

        program = jax.make_jaxpr(first_step)(level).jaxpr
        _, are_read = partial_eval.dce_jaxpr(program, [True] * len(program.outvars))
        for name, is_read in zip(sorted(level), are_read, strict=True):
            if not is_read:
                raise InputError(f"levels.ranges.{name} would have no effect: {self._name} never reads it")

    def observe(self, level: Arrays, state: Game) -> Arrays:
        return named_arrays(state.observation)

    def _legible(self, observation: Any) -> Any:
        return jax.nn.one_hot(observation, self._categories).ravel() if self._categories else observation
