"""How a benchmark calls an agent, and the simplest agent."""

from collections.abc import Callable
from typing import Any, Protocol

import numpy as np

from ued.core import InputError
from ued.core.world import Observation, Spec


class Policy(Protocol):
    def begin(self, slot: int, rng: np.random.Generator) -> None:
        """A new game starts in this slot. `rng` is that game's own."""

    def act(self, observation: Observation, slots: np.ndarray) -> np.ndarray:
        """One action for each of `slots`."""


MakePolicy = Callable[[Spec, int], Policy]  # for this many slots


class OnePerGame:
    """Runs an agent that knows one game at a time: a fresh object for each, asked to `act(observation)`."""

    def __init__(
        self, build: Callable[[np.random.Generator], Any], spec: Spec, explain: Callable[[Exception], str]
    ) -> None:
        self._build, self._spec, self._explain = build, spec, explain
        self._agents: dict[int, Any] = {}

    def begin(self, slot: int, rng: np.random.Generator) -> None:
        self._agents[slot] = self._call(self._build, rng)

    def act(self, observation: Observation, slots: np.ndarray) -> np.ndarray:
        actions = []
        for slot in slots.tolist():
            # Copies, since the agent may keep them or write to them.
            action = self._call(self._agents[slot].act, {key: array[slot].copy() for key, array in observation.items()})
            actions.append(self._checked(action))
        return np.array(actions)

    def _checked(self, action: Any) -> Any:
        count = self._spec.actions
        if self._spec.continuous:
            numbers = self._call(lambda given: np.asarray(given, float), action)
            if numbers.shape != (count,) or not np.isfinite(numbers).all():
                raise InputError(f"act must return {count} numbers from -1 to 1, not {action!r}")
        elif not isinstance(action, int | np.integer) or not 0 <= action < count:
            raise InputError(f"act must return a whole number from 0 to {count - 1}, not {action!r}")
        return action

    def _call(self, function: Callable[[Any], Any], argument: Any) -> Any:
        try:
            return function(argument)
        except Exception as error:
            raise InputError(self._explain(error)) from error


class RandomPolicy:
    """Uniform over the actions that the mask allows."""

    def __init__(self, spec: Spec) -> None:
        self._actions, self._continuous = spec.actions, spec.continuous
        self._rngs: dict[int, np.random.Generator] = {}

    def begin(self, slot: int, rng: np.random.Generator) -> None:
        self._rngs[slot] = rng

    def act(self, observation: Observation, slots: np.ndarray) -> np.ndarray:
        if self._continuous:
            return np.array([self._rngs[slot].uniform(-1, 1, self._actions) for slot in slots.tolist()])
        allowed = observation["mask"][slots] if "mask" in observation else np.ones((len(slots), self._actions))
        counts = allowed.cumsum(-1)
        uniforms = np.array([self._rngs[slot].random() for slot in slots.tolist()])
        return (counts > uniforms[:, None] * counts[:, -1:]).argmax(-1)
