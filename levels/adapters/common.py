"""What environments in gymnax's style share: a pytree to observe, a space of actions, and no word on winning."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax import Array

from ued.core import InputError
from ued.core.rules import Arrays, StochasticRules
from ued.core.world import Spec, return_scale_for

_GAMES, _STEPS, _DISCOUNT = 16, 256, 0.99  # of the random play that shows the size of a return


class Game(NamedTuple):
    state: Any  # the package's own
    observation: Any
    total_reward: Any = 0.0
    steps: Any = 0


def named_arrays(observation: Any) -> dict[str, Array]:
    """Pictures stay bytes, which a network divides by 255. All else becomes float32."""
    named = {}
    for path, leaf in jax.tree_util.tree_leaves_with_path(observation):
        array, name = jnp.atleast_1d(leaf), jax.tree_util.keystr(path, simple=True, separator="_") or "observation"
        is_picture = array.dtype == jnp.uint8 and array.ndim == 3
        named[name] = array if is_picture or name == "mask" else array.astype(jnp.float32)
    return named


def spec_of(observation: Any, action_space: Any) -> Spec:
    """`observation` may be only an outline. Actions are told by their space's name, since each package has its own."""
    outline = jax.eval_shape(named_arrays, observation)
    shown = {name: (array.shape, array.dtype.name) for name, array in outline.items()}
    kind = type(action_space).__name__
    if kind == "Discrete":
        return Spec(shown, int(action_space.n))
    if kind == "Box":
        return Spec(shown, math.prod(action_space.shape), continuous=True)
    raise InputError(f"the student's actions are a Discrete or a Box space, and this environment's are a {kind}")


def own_action(action: Array, spec: Spec, make_space: Callable[[], Any]) -> Array:
    """A continuous one is stretched from [−1, 1] to its bounds, where it has both."""
    if not spec.continuous:
        return action
    space = make_space()
    share = (action.clip(-1, 1).reshape(space.shape) + 1) / 2
    is_bounded = jnp.isfinite(space.high - space.low)
    low, high = jnp.where(is_bounded, space.low, -1), jnp.where(is_bounded, space.high, 1)
    return low + share * (high - low)


def size_of_returns(rules: StochasticRules, level: Arrays) -> float:
    """From random play on this level."""
    spec = rules.spec

    def tick(carry: tuple[Any, Array], key: Array) -> tuple[tuple[Any, Array], Array]:
        state, weight = carry
        choice, chance = jax.random.split(key)
        uniform = jax.random.uniform(choice, spec.action_shape)
        action = 2 * uniform - 1 if spec.continuous else (uniform * spec.actions).astype(jnp.int32)
        after = rules.step(chance, level, state, action)
        following = weight * _DISCOUNT * jnp.logical_not(after.terminated | after.truncated)
        return (after.state, following), jnp.where(weight > 0, weight * jnp.abs(after.reward), 0)

    def game(key: Array) -> Array:
        start, rest = jax.random.split(key)
        return jax.lax.scan(tick, (rules.reset(start, level), jnp.float32(1)), jax.random.split(rest, _STEPS))[1].sum()

    with jax.default_device(jax.devices("cpu")[0]):
        mean = jax.jit(lambda: jax.lax.map(game, jax.random.split(jax.random.key(0), _GAMES)).mean())()
    return return_scale_for(float(mean))
