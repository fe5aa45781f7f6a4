"""A trained network with frozen weights, as a benchmark plays it."""

from typing import Any

import numpy as np
import torch

from ued.core.world import Observation
from ued.students.networks import Decision
from ued.students.torch.actor import Actor, Brain
from ued.students.torch.devices import threads


class NetworkPolicy:
    """Samples its actions, from a stream of its own for each game. It runs on the CPU, where games repeat exactly."""

    def __init__(self, network: Any, slots: int) -> None:
        # Always the same batch size, since another one may round differently and so change a game.
        self._actor = Actor(Brain(network).eval(), slots, torch.device("cpu"))
        self._first = np.zeros(slots, bool)
        self._rngs: dict[int, np.random.Generator] = {}

    def begin(self, slot: int, rng: np.random.Generator) -> None:
        self._first[slot], self._rngs[slot] = True, rng

    def act(self, observation: Observation, slots: np.ndarray) -> np.ndarray:
        return self.decide(observation, slots).actions

    def decide(self, observation: Observation, slots: np.ndarray) -> Decision:
        inputs = {}
        for key in self._actor.brain.keys(observation):
            inputs[key] = np.zeros((len(self._first), *observation[key].shape[1:]), observation[key].dtype)
            inputs[key][slots] = observation[key][slots]
        uniforms = np.zeros(len(self._first))
        uniforms[slots] = [self._rngs[slot].random() for slot in slots.tolist()]
        with threads(1):
            decision, _ = self._actor.act(self._actor.inputs(inputs), self._first, uniforms)
        self._first[slots] = False
        return Decision(*(column[slots] for column in decision))

    @torch.inference_mode()
    def attention(self, observation: Observation, slot: int) -> tuple[np.ndarray, np.ndarray, int]:
        """What the network's own `attention` gives for this slot."""
        inputs = self._actor.inputs({key: array[slot : slot + 1].copy() for key, array in observation.items()})
        weights, cells, columns = self._actor.brain.network.attention(inputs)
        return np.asarray(weights), np.asarray(cells), columns
