"""Compiled rules as a `World`, stepped from the host: for benchmarks, the torch student and other people's learners."""

from collections.abc import Mapping, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from ued.core.rules import Arrays, Rules, StochasticRules
from ued.core.world import Observation, Step, is_idle
from ued.worlds.compiled import playable

_COLOURS = np.array(
    [(86, 180, 233), (255, 255, 255), (120, 120, 120), (230, 159, 0), (0, 158, 115), (213, 94, 0), (204, 121, 167)],
    np.uint8,
)
_MOST_BARS, _BAR_HEIGHT, _BAR_WIDTH = 64, 48, 12


def _where(wanted: Any, new: Arrays, old: Arrays) -> Arrays:
    return {name: jax.vmap(jnp.where)(wanted, new[name], array).astype(array.dtype) for name, array in old.items()}


class SteppedWorld:
    """It runs on the CPU, where games repeat exactly."""

    def __init__(self, rules: Rules | StochasticRules, slots: int) -> None:
        self.rules, self.slots, self.spec = playable(rules), slots, rules.spec
        self.observation = {
            key: np.zeros((slots, *shape), kind) for key, (shape, kind) in self.spec.observation.items()
        }
        self._levels: list[Any] = [None] * slots
        self._arrays: dict[str, np.ndarray] = {}
        self._states: Any = None
        self._playing = np.zeros(slots, bool)
        self._advance = jax.jit(self._advance_all)

    def prepare(self, levels: Sequence[Any]) -> None:
        pass

    def step(self, actions: np.ndarray, starts: Mapping[int, tuple[Any, int]]) -> Step:
        starting = np.zeros(self.slots, bool)
        for slot, (level, seed) in starts.items():
            for name, array in self.rules.encode(level, seed).items():
                if name not in self._arrays:
                    self._arrays[name] = np.repeat(array[None], self.slots, axis=0)
                self._arrays[name][slot] = array
            self._levels[slot], starting[slot] = level, True
        acting = self._playing & ~is_idle(actions) & ~starting
        if not (starts or acting.any()):
            return Step(np.zeros(self.slots, np.float32), np.zeros(self.slots, np.int32))
        taken = np.nan_to_num(actions).astype(np.float32 if self.spec.continuous else np.int32)
        with jax.default_device(jax.devices("cpu")[0]):
            if self._states is None:
                outline = jax.eval_shape(jax.vmap(self.rules.reset), self._arrays)
                self._states = {name: jnp.asarray(np.zeros(each.shape, each.dtype)) for name, each in outline.items()}
            self._states, *outcome = self._advance(self._arrays, self._states, taken, acting, starting)
        observation, rewards, ends, won = jax.device_get(outcome)
        for key, array in observation.items():
            self.observation[key][:] = array
        self._playing = starting | (self._playing & (ends == 0))
        return Step(rewards, ends, won=frozenset(() if won is None else np.flatnonzero(won & acting).tolist()))

    def places(self) -> np.ndarray | None:
        if not self.rules.place:
            return None
        if self._states is None:
            return np.zeros((self.slots, 3), np.int16)
        return np.stack(self.rules.place(jax.device_get(self._states)), -1)

    def draw(self, slot: int) -> np.ndarray:
        state = {key: np.asarray(part)[slot] for key, part in self._states.items()}
        picture = self.rules.draw(self._levels[slot], state)
        return sketch({key: array[slot] for key, array in self.observation.items()}) if picture is None else picture

    def close(self) -> None:
        pass

    def _advance_all(self, levels: Arrays, states: Arrays, actions: Any, acting: Any, starting: Any) -> tuple[Any, ...]:
        moved, rewards, ends, won = jax.vmap(self.rules.step)(levels, states, actions)
        states = _where(acting, moved, states)
        states = jax.lax.cond(
            starting.any(), lambda: _where(starting, jax.vmap(self.rules.reset)(levels), states), lambda: states
        )
        return states, jax.vmap(self.rules.observe)(levels, states), jnp.where(acting, rewards, 0), ends * acting, won


def sketch(observation: Observation) -> np.ndarray:
    """For a world that draws nothing: its first grid, with a colour for each channel, or else a bar for each number."""
    shown = [array for name, array in observation.items() if name != "mask"]
    grid = next((array for array in shown if array.ndim == 3), None)
    if grid is None:
        return _bars(np.concatenate([array.ravel() for array in shown])[:_MOST_BARS].astype(float))
    if grid.dtype == np.uint8 and grid.shape[-1] in (1, 3):
        return np.broadcast_to(grid, (*grid.shape[:2], 3)).copy()
    return np.asarray(_COLOURS[grid.argmax(-1) % len(_COLOURS)] * grid.any(-1, keepdims=True))


def _bars(numbers: np.ndarray) -> np.ndarray:
    heights = np.linspace(1, -1, 2 * _BAR_HEIGHT + 1)[:, None]
    tops = numbers / (1 + abs(numbers))
    is_filled = (np.minimum(tops, 0) <= heights) & (heights <= np.maximum(tops, 0))
    colours = _COLOURS[np.arange(len(numbers)) % len(_COLOURS)]
    return np.asarray(is_filled[..., None] * colours).repeat(_BAR_WIDTH, 1)
