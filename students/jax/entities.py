"""A board's cells as entities: [item, row, column, feature], where the items are all times and slots.

The frame, one cell wide, has no entities. The last two features are a cell's x and y, from −`extent` to `extent`.
"""

import math
from typing import Literal

import jax
import jax.numpy as jnp
import numpy as np
from flax import nnx
from jax import Array

from ued.core import InputError
from ued.core.world import Spec
from ued.students.jax.layers import Convolution, Observation, dense, image_key, scaled

Kind = Literal["convolved", "embedded"]

_LARGEST_BOARD = 32
_WAVES = 16
_FREQUENCY = 2.5  # radians from black to white, at which near colours are told apart and still look alike
_FLOOR = 0.86  # its brightness
_PARTS = 6  # a cell, its four neighbours and the corner


def _board_key(spec: Spec, network: str) -> str:
    key = image_key(spec, network)
    rows, columns, _ = spec.observation[key][0]
    if max(rows, columns) > _LARGEST_BOARD:
        raise InputError(f"the network {network} takes boards up to {_LARGEST_BOARD} cells across, not {columns}")
    return key


def _with_places(features: Array, extent: float) -> Array:
    places = extent * np.stack(np.meshgrid(*(np.linspace(-1, 1, side) for side in features.shape[2:0:-1])), -1)
    return jnp.concatenate([features, jnp.broadcast_to(places, (*features.shape[:3], 2))], -1)


class Convolved(nnx.Module):
    """The paper's two 2×2 convolutions."""

    def __init__(self, spec: Spec, network: str, channels: int, extent: float, rngs: nnx.Rngs) -> None:
        self.key = _board_key(spec, network)
        self.size = channels + 2
        self.extent = extent
        self.first = Convolution(spec.observation[self.key][0][-1], (channels + 1) // 2, 2, rngs)
        self.second = Convolution((channels + 1) // 2, channels, 2, rngs)

    def __call__(self, observation: Observation) -> Array:
        image = scaled(observation[self.key])
        # A board is mostly floor, which says nothing, so colours count as they differ from the commonest brightness.
        image = 3 * (image.reshape(-1, *image.shape[2:]) - 0.8)
        return _with_places(jax.nn.relu(self.second(jax.nn.relu(self.first(image)))), self.extent)


class Embedded(nnx.Module):
    """The colours of a cell, of its neighbours and of the top left corner, where Box-World shows the held key.

    All have one embedding and are not mixed, so that a product can compare a lock's colour with a key's.
    """

    def __init__(self, spec: Spec, network: str, channels: int, extent: float, rngs: nnx.Rngs) -> None:
        embedding_size = math.ceil(channels / _PARTS)
        self.key = _board_key(spec, network)
        self.size = _PARTS * embedding_size + 2
        self.extent = extent
        colours = spec.observation[self.key][0][-1]
        self.frequencies = nnx.Param(_FREQUENCY * jax.random.normal(rngs.params(), (colours, _WAVES)))
        self.embed = dense(2 * _WAVES, embedding_size, rngs, gain=2)

    def __call__(self, observation: Observation) -> Array:
        image = scaled(observation[self.key])
        phases = (image.reshape(-1, *image.shape[2:]) - _FLOOR) @ jax.lax.stop_gradient(self.frequencies[...])
        cells = self.embed(jnp.concatenate([jnp.sin(phases), 1 - jnp.cos(phases)], -1))  # so the floor begins as 0
        inside = cells[:, 1:-1, 1:-1]
        around = cells[:, 1:-1, :-2], cells[:, 1:-1, 2:], cells[:, :-2, 1:-1], cells[:, 2:, 1:-1]
        corner = jnp.broadcast_to(cells[:, :1, :1], inside.shape)
        return _with_places(jnp.concatenate([inside, *around, corner], -1), self.extent)


ENTITIES: dict[Kind, type[Convolved | Embedded]] = {"convolved": Convolved, "embedded": Embedded}
