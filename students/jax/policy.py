"""A trained JAX network with frozen weights, as a benchmark plays it."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import jax
import numpy as np

from ued.core.policies import Appraisal, Decision, Situation
from ued.core.world import Observation
from ued.students.jax.model import Model, Weights


class JaxPolicy:
    """Samples its actions, from a stream of its own for each game. It runs on the CPU, where games repeat exactly."""

    value_heads = 1

    def __init__(self, model: Model) -> None:
        self._model, self.memory_size = model, model.memory_size
        self._decide = jax.jit(partial(_decide, model))

    def load(self, weights: Sequence[Any], memories: np.ndarray) -> None:
        self._model.check_fit(weights[0])
        self._weights = jax.device_put(weights[0], jax.devices("cpu")[0])
        self._memory: Any = jax.device_put(memories.copy(), jax.devices("cpu")[0])

    def memories(self) -> np.ndarray:
        return np.asarray(self._memory)

    def decide(self, situation: Situation) -> Decision:
        return self._step(situation)[0]

    def appraise(self, situation: Situation) -> Appraisal:
        decision, likeliest, probabilities = self._step(situation)
        return Appraisal(decision.actions, likeliest, np.asarray(decision.values)[:, 0], probabilities)

    def _step(self, situation: Situation) -> tuple[Decision, np.ndarray, np.ndarray | None]:
        model, first = self._model, situation.first[None].copy()
        inputs = {key: situation.observation[key][None].copy() for key in model.keys}
        noise = np.zeros((*first.shape, *model.spec.choice_shape), np.float32)
        for slot, rng in situation.rngs.items():
            noise[0, slot] = model.distribution.host_noise(rng, model.spec.choice_shape)
        outputs, self._memory = self._decide(self._weights, inputs, self._memory, first, noise)
        decision, likeliest, probabilities = jax.tree.map(lambda column: column[0], jax.device_get(outputs))
        return Decision(*decision), likeliest, probabilities

    def attention(self, observation: Observation, slot: int) -> tuple[np.ndarray, np.ndarray, int]:
        """What the network's own `attention` gives for this slot."""
        inputs = {key: observation[key][None, None, slot] for key in self._model.keys}
        attend = jax.jit(lambda weights, inputs: self._model.network(weights).attention(inputs))
        return jax.device_get(attend(self._weights, inputs))


def _decide(model: Model, weights: Weights, observation: Any, memory: Any, first: Any, noise: Any) -> Any:
    policy, values, memory = model(weights, observation, memory, first)
    actions = policy.sample(noise)
    decision = actions, policy.log_probability(actions), values[..., None], policy.indecision()
    return (decision, policy.sample(0 * noise), policy.probabilities()), memory
