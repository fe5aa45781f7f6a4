"""All of a run's JAX students. A chunk belongs to one of them, and is learned from whole or not at all."""

from collections.abc import Callable, Mapping
from typing import Any

import jax
import numpy as np

from ued.core.chunks import Chunk
from ued.core.plans import Plan
from ued.students.jax.model import Weights, placed
from ued.students.jax.ppo import Ppo, Student
from ued.students.jax.rollout import Experience, Trace
from ued.students.settings import checked_losses


class JaxLearner:
    def __init__(self, ppo: Ppo, make_student: Callable[[int], Student], rng: np.random.Generator, device: Any) -> None:
        self.ppo, self.keys = ppo, ppo.model.keys
        self._make_student, self._rng, self._device = make_student, rng, device
        self.students = [placed(make_student(0), device)]
        self._values, self._features = jax.jit(lambda *inputs: ppo.model(*inputs)[1]), jax.jit(ppo.model.features)

    def acting_weights(self, students: int) -> list[Weights]:
        for index in range(len(self.students), students):
            self.students.append(placed(self._make_student(index), self._device))
        return [student.weights for student in self.students[:students]]

    def update(self, plan: Plan, chunk: Chunk, progress: float) -> dict[str, float]:
        task = next(plays[0].task for plays in plan.plays if plays)
        if not task.learn:
            return {}
        trace = Trace(chunk.acted, chunk.rewards, chunk.ends, chunk.values[..., 0], chunk.entropies)
        experience = Experience(chunk.observations, chunk.first, chunk.actions, chunk.log_probabilities, chunk.memories)
        order, rate = self.ppo.shuffle(self._rng), np.float32(self.ppo.settings.rate_at(progress))
        with jax.default_device(self._device):  # by which a network chooses its kernels
            self.students[task.student], losses = self.ppo.update(
                self.students[task.student], trace, experience, order, rate
            )
        named = checked_losses(jax.device_get(losses).tolist())
        return named if task.student == 0 else {}

    def values(self, observation: Mapping[str, np.ndarray]) -> np.ndarray:
        slots = len(next(iter(observation.values()))[0])
        memory, first = np.zeros((slots, self.ppo.model.memory_size), np.float32), np.ones((1, slots), bool)
        return np.asarray(self._values(self.students[0].weights, observation, memory, first))[0]

    def features(self, chunk: Chunk) -> np.ndarray:
        return np.asarray(self._features(self.students[0].weights, chunk.observations, chunk.memories[0], chunk.first))

    def weights(self) -> dict[str, np.ndarray]:
        return jax.device_get(self.students[0].weights)

    def state_dict(self) -> dict[str, Any]:
        students = [jax.device_get(jax.tree.leaves(student)) for student in self.students]
        return {"students": students, "rng": self._rng.bit_generator.state}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        structure = jax.tree.structure(self.students[0])
        self.students = [placed(jax.tree.unflatten(structure, leaves), self._device) for leaves in state["students"]]
        self._rng.bit_generator.state = state["rng"]
