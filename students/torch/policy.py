"""Torch networks as a policy. A step is one upload, one graph and one download, sampling included."""

import copy
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor

from ued.core.chunks import Weights
from ued.core.packed import PackedObservations
from ued.core.policies import Appraisal, Decision, Situation
from ued.core.world import Observation
from ued.students.torch.devices import PackedArrays, bytes_for, threads, unpacked, upload
from ued.students.torch.graphs import Captured
from ued.students.torch.masked import MaskedNetwork

_FIRST, _STUDENTS, _UNIFORMS = "/first", "/students", "/uniforms"  # packed beside the observation


class _Students:
    """A network for each, which the policies of several groups can share."""

    def __init__(self, make_network: Callable[[], MaskedNetwork], device: torch.device) -> None:
        self._make_network = lambda: make_network().to(device)
        self.networks = [self._make_network()]
        self._loaded: Sequence[Weights] = ()

    def load(self, weights: Sequence[Weights]) -> None:
        self.networks += [self._make_network() for _ in range(len(self.networks), len(weights))]
        if weights is not self._loaded:
            for network, own in zip(self.networks, weights, strict=False):
                network.load_weights(own)
        self._loaded = weights


class TorchPolicy:
    """Each episode's own stream does the sampling, so torch's random state plays no part. It serves one batch size."""

    def __init__(self, make_network: Callable[[], MaskedNetwork], device: torch.device, capture: bool = False) -> None:
        self._device, self._capture = device, capture
        self._students = _Students(make_network, device)
        self._networks = self._students.networks
        self.memory_size = self._networks[0].network.memory_size
        self.value_heads = self._networks[0].value_heads
        self._action_shape = self._networks[0].action_shape
        self._begin_batch()

    def _begin_batch(self) -> None:
        self._inputs: PackedArrays | None = None
        self._packed: tuple[Tensor, Mapping[str, Any]] | None = None  # the bytes on the device, and their fields
        self._memory, self._log_policy = torch.zeros(0), torch.zeros(0)
        self._step = Captured(self._act, self._device, self._capture)
        self._captured_students = 1

    def for_another_group(self) -> Self:
        """It shares these networks, so their weights cross to the device once."""
        other = copy.copy(self)
        other._begin_batch()
        return other

    def load(self, weights: Sequence[Weights], memories: np.ndarray) -> None:
        self._students.load(weights)
        if self._captured_students < len(self._networks):
            self._step = Captured(self._act, self._device, self._capture)
            self._captured_students = len(self._networks)
        if self._memory.shape != memories.shape:
            self._memory = torch.zeros(memories.shape, device=self._device)
        self._memory.copy_(upload(memories.copy(), self._device))

    def memories(self) -> np.ndarray:
        return self._memory.cpu().numpy().copy()

    def decide(self, situation: Situation) -> Decision:
        uniforms = np.zeros((len(situation.first), *self._action_shape))
        for slot, rng in situation.rngs.items():
            uniforms[slot] = rng.random(*self._action_shape)
        return self.infer(situation.observation, situation.first, situation.students, uniforms)

    def appraise(self, situation: Situation) -> Appraisal:
        decision = self.decide(situation)
        likeliest, probabilities = self._networks[0].likeliest(self._log_policy)
        return Appraisal(decision.actions, likeliest, np.asarray(decision.values)[:, 0], probabilities)

    def infer(
        self, observation: Observation, first: np.ndarray, students: np.ndarray, uniforms: np.ndarray
    ) -> Decision:
        """`decide`, with each slot's uniform number already drawn."""
        given = {_FIRST: first[None], _STUDENTS: students[:, None], _UNIFORMS: uniforms}
        if isinstance(observation, PackedObservations):
            source = bytes_for(self._device, observation)[None]
            self._packed = self._packed or (torch.empty_like(source, device=self._device), observation.fields)
            self._packed[0].copy_(source, non_blocking=True)
        else:
            given |= {key: observation[key][None] for key in self._networks[0].keys(observation)}
        self._inputs = self._inputs or PackedArrays(given, self._device)
        for name, array in given.items():
            self._inputs.arrays[name][:] = array
        self._inputs.upload()
        with threads(1):  # the games need the other cores
            outputs = self._step().cpu().numpy().copy()
        (size,) = self._action_shape or (1,)
        actions = outputs[:, :size].astype(np.float64) if self._action_shape else outputs[:, 0].astype(np.int64)
        return Decision(actions, outputs[:, size], outputs[:, size + 2 :], outputs[:, size + 1])

    @torch.inference_mode()
    def _act(self) -> Tensor:
        """Each student is given every slot, since another size of batch may round differently."""
        assert self._inputs
        seen = self._inputs.tensors | (unpacked(*self._packed) if self._packed else {})
        first, students, uniforms = seen.pop(_FIRST), seen.pop(_STUDENTS), seen.pop(_UNIFORMS)
        log_policy, values, memory = self._networks[0](seen, self._memory, first)
        for student, network in enumerate(self._networks[1:], start=1):
            pairs = zip(network(seen, self._memory, first), (log_policy, values, memory), strict=True)
            log_policy, values, memory = (torch.where(students == student, own, others) for own, others in pairs)
        self._memory.copy_(memory)
        self._log_policy = log_policy[0]
        return torch.cat([self._networks[0].sample(log_policy[0], uniforms), values[0]], -1)

    @torch.inference_mode()
    def attention(self, observation: Observation, slot: int) -> tuple[np.ndarray, np.ndarray, int]:
        """What the network's own `attention` gives for this slot."""
        keys = self._networks[0].keys(observation)
        inputs = {key: upload(observation[key][None, slot : slot + 1].copy(), self._device) for key in keys}
        weights, cells, columns = self._networks[0].network.attention(inputs)
        return np.asarray(weights), np.asarray(cells), columns
