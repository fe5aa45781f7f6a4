"""All of a run's torch students, each learning from its own tasks' steps."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ued.core.chunks import Chunk, Weights
from ued.core.plans import Plan
from ued.students.networks import owner_of_value_head
from ued.students.torch.devices import threads, upload, weights_of
from ued.students.torch.ppo import Ppo


def _on(device: torch.device, network: Any, observation: Mapping[str, np.ndarray]) -> dict[str, Tensor]:
    return {key: upload(observation[key], device) for key in network.keys}


@torch.no_grad()
def first_values(network: Any, observation: Mapping[str, np.ndarray], device: torch.device) -> np.ndarray:
    """`observation` is [1, slot, ...], and each slot's episode begins."""
    slots = len(next(iter(observation.values()))[0])
    memory = torch.zeros(slots, network.memory_size, device=device)
    with threads(1):
        _, values, _ = network(_on(device, network, observation), memory, torch.ones(1, slots, device=device).bool())
    return np.asarray(values[0].cpu())


@torch.no_grad()
def features(network: Any, chunk: Chunk, device: torch.device) -> np.ndarray:
    """[time, slot, size]: what its value head reads."""
    head, read = owner_of_value_head(network).value, list[Tensor]()
    memory, first = upload(chunk.memories[0], device), upload(chunk.first, device)
    with head.register_forward_pre_hook(lambda _, inputs: read.append(inputs[0])), threads(1):
        network(_on(device, network, chunk.observations), memory, first)
    return np.asarray(read[0].reshape(*first.shape, -1)[:-1].float().cpu())


class TorchLearner:
    def __init__(self, make_student: Callable[[int], Ppo]) -> None:
        self._make_student = make_student
        self.students = [make_student(0)]
        self.keys = list(self.students[0].network.keys)

    def acting_weights(self, students: int) -> list[Weights]:
        self._enrol(students)
        return [student.masked.copy_weights() for student in self.students[:students]]

    def _enrol(self, students: int) -> None:
        self.students += [self._make_student(index) for index in range(len(self.students), students)]

    def update(self, plan: Plan, chunk: Chunk, progress: float) -> dict[str, float]:
        losses = [
            student.update(chunk, chunk.steps_to_learn(plan, index), progress)
            for index, student in enumerate(self.students)
        ]
        return losses[0]

    def values(self, observation: Mapping[str, np.ndarray]) -> np.ndarray:
        return first_values(self.students[0].network, observation, self.students[0].device)

    def features(self, chunk: Chunk) -> np.ndarray:
        return features(self.students[0].network, chunk, self.students[0].device)

    def weights(self) -> dict[str, np.ndarray]:
        return weights_of(self.students[0].network)

    def state_dict(self) -> dict[str, Any]:
        return {"students": [student.state_dict() for student in self.students]}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._enrol(len(state["students"]))
        for student, saved in zip(self.students, state["students"], strict=True):
            student.load_state_dict(saved)
