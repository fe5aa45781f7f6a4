"""The JAX networks with a memory."""

import math
from typing import Literal

import jax
import jax.numpy as jnp
from flax import nnx
from jax import Array

from ued.core.ranges import Width
from ued.core.world import Spec
from ued.students.jax.distinct import once_for_each
from ued.students.jax.layers import Convolution, Heads, Observation, dense, image_key, scaled
from ued.students.jax.lstm import LstmLayer, with_ones
from ued.students.jax.products import product

_LARGEST_FLAT = 16  # side of a picture that is read without convolutions
FEWEST_KERNEL_ROWS = 2048  # steps in a batch, below which the compiled LSTM does not repay its start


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
        rows = {key: observation[key].reshape(first.size, *observation[key].shape[2:]) for key in self.keys}
        if _suits_kernels(rows, first.shape[1], self.memory_size // 2):
            outputs, memory = self._recur_in_kernels(rows, memory, first)
        else:
            features = self._encode(self.convolve, self.embed, rows)
            outputs, memory = self.lstm(features.reshape(*first.shape, -1), memory, first)
        return *self.heads(outputs), memory

    def _encode(self, convolve: Convolution, embed: nnx.Linear | None, rows: Observation) -> Array:
        count = len(rows[self.image])
        features = jax.nn.relu(convolve(scaled(rows[self.image]))).reshape(count, -1)
        if embed:
            others = [scaled(rows[key]).reshape(count, -1) for key in self.keys if key != self.image]
            features = jnp.concatenate([features, embed(jnp.concatenate(others, -1))], -1)
        return features

    def _recur_in_kernels(self, rows: Observation, memory: Array, first: Array) -> tuple[Array, Array]:
        from ued.students.jax.compiled_lstm import recur_over_table

        def project(layers: tuple[Convolution, nnx.Linear | None, Array], rows: Observation) -> Array:
            convolve, embed, projection = layers
            return product(with_ones(self._encode(convolve, embed, rows)), projection)

        table, places = once_for_each(project, (self.convolve, self.embed, self.lstm.projection()), rows)
        return recur_over_table(table, places.reshape(first.shape), self.lstm.weights[...], memory, 1.0 - first)


def _suits_kernels(rows: Observation, slots: int, size: int) -> bool:
    """A large batch on a CPU, of observations that are likely to repeat, in whole tiles on any processor."""
    is_large_and_discrete = all(len(array) >= FEWEST_KERNEL_ROWS and array.dtype == bool for array in rows.values())
    device = jax.config.jax_default_device  # type: ignore[attr-defined]
    platform = jax.default_backend() if device is None else device if isinstance(device, str) else device.platform
    return is_large_and_discrete and slots % 4 == 0 and size % 32 == 0 and platform == "cpu"
