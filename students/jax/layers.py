"""Pieces that the JAX networks share."""

import math
from collections.abc import Mapping
from typing import Any

import jax
import jax.numpy as jnp
from flax import nnx
from jax import Array

from ued.core import InputError
from ued.core.world import Spec
from ued.students.jax.products import product

Observation = Mapping[str, Array]


def scaled(array: Array) -> Array:
    return array / 255 if array.dtype == jnp.uint8 else array.astype(jnp.float32)


class _Dense(nnx.Linear):
    def __call__(self, inputs: Array, out_sharding: Any = None) -> Array:
        assert self.bias is not None
        outputs = product(inputs.reshape(-1, self.in_features), self.kernel[...]) + self.bias[...]
        return outputs.reshape(*inputs.shape[:-1], -1)


def dense(inputs: int, outputs: int, rngs: nnx.Rngs, gain: float = math.sqrt(2)) -> nnx.Linear:
    return _Dense(inputs, outputs, kernel_init=nnx.initializers.normal(gain / math.sqrt(inputs)), rngs=rngs)


def policy_size(spec: Spec) -> int:
    """A logit for each action of each unit, or a mean and a log deviation for each dimension of a continuous one."""
    return spec.actions * (2 if spec.continuous else max(spec.units, 1))


def image_key(spec: Spec, network: str) -> str:
    images = [key for key, (shape, _) in spec.observation.items() if len(shape) == 3 and key != "pairs"]
    if len(images) != 1:
        hint = ". For units there is relational_units." * bool(spec.units)
        raise InputError(
            f"the network {network} needs one picture, and this world shows {list(spec.observation)}{hint}"
        )
    return images[0]


class Convolution(nnx.Module):
    """One matrix product over patches. On small pictures its gradient is several times quicker than XLA's own."""

    def __init__(self, inputs: int, outputs: int, kernel: int, rngs: nnx.Rngs, gain: float = math.sqrt(2)) -> None:
        self.kernel = kernel
        self.linear = dense(kernel * kernel * inputs, outputs, rngs, gain)

    def __call__(self, image: Array) -> Array:
        """[..., row, column, channel], with no padding."""
        rows, columns = (side - self.kernel + 1 for side in image.shape[-3:-1])
        shifts = range(self.kernel)
        patches = [image[..., y : y + rows, x : x + columns, :] for y in shifts for x in shifts]
        return self.linear(jnp.concatenate(patches, -1))


class Mlp(nnx.Module):
    def __init__(self, inputs: int, width: int, layers: int, rngs: nnx.Rngs) -> None:
        self.layers = nnx.List([dense(width if index else inputs, width, rngs) for index in range(layers)])

    def __call__(self, features: Array) -> Array:
        for layer in self.layers:
            features = jax.nn.relu(layer(features))
        return features


class Heads(nnx.Module):
    """The policy and the value, each behind `layers` of its own."""

    def __init__(self, inputs: int, width: int, layers: int, spec: Spec, rngs: nnx.Rngs) -> None:
        self.actor, self.critic = Mlp(inputs, width, layers, rngs), Mlp(inputs, width, layers, rngs)
        last = width if layers else inputs
        self.policy, self.value = dense(last, policy_size(spec), rngs, 0.01), dense(last, 1, rngs, 0.1)

    def __call__(self, features: Array) -> tuple[Array, Array]:
        return self.policy(self.actor(features)), self.value(self.critic(features))[..., 0]
