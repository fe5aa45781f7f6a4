"""All of a run's torch students, each learning from its own tasks' steps."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from ued.core.chunks import Chunk, Weights
from ued.core.plans import Plan
from ued.students.torch import insight
from ued.students.torch.devices import weights_of
from ued.students.torch.ppo import Ppo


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
        return insight.first_values(self.students[0].network, observation, self.students[0].device)

    def features(self, chunk: Chunk) -> np.ndarray:
        return insight.features(self.students[0].network, chunk, self.students[0].device)

    def weights(self) -> dict[str, np.ndarray]:
        return weights_of(self.students[0].network)

    def state_dict(self) -> dict[str, Any]:
        return {"students": [student.state_dict() for student in self.students]}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._enrol(len(state["students"]))
        for student, saved in zip(self.students, state["students"], strict=True):
            student.load_state_dict(saved)
