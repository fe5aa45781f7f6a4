"""The interface of a world that is compiled together with its student."""

from collections.abc import Mapping
from typing import Any, Protocol, runtime_checkable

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
