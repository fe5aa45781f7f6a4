"""The relational network of Zambaldi et al. (2018), and its convolutional control. Both take a board of any size."""

import math

import jax
import jax.numpy as jnp
import numpy as np
from flax import nnx
from jax import Array

from ued.core.ranges import Depth, Positive, Width
from ued.core.world import Spec
from ued.students.jax.entities import ENTITIES, Kind
from ued.students.jax.layers import Convolution, Heads, Mlp, Observation, dense


class _Attention(nnx.Module):
    def __init__(self, size: int, heads: int, key_size: int, rngs: nnx.Rngs) -> None:
        self.heads, self.key_size = heads, key_size
        self.project = dense(size, 3 * heads * key_size, rngs, gain=1)
        # At first an entity attends to those that look like it, wherever they are. Matching is then learned sooner.
        queries, _, values = jnp.split(self.project.kernel[...], 3, 1)
        queries = queries.at[-2:].set(0)
        self.project.kernel[...] = jnp.concatenate([queries, queries, values], 1)
        self.tidy = nnx.LayerNorm(3 * heads * key_size, rngs=rngs)
        self.hidden, self.output = dense(heads * key_size, 2 * size, rngs), dense(2 * size, size, rngs, gain=1)
        self.normalise = nnx.LayerNorm(size, rngs=rngs)

    def __call__(self, entities: Array) -> tuple[Array, Array]:
        """entities: [item, entity, feature]. Also returns the weights [item, head, attending, attended]."""
        items, count, _ = entities.shape
        projected = self.tidy(self.project(entities)).reshape(items, count, 3, self.heads, self.key_size)
        queries, keys, values = projected.transpose(2, 0, 3, 1, 4)
        weights = jax.nn.softmax(queries @ keys.mT / math.sqrt(self.key_size), axis=-1)
        gathered = (weights @ values).transpose(0, 2, 1, 3).reshape(items, count, -1)
        return self.normalise(entities + self.output(jax.nn.relu(self.hidden(gathered)))), weights


class Relational(nnx.Module):
    """Self-attention among the cells of a board, with one block used several times."""

    memory_size, any_size = 0, True

    def __init__(
        self,
        spec: Spec,
        rngs: nnx.Rngs,
        channels: Width = 24,
        blocks: Depth = 2,
        heads: Depth = 2,
        key_size: Width = 64,
        width: Width = 256,
        layers: Depth = 4,
        extent: Positive = 1.0,
        entities: Kind = "convolved",
    ) -> None:
        self.entities = ENTITIES[entities](spec, "relational", channels, extent, rngs)
        self.blocks = blocks
        self.keys = (self.entities.key,)
        self.block = _Attention(self.entities.size, heads, key_size, rngs)
        self.mlp, self.heads = Mlp(self.entities.size, width, layers, rngs), Heads(width, width, 0, spec, rngs)

    def __call__(self, observation: Observation, memory: Array, first: Array) -> tuple[Array, Array, Array]:
        pooled = self._relate(observation)[0].max(1)
        return *self.heads(self.mlp(pooled).reshape(*first.shape, -1)), memory

    def attention(self, observation: Observation) -> tuple[Array, np.ndarray, int]:
        """Of the first item: weights [block, head, attending, attended], each entity's (x, y), the board's width."""
        rows, columns = observation[self.entities.key].shape[2:4]
        cells = np.stack(np.meshgrid(np.arange(1, columns - 1), np.arange(1, rows - 1)), -1).reshape(-1, 2)
        return jnp.stack(self._relate(observation)[1])[:, 0], cells, columns

    def _relate(self, observation: Observation) -> tuple[Array, list[Array]]:
        entities, maps = self.entities(observation), []
        entities = entities.reshape(len(entities), -1, self.entities.size)
        for _ in range(self.blocks):
            entities, weights = self.block(entities)
            maps.append(weights)
        return entities, maps


class Resnet(nnx.Module):
    """The relational network's control: residual 3×3 convolutions in place of attention."""

    memory_size, any_size = 0, True

    def __init__(
        self,
        spec: Spec,
        rngs: nnx.Rngs,
        channels: Width = 24,
        blocks: Depth = 3,
        width: Width = 256,
        layers: Depth = 4,
        extent: Positive = 1.0,
        entities: Kind = "convolved",
    ) -> None:
        self.entities = ENTITIES[entities](spec, "resnet", channels, extent, rngs)
        self.keys, size = (self.entities.key,), self.entities.size
        self.convolutions = nnx.List(
            [Convolution(size, size, 3, rngs, gain=(1.4, 0.5)[i % 2]) for i in range(2 * blocks)]
        )
        self.normalise = nnx.LayerNorm(size, rngs=rngs)
        self.mlp, self.heads = Mlp(size, width, layers, rngs), Heads(width, width, 0, spec, rngs)

    def __call__(self, observation: Observation, memory: Array, first: Array) -> tuple[Array, Array, Array]:
        def padded(features: Array) -> Array:
            return jnp.pad(features, ((0, 0), (1, 1), (1, 1), (0, 0)))

        features, layers = self.entities(observation), list(self.convolutions)
        for inner, outer in zip(layers[::2], layers[1::2], strict=True):
            features = features + outer(padded(jax.nn.relu(inner(padded(features)))))
        pooled = self.normalise(features).max((1, 2))
        return *self.heads(self.mlp(pooled).reshape(*first.shape, -1)), memory
