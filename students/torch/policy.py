"""Torch networks as a policy, for the worlds and the networks that no actor plays."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor

from ued.core.chunks import Weights
from ued.core.policies import Decision, Situation
from ued.core.world import Observation
from ued.students.torch.devices import threads, upload
from ued.students.torch.masked import MaskedNetwork


class TorchPolicy:
    """Each episode's own stream does the sampling, so torch's random state plays no part."""

    def __init__(self, make_network: Callable[[], MaskedNetwork], device: torch.device) -> None:
        self._make_network, self._device = make_network, device
        self._networks = [make_network().to(device)]  # one for each student
        self.memory_size = self._networks[0].network.memory_size
        self.value_heads = self._networks[0].value_heads
        self._loaded: Sequence[Weights] = ()

    def load(self, weights: Sequence[Weights], memories: np.ndarray) -> None:
        while len(self._networks) < len(weights):
            self._networks.append(self._make_network().to(self._device))
        if weights is not self._loaded:
            for network, own in zip(self._networks, weights, strict=False):
                network.load_weights(own)
        self._loaded = weights
        self._memory = upload(memories.copy(), self._device)

    def memories(self) -> np.ndarray:
        return self._memory.cpu().numpy()

    def decide(self, situation: Situation) -> Decision:
        log_policy, values = self._look(situation)
        uniforms = np.zeros(len(values))
        uniforms[list(situation.rngs)] = [rng.random() for rng in situation.rngs.values()]
        policy = np.exp(log_policy)
        cumulative = policy.cumsum(-1, dtype=np.float64)
        actions = (cumulative > uniforms[:, None] * cumulative[:, -1:]).argmax(-1)
        entropies = -(policy * log_policy).sum(-1) / np.log(max(policy.shape[-1], 2))
        return Decision(actions, log_policy[np.arange(len(actions)), actions], values, entropies)

    @torch.inference_mode()
    def _look(self, situation: Situation) -> tuple[np.ndarray, np.ndarray]:
        """Log probabilities [slot, action] and values [slot, head].

        Each student is given every slot, since another size of batch may round differently.
        """
        inputs, first = self._inputs(situation.observation), upload(situation.first[None], self._device)
        students = np.unique(np.minimum(situation.students, len(self._networks) - 1)).tolist()
        with threads(1):  # the workers need the other cores
            outputs, memory = self._run(students[0], inputs, first)
            for student in students[1:]:
                theirs = upload(situation.students[:, None] == student, self._device)
                their_outputs, their_memory = self._run(student, inputs, first)
                outputs, memory = torch.where(theirs, their_outputs, outputs), torch.where(theirs, their_memory, memory)
        self._memory = memory
        on_host = outputs.cpu().numpy()  # one wait for the device
        return on_host[:, : -self.value_heads], on_host[:, -self.value_heads :]

    def _run(self, student: int, inputs: dict[str, Tensor], first: Tensor) -> tuple[Tensor, Tensor]:
        log_policy, values, memory = self._networks[student](inputs, self._memory, first)
        return torch.cat([log_policy[0], values[0]], -1), memory

    def _inputs(self, observation: Observation) -> dict[str, Tensor]:
        return {key: upload(observation[key][None], self._device) for key in self._networks[0].keys(observation)}

    @torch.inference_mode()
    def attention(self, observation: Observation, slot: int) -> tuple[np.ndarray, np.ndarray, int]:
        """What the network's own `attention` gives for this slot."""
        inputs = self._inputs({key: array[slot : slot + 1].copy() for key, array in observation.items()})
        weights, cells, columns = self._networks[0].network.attention(inputs)
        return np.asarray(weights), np.asarray(cells), columns
