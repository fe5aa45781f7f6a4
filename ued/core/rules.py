"""The interface of a world that is compiled together with its student."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, Protocol, runtime_checkable

import numpy as np

from ued.core.world import Spec

Arrays = Mapping[str, Any]  # of NumPy on the host, and of JAX inside a compiled function


class Rules(Protocol):
    """One episode as pure JAX functions of a level's arrays. Nothing in them is random."""

    spec: Spec

    def encode(self, level: Any) -> Mapping[str, np.ndarray]:
        """Arrays of the same shapes for every level, so that a new one never recompiles anything."""

    def reset(self, level: Arrays) -> Arrays: ...

    def step(self, level: Arrays, state: Arrays, action: Any) -> tuple[Arrays, Any, Any]:
        """The next state, the reward, and RUNNING or an `End`."""

    def observe(self, level: Arrays, state: Arrays) -> Arrays: ...

    def draw(self, level: Any, state: Arrays) -> np.ndarray:
        """A picture [row, column, RGB] for people, made on the host."""


@runtime_checkable
class MappedRules(Protocol):
    def place(self, state: Arrays) -> tuple[Any, Any, Any]:
        """The player's column, row and depth. It is given the states of all slots, in JAX or in NumPy."""


class Transition(NamedTuple):
    """Why an episode stops and whether it is won are apart: a pole that is upright at the limit has been balanced."""

    state: Any
    reward: Any
    terminated: Any = False  # nothing more can be earned
    truncated: Any = False  # it is cut short, so its last state is valued
    won: Any = False  # read only when it stops


class StochasticRules(ABC):
    """One episode as pure JAX functions of a key and a level's arrays. A state is any pytree of arrays."""

    spec: Spec

    @abstractmethod
    def encode(self, level: Any) -> Mapping[str, Any]:
        """Arrays of the same shapes for every level, so that a new one never recompiles anything."""

    @abstractmethod
    def reset(self, key: Any, level: Arrays) -> Any: ...

    @abstractmethod
    def step(self, key: Any, level: Arrays, state: Any, action: Any) -> Transition: ...

    @abstractmethod
    def observe(self, level: Arrays, state: Any) -> Arrays:
        """What `spec` lists. An observation that is noisy is drawn in `step`, and kept in the state."""

    def draw(self, level: Any, state: Any) -> np.ndarray | None:
        """A picture [row, column, RGB] for people, made on the host. Without one, replays sketch the observation."""
        return None

    def seed_of(self, level: Any) -> int | None:
        """A level that has a seed of its own is given the same keys in every episode."""
        return None


class Outcome(NamedTuple):
    state: Arrays
    reward: Any
    end: Any  # RUNNING or an `End`
    won: Any  # although it timed out. None where that cannot be.


class PlayableRules(Protocol):
    """Either kind of rules, as the loops run them. A state is a flat table, which a checkpoint can hold."""

    @property
    def spec(self) -> Spec: ...

    @property
    def is_random(self) -> bool: ...

    @property
    def place(self) -> Callable[[Arrays], tuple[Any, Any, Any]] | None: ...

    def encode(self, level: Any, seed: int) -> Mapping[str, np.ndarray]: ...

    def reset(self, level: Arrays) -> Arrays: ...

    def restart(self, level: Arrays, state: Arrays) -> Arrays:
        """The level's next episode, whose seed is one more."""

    def step(self, level: Arrays, state: Arrays, action: Any) -> Outcome: ...

    def observe(self, level: Arrays, state: Arrays) -> Arrays: ...

    def draw(self, level: Any, state: Arrays) -> np.ndarray | None: ...
