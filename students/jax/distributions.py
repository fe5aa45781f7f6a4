"""A policy's distribution from a network's outputs. The caller brings the noise, so a game can have its own."""

import math

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from ued.core.world import Spec


class Categorical:
    def __init__(self, outputs: Array) -> None:
        self._log_policy = jax.nn.log_softmax(outputs)

    @staticmethod
    def noise(key: Array, shape: tuple[int, ...]) -> Array:
        return jax.random.gumbel(key, shape)

    @staticmethod
    def host_noise(rng: np.random.Generator, size: tuple[int, ...]) -> np.ndarray:
        return rng.gumbel(size=size)

    def sample(self, noise: Array) -> Array:
        return (self._log_policy + noise).argmax(-1)

    def log_probability(self, actions: Array) -> Array:
        return (self._log_policy * (actions[..., None] == jnp.arange(self._log_policy.shape[-1]))).sum(-1)

    def probabilities(self) -> Array:
        return jnp.exp(self._log_policy)

    def entropy(self) -> Array:
        return -(jnp.exp(self._log_policy) * self._log_policy).sum(-1)

    def indecision(self) -> Array:
        """The entropy as a fraction of its maximum."""
        return self.entropy() / math.log(max(self._log_policy.shape[-1], 2))


class PerUnit(Categorical):
    """Each unit chooses for itself, and the step's action is all their choices: [..., unit]."""

    def log_probability(self, actions: Array) -> Array:
        return super().log_probability(actions).sum(-1)

    def entropy(self) -> Array:
        return super().entropy().sum(-1)

    def indecision(self) -> Array:
        return super().indecision() / self._log_policy.shape[-2]


class Gaussian:
    """The world clips each dimension to [−1, 1]."""

    def __init__(self, outputs: Array) -> None:
        means, spreads = jnp.split(outputs, 2, -1)
        # Far outside the range every sample is clipped alike, and nothing would lead the mean back.
        self._means = 1.5 * jnp.tanh(means / 1.5)
        self._log_deviations = 3.5 * jax.nn.sigmoid(spreads + 1) - 3.2

    @staticmethod
    def noise(key: Array, shape: tuple[int, ...]) -> Array:
        return jax.random.normal(key, shape)

    @staticmethod
    def host_noise(rng: np.random.Generator, size: tuple[int, ...]) -> np.ndarray:
        return rng.standard_normal(size)

    def sample(self, noise: Array) -> Array:
        return self._means + jnp.exp(self._log_deviations) * noise

    def log_probability(self, actions: Array) -> Array:
        noise = (actions - self._means) * jnp.exp(-self._log_deviations)
        return -(noise**2 / 2 + self._log_deviations + math.log(2 * math.pi) / 2).sum(-1)

    def probabilities(self) -> None:
        """It has only densities."""

    def entropy(self) -> Array:
        return (self._log_deviations + math.log(2 * math.pi * math.e) / 2).sum(-1)

    def indecision(self) -> Array:
        """The share of the range that a uniform choice of the same entropy would cover."""
        return jnp.minimum(jnp.exp(self.entropy() / self._means.shape[-1]) / 2, 1)


def distribution_for(spec: Spec) -> type[Categorical] | type[Gaussian]:
    return Gaussian if spec.continuous else PerUnit if spec.units else Categorical
