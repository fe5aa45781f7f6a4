"""A trained JAX network with frozen weights, as a benchmark plays it."""

from functools import partial
from typing import Any

import jax
import numpy as np

from ued.core.world import Observation
from ued.students.jax.model import Model, Weights
from ued.students.networks import Decision


class JaxPolicy:
    """Samples its actions, from a stream of its own for each game. It runs on the CPU, where games repeat exactly."""

    def __init__(self, model: Model, weights: Weights, slots: int) -> None:
        # Always the same batch size, since another one may round differently and so change a game.
        self._model, self._weights = model, jax.device_put(weights, jax.devices("cpu")[0])
        self._memory: Any = np.zeros((slots, model.memory_size), np.float32)
        self._first = np.zeros(slots, bool)
        self._rngs: dict[int, np.random.Generator] = {}
        self._decide = jax.jit(partial(_decide, model))

    def begin(self, slot: int, rng: np.random.Generator) -> None:
        self._first[slot], self._rngs[slot] = True, rng

    def act(self, observation: Observation, slots: np.ndarray) -> np.ndarray:
        return self.decide(observation, slots).actions

    def decide(self, observation: Observation, slots: np.ndarray) -> Decision:
        model, inputs = self._model, {}
        for key in model.keys:
            inputs[key] = np.zeros((1, len(self._first), *observation[key].shape[1:]), observation[key].dtype)
            inputs[key][0, slots] = observation[key][slots]
        noise = np.zeros((1, len(self._first), model.spec.actions), np.float32)
        noise[0, slots] = [
            model.distribution.host_noise(self._rngs[slot], model.spec.actions) for slot in slots.tolist()
        ]
        decision, self._memory = self._decide(self._weights, inputs, self._memory, self._first[None].copy(), noise)
        self._first[slots] = False
        return Decision(*(column[0, slots] for column in jax.device_get(decision)))

    def attention(self, observation: Observation, slot: int) -> tuple[np.ndarray, np.ndarray, int]:
        """What the network's own `attention` gives for this slot."""
        inputs = {key: observation[key][None, None, slot] for key in self._model.keys}
        attend = jax.jit(lambda weights, inputs: self._model.network(weights).attention(inputs))
        return jax.device_get(attend(self._weights, inputs))


def _decide(model: Model, weights: Weights, observation: Any, memory: Any, first: Any, noise: Any) -> Any:
    policy, values, memory = model(weights, observation, memory, first)
    actions = policy.sample(noise)
    return (actions, policy.log_probability(actions), values, policy.indecision()), memory
