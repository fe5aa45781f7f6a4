"""The JAX networks with a memory."""

import math
from typing import Literal

import jax
import jax.numpy as jnp
from flax import nnx
from jax import Array

from ued.core.ranges import Width
from ued.core.world import Spec
from ued.students.jax.layers import Convolution, Heads, Observation, dense, image_key, scaled
from ued.students.jax.lstm import LstmLayer

_LARGEST_FLAT = 16  # side of a picture that is read without convolutions


class _Shrink(nnx.Module):
    """4×4 convolutions of stride 2, until a picture is a few cells across.

    Each is a 2×2 one over 2×2 blocks, since on a CPU the gradient of XLA's own takes minutes inside a loop.
    """

    def __init__(self, shape: tuple[int, ...], rngs: nnx.Rngs) -> None:
        (rows, columns, channels), layers = shape, list[Convolution]()
        while min(rows, columns) > 4:
            wider = min(16 * 2 ** len(layers), 128)
            layers.append(Convolution(4 * channels, wider, 2, rngs))
            rows, columns, channels = rows // 2 - 1, columns // 2 - 1, wider
        self.layers, self.size = nnx.List(layers), rows * columns * channels

    def __call__(self, image: Array) -> Array:
        image = 2 * image - 1
        for layer in self.layers:
            items, (rows, columns) = image.shape[:-3], (side // 2 for side in image.shape[-3:-1])
            blocks = image[..., : 2 * rows, : 2 * columns, :].reshape(*items, rows, 2, columns, -1).swapaxes(-3, -2)
            image = jax.nn.relu(layer(blocks.reshape(*items, rows, columns, -1)))
        return image


class Small(nnx.Module):
    """A layer, an LSTM and a layer for each head, sized for a CPU."""

    def __init__(self, spec: Spec, rngs: nnx.Rngs, width: Width = 64, memory_size: Width | Literal[0] = 64) -> None:
        shapes = {key: shape for key, (shape, _) in spec.observation.items()}
        large = {key: shape for key, shape in shapes.items() if len(shape) == 3 and shape[0] > _LARGEST_FLAT}
        self.keys, self.memory_size = tuple(shapes), 2 * memory_size
        self.shrink = nnx.Dict({key: _Shrink(shape, rngs) for key, shape in large.items()})
        inputs = sum(self.shrink[key].size if key in large else math.prod(shapes[key]) for key in shapes)
        self.encode = dense(inputs, width, rngs)
        self.lstm = LstmLayer(width, memory_size, rngs) if memory_size else None
        self.heads = Heads(width + memory_size, width, 1, spec, rngs)

    def __call__(self, observation: Observation, memory: Array, first: Array) -> tuple[Array, Array, Array]:
        parts = {key: scaled(observation[key]) for key in self.keys}
        parts |= {key: shrink(parts[key]) for key, shrink in self.shrink.items()}
        flat = jnp.concatenate([part.reshape(*first.shape, -1) for part in parts.values()], -1)
        features = jax.nn.relu(self.encode(flat))
        if self.lstm:
            past, memory = self.lstm(features, memory, first)
            features = jnp.concatenate([features, past], -1)
        return *self.heads(features), memory


class Lstm(nnx.Module):
    """The maze papers' network: 16 filters of 3×3, an LSTM of 256, and heads of 32."""

    def __init__(self, spec: Spec, rngs: nnx.Rngs, filters: Width = 16, memory_size: Width = 256) -> None:
        self.image = image_key(spec, "lstm")
        self.keys, self.memory_size = tuple(spec.observation), 2 * memory_size
        rows, columns, channels = spec.observation[self.image][0]
        others = sum(math.prod(shape) for key, (shape, _) in spec.observation.items() if key != self.image)
        self.convolve = Convolution(channels, filters, 3, rngs, gain=1)
        self.embed = dense(others, 5, rngs) if others else None
        self.lstm = LstmLayer((rows - 2) * (columns - 2) * filters + 5 * bool(others), memory_size, rngs)
        self.heads = Heads(memory_size, 32, 1, spec, rngs)

    def __call__(self, observation: Observation, memory: Array, first: Array) -> tuple[Array, Array, Array]:
        features = jax.nn.relu(self.convolve(scaled(observation[self.image]))).reshape(*first.shape, -1)
        if self.embed:
            others = [scaled(observation[key]).reshape(*first.shape, -1) for key in self.keys if key != self.image]
            features = jnp.concatenate([features, self.embed(jnp.concatenate(others, -1))], -1)
        outputs, memory = self.lstm(features, memory, first)
        return *self.heads(outputs), memory
