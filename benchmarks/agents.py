"""How a benchmark calls an agent, and the simplest one."""

from typing import Protocol

import numpy as np

from ued.core.world import Observation


class Policy(Protocol):
    def begin(self, slot: int, rng: np.random.Generator) -> None:
        """A new game starts in this slot. `rng` is that game's own."""

    def act(self, observation: Observation, slots: np.ndarray) -> np.ndarray:
        """One action for each of `slots`."""


class RandomPolicy:
    """Uniform over the actions that the mask allows."""

    def __init__(self, actions: int) -> None:
        self._actions = actions
        self._rngs: dict[int, np.random.Generator] = {}

    def begin(self, slot: int, rng: np.random.Generator) -> None:
        self._rngs[slot] = rng

    def act(self, observation: Observation, slots: np.ndarray) -> np.ndarray:
        allowed = observation["mask"][slots] if "mask" in observation else np.ones((len(slots), self._actions))
        counts = allowed.cumsum(-1)
        uniforms = np.array([self._rngs[slot].random() for slot in slots.tolist()])
        return (counts > uniforms[:, None] * counts[:, -1:]).argmax(-1)
