"""Both kinds of compiled rules, in the one form that a scan or a stepped world runs."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from ued.core import End, InputError
from ued.core.rules import Arrays, MappedRules, Outcome, PlayableRules, Rules, StochasticRules
from ued.core.world import RUNNING
from ued.io.resources import share_the_gpu

share_the_gpu()

_SEED, _STRIDE, _TIME = "/seed", "/stride", "/time"  # beside a level's arrays, and beside the leaves of its state


def playable(rules: Rules | StochasticRules) -> PlayableRules:
    return _Keyed(rules) if isinstance(rules, StochasticRules) else _Deterministic(rules)


class _Deterministic:
    is_random = False

    def __init__(self, rules: Rules) -> None:
        self._rules, self.spec = rules, rules.spec
        self.place = rules.place if isinstance(rules, MappedRules) else None

    def encode(self, level: Any, seed: int) -> Mapping[str, np.ndarray]:
        return self._rules.encode(level)

    def reset(self, level: Arrays) -> Arrays:
        return self._rules.reset(level)

    def restart(self, level: Arrays, state: Arrays) -> Arrays:
        return self._rules.reset(level)

    def step(self, level: Arrays, state: Arrays, action: Any) -> Outcome:
        return Outcome(*self._rules.step(level, state, action), won=None)

    def observe(self, level: Arrays, state: Arrays) -> Arrays:
        return self._rules.observe(level, state)

    def draw(self, level: Any, state: Arrays) -> np.ndarray | None:
        return self._rules.draw(level, state)


def _is_key(leaf: Any) -> bool:
    return bool(jnp.issubdtype(leaf.dtype, jax.dtypes.prng_key))


def _own(level: Arrays) -> Arrays:
    return {name: array for name, array in level.items() if name not in (_SEED, _STRIDE)}


def _key_at(seed: Array, time: Any) -> Array:
    return jax.random.fold_in(jax.random.wrap_key_data(seed, impl="threefry2x32"), time)


class _Keyed:
    """A state holds its game's seed and its time, from which every key follows. So a seed and actions replay a game."""

    is_random, place = True, None

    def __init__(self, rules: StochasticRules) -> None:
        self._rules, self.spec = rules, rules.spec
        self._outline: Any = None  # of a state, with the type of each leaf

    def encode(self, level: Any, seed: int) -> Mapping[str, np.ndarray]:
        own_seed = self._rules.seed_of(level)
        words = np.array(divmod(int(seed if own_seed is None else own_seed), 2**32), np.uint32)
        arrays = {name: np.asarray(array) for name, array in self._rules.encode(level).items()}
        return arrays | {_SEED: words, _STRIDE: np.array(own_seed is None, np.uint32)}

    def reset(self, level: Arrays) -> Arrays:
        return self._start(level, level[_SEED])

    def restart(self, level: Arrays, state: Arrays) -> Arrays:
        high, low = state[_SEED]
        following = low + level[_STRIDE]
        return self._start(level, jnp.stack([high + (following < low), following]))

    def step(self, level: Arrays, state: Arrays, action: Any) -> Outcome:
        time = state[_TIME] + 1
        after = self._rules.step(_key_at(state[_SEED], time), _own(level), self._unpack(level, state), action)
        stopped = jnp.where(after.won, End.SOLVED, End.DIED)
        end = jnp.where(after.terminated, stopped, jnp.where(after.truncated, End.TIMED_OUT, RUNNING))
        following = self._pack(level, after.state) | {_SEED: state[_SEED], _TIME: time}
        won_at_the_limit = jnp.logical_and(after.won, end == End.TIMED_OUT)
        return Outcome(following, jnp.asarray(after.reward, jnp.float32).reshape(()), end, won_at_the_limit)

    def observe(self, level: Arrays, state: Arrays) -> Arrays:
        seen = self._rules.observe(_own(level), self._unpack(level, state))
        shapes = {name: jnp.shape(array) for name, array in seen.items()}
        declared = {name: tuple(shape) for name, (shape, _) in self.spec.observation.items()}
        if shapes != declared:
            raise InputError(f"{type(self._rules).__name__}.observe gives {shapes}, and its spec has {declared}")
        return {name: jnp.asarray(seen[name], kind) for name, (_, kind) in self.spec.observation.items()}

    def draw(self, level: Any, state: Arrays) -> np.ndarray | None:
        picture = self._rules.draw(level, self._unpack(self.encode(level, 0), state))
        return None if picture is None else np.asarray(picture, np.uint8)

    def _start(self, level: Arrays, seed: Array) -> Arrays:
        state = self._rules.reset(_key_at(seed, 0), _own(level))
        return self._pack(level, state) | {_SEED: seed, _TIME: jnp.zeros((), jnp.int32)}

    def _pack(self, level: Arrays, state: Any) -> dict[str, Array]:
        pairs = zip(jax.tree.leaves(state), jax.tree.leaves(self._outline_for(level)), strict=True)
        leaves = [jax.random.key_data(leaf) if _is_key(kind) else jnp.asarray(leaf, kind.dtype) for leaf, kind in pairs]
        return {str(index): leaf for index, leaf in enumerate(leaves)}

    def _unpack(self, level: Arrays, state: Arrays) -> Any:
        kinds, structure = jax.tree.flatten(self._outline_for(level))
        leaves = [state[str(index)] for index in range(len(kinds))]
        pairs = zip(leaves, kinds, strict=True)
        return jax.tree.unflatten(
            structure, [jax.random.wrap_key_data(leaf) if _is_key(kind) else leaf for leaf, kind in pairs]
        )

    def _outline_for(self, level: Arrays) -> Any:
        """A leaf that starts as the whole number 0 may become a fraction, so it has the wider of its two types."""
        if self._outline is None:
            key, own = jax.random.key(0), _own(level)
            action = jnp.zeros(self.spec.action_shape, jnp.float32 if self.spec.continuous else jnp.int32)
            first = jax.eval_shape(self._rules.reset, key, own)
            second = jax.eval_shape(lambda *given: self._rules.step(*given).state, key, own, first, action)
            if (before := _shapes(first)) != (after := _shapes(second)):
                name = type(self._rules).__name__
                raise InputError(f"a state must keep its shapes, but {name}.reset gives {before} and step {after}")
            self._outline = jax.tree.map(_wider, first, second)
        return self._outline


def _shapes(state: Any) -> dict[str, tuple[int, ...]]:
    return {jax.tree_util.keystr(path): leaf.shape for path, leaf in jax.tree_util.tree_leaves_with_path(state)}


def _wider(first: Any, second: Any) -> Any:
    return first if _is_key(first) else jax.ShapeDtypeStruct(first.shape, jnp.result_type(first, second))


def first_picture(rules: PlayableRules, level: Any) -> np.ndarray | None:
    """Of a level's first state, if its rules draw one."""
    with jax.default_device(jax.devices("cpu")[0]):
        return rules.draw(level, jax.device_get(_reset(rules, rules.encode(level, 0))))


@partial(jax.jit, static_argnums=0)
def _reset(rules: PlayableRules, level: Arrays) -> Arrays:
    return rules.reset(level)
