"""Recurrent PPO (Schulman et al., 2017) in JAX. Each function is compiled once, and serves every student of a run."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax import Array

from ued.core import End
from ued.core.world import RUNNING
from ued.students.jax.model import Model, Weights
from ued.students.jax.rollout import Experience, Trace
from ued.students.settings import LEAST_DEVIATION, MUON_MOMENTUM, MUON_NARROWEST, MUON_STEP, PpoSettings


class Student(NamedTuple):
    weights: Weights
    moments: Any  # the optimiser's state


def advantages(trace: Trace, gamma: float, gae_lambda: float) -> Array:
    """[time, slot]. The tick after a time-out holds the value of the final state, which is bootstrapped from."""
    goes_on = (trace.ends == RUNNING) | (trace.ends == End.TIMED_OUT)
    errors = trace.rewards + gamma * trace.values[1:] * goes_on - trace.values[:-1]
    decay = gamma * gae_lambda * (trace.ends == RUNNING)

    def earlier(later: Array, now: tuple[Array, Array]) -> tuple[Array, Array]:
        advantage = now[0] + now[1] * later
        return advantage, advantage

    return jax.lax.scan(earlier, jnp.zeros_like(errors[0]), (errors, decay), reverse=True)[1]


def uphill(shapes: Mapping[str, tuple[int, ...]], settings: PpoSettings) -> optax.GradientTransformation:
    """The optimiser's step at a learning rate of 1, which is to be taken from the weights."""
    if settings.optimiser == "adam":
        return optax.scale_by_adam(eps=1e-5)
    hidden_layers = {
        name: optax.contrib.MuonDimensionNumbers() if len(shape) == 2 and min(shape) >= MUON_NARROWEST else None
        for name, shape in shapes.items()
    }
    muon = optax.contrib.muon(
        1.0, beta=MUON_MOMENTUM, consistent_rms=MUON_STEP, muon_weight_dimension_numbers=hidden_layers
    )
    return optax.chain(muon, optax.scale(-1))


class Ppo:
    def __init__(self, model: Model, settings: PpoSettings) -> None:
        self.model, self.settings = model, settings
        self._optimiser = optax.chain(
            optax.clip_by_global_norm(settings.max_gradient_norm), uphill(model.shapes, settings)
        )
        parts = settings.rollout // settings.sequence
        self.update, self._first_moments = jax.jit(self._update), jax.jit(self._optimiser.init)
        # Shapes are fixed, so the minibatches must be equal.
        self._sequences, wanted = parts * settings.slots, settings.rollout * settings.slots / settings.minibatch
        divisors = [count for count in range(1, self._sequences + 1) if self._sequences % count == 0]
        self._minibatches = min(divisors, key=lambda count: abs(count - wanted))

    def new_student(self, weights: Weights) -> Student:
        return Student(weights, self._first_moments(weights))

    def shuffle(self, rng: np.random.Generator) -> np.ndarray:
        """The sequences of each gradient step."""
        epochs = [rng.permutation(self._sequences) for _ in range(self.settings.epochs)]
        return np.array(epochs, np.int32).reshape(self.settings.epochs * self._minibatches, -1)

    def _update(
        self, student: Student, trace: Trace, experience: Experience, order: Array, learning_rate: Array
    ) -> tuple[Student, Array]:
        """Also returns the mean of each of `LOSSES`."""
        settings, raw = self.settings, advantages(trace, self.settings.gamma, self.settings.gae_lambda)
        least_deviation = LEAST_DEVIATION * self.model.spec.return_scale
        columns = {
            "observation": experience.observations,
            "first": experience.first,
            "learn": trace.acted,
            "action": experience.actions,
            "log_probability": experience.log_probabilities,
            "advantage": (raw - raw.mean(where=trace.acted)) / jnp.maximum(raw.std(where=trace.acted), least_deviation),
            "target": raw + trace.values[:-1],
        }

        def cut(array: Array) -> Array:
            parts = array.reshape(-1, settings.sequence, *array.shape[1:]).swapaxes(0, 1)
            return parts.reshape(settings.sequence, self._sequences, *array.shape[2:])

        data, memories = (
            jax.tree.map(cut, columns),
            experience.memories.reshape(self._sequences, self.model.memory_size),
        )

        def gradient_step(student: Student, chosen: Array) -> tuple[Student, Array]:
            batch = jax.tree.map(lambda column: column[:, chosen], data)
            gradients, losses = jax.grad(self._loss, has_aux=True)(student.weights, batch, memories[chosen])
            changes, moments = self._optimiser.update(gradients, student.moments, student.weights)
            weights = jax.tree.map(lambda weight, change: weight - learning_rate * change, student.weights, changes)
            return Student(weights, moments), losses

        student, losses = jax.lax.scan(gradient_step, student, order)
        return student, losses.mean(0)

    def _loss(self, weights: Weights, batch: dict[str, Any], memory: Array) -> tuple[Array, Array]:
        settings = self.settings
        policy, values, _ = self.model(weights, batch["observation"], memory, batch["first"])
        share = batch["learn"] / jnp.maximum(batch["learn"].sum(), 1)
        log_ratio = jnp.where(batch["learn"], policy.log_probability(batch["action"]) - batch["log_probability"], 0)
        ratio, advantage = jnp.exp(log_ratio), batch["advantage"]
        gain = jnp.minimum(ratio * advantage, ratio.clip(1 - settings.clip, 1 + settings.clip) * advantage)
        policy_loss, entropy = -(share * gain).sum(), (share * policy.entropy()).sum()
        value_loss = (share * jnp.square((values - batch["target"]) / self.model.spec.return_scale)).sum()
        losses = jnp.stack([policy_loss, value_loss, entropy, (share * (ratio - 1 - log_ratio)).sum()])
        return policy_loss + settings.value_weight * value_loss - settings.entropy * entropy, losses
