"""Networks that command units. They read a set of entities, so their weights suit armies of any size.

The first `spec.units` entities are the student's. Each has actions of its own, which begin with north, east, south and
west, and then one for each other entity. A pair's first two features are the way from one to the other.
"""

import math

import jax
import jax.numpy as jnp
from flax import nnx
from jax import Array

from ued.core import InputError
from ued.core.ranges import Depth, Width
from ued.core.world import Spec
from ued.students.jax.layers import Observation, dense
from ued.students.settings import IMPOSSIBLE

_KEYS = ("entities", "pairs", "present")
_POINTER = 8  # the width in which a unit's wish is matched with a target
_MAP_COLUMNS = 20


def _bearings(weights: Array, pairs: Array) -> Array:
    """[item, entity, head, feature]: how each stands to those that it gathers from."""
    return (weights.transpose(0, 2, 1, 3)[..., None] * pairs[:, :, None]).sum(3)


class _Block(nnx.Module):
    """Each entity gathers from all, by weights [item, head, one, another] that a subclass sets."""

    def __init__(self, width: int, heads: int, pair_size: int, rngs: nnx.Rngs) -> None:
        self.heads, self.message = heads, dense(width, width, rngs, gain=1)
        self.hidden = dense(2 * width + heads * pair_size, width, rngs)
        self.output, self.normalise = dense(width, width, rngs, gain=1), nnx.LayerNorm(width, rngs=rngs)

    def gather(self, entities: Array, messages: Array, pairs: Array, weights: Array) -> Array:
        items, count, _ = entities.shape
        heard = jnp.einsum("ihaj,ijhf->iahf", weights, messages.reshape(items, count, self.heads, -1))
        parts = entities, heard, _bearings(weights, pairs)
        inputs = jnp.concatenate([part.reshape(items, count, -1) for part in parts], -1)
        return self.normalise(entities + self.output(jax.nn.relu(self.hidden(inputs))))


class _Attention(_Block):
    def __init__(self, width: int, heads: int, pair_size: int, rngs: nnx.Rngs) -> None:
        super().__init__(width, heads, pair_size, rngs)
        self.match, self.bias = dense(width, width, rngs, gain=1), dense(pair_size, heads, rngs, gain=3)

    def __call__(self, entities: Array, pairs: Array, present: Array, units: int) -> tuple[Array, Array]:
        queries, keys = jnp.split(self.match(entities).reshape(*present.shape, self.heads, -1), 2, -1)
        matches = jnp.einsum("iahf,ijhf->ihaj", queries, keys) / math.sqrt(keys.shape[-1])
        logits = jnp.where(present[:, None, None], matches + self.bias(pairs).transpose(0, 3, 1, 2), IMPOSSIBLE)
        weights = jax.nn.softmax(logits, -1)
        return self.gather(entities, self.message(entities), pairs, weights), weights


class _Pooling(_Block):
    """Half of its heads take the mean of each side. What attention spends on matching is one more layer."""

    def __init__(self, width: int, heads: int, pair_size: int, rngs: nnx.Rngs) -> None:
        super().__init__(width, heads, pair_size, rngs)
        self.prepare = dense(width, width, rngs)

    def __call__(self, entities: Array, pairs: Array, present: Array, units: int) -> tuple[Array, Array]:
        items, count = present.shape
        sides = (jnp.arange(count) >= units) == jnp.arange(self.heads)[:, None] % 2
        members = present[:, None] & sides
        shares = members / jnp.maximum(members.sum(-1, keepdims=True), 1)
        weights = jnp.broadcast_to(shares[:, :, None], (items, self.heads, count, count))
        return self.gather(entities, self.message(jax.nn.relu(self.prepare(entities))), pairs, weights), weights


class _Commander(nnx.Module):
    keys, memory_size, any_size = _KEYS, 0, True

    def _build(self, spec: Spec, rngs: nnx.Rngs, kind: type[_Block], width: int, blocks: int, heads: int) -> None:
        if not spec.units or not set(_KEYS) <= set(spec.observation):
            raise InputError("this network commands units, and needs a world such as skirmish that has them")
        if width % (2 * heads):
            raise InputError(f"student.network_options.width={width} must be a multiple of twice the {heads} heads")
        (count, features), pair_size = spec.observation["entities"][0], spec.observation["pairs"][0][-1]
        self.units, self.blocks = spec.units, blocks
        self.embed, self.block = dense(features, width, rngs), kind(width, heads, pair_size, rngs)
        own_actions = spec.actions - (count - spec.units)
        self.own_actions, self.pull = dense(width, own_actions, rngs, gain=0.01), dense(width, heads, rngs, gain=0.1)
        self.wish = dense(width, _POINTER + pair_size + 1, rngs, gain=0.05)
        self.target = dense(width, _POINTER, rngs, gain=1)
        self.critic, self.value = dense(2 * width, 2 * width, rngs), dense(2 * width, 1, rngs, gain=0.1)

    def __call__(self, observation: Observation, memory: Array, first: Array) -> tuple[Array, Array, Array]:
        entities, pairs, present = _items(observation)
        entities, maps = self._relate(entities, pairs, present)
        own, others = jnp.split(entities, [self.units], 1)
        for_target, for_pair, eagerness = jnp.split(self.wish(own), [_POINTER, _POINTER + pairs.shape[-1]], -1)
        attacks = (for_target[:, :, None] * self.target(others)[:, None]).sum(-1) + eagerness
        attacks += (for_pair[:, :, None] * pairs[:, : self.units, self.units :]).sum(-1)
        # A unit is drawn to what a head looks at, or driven from it, so what it learns in one direction holds in all.
        ways = _bearings(maps[-1], pairs)[:, : self.units, :, :2]
        east, north = jnp.unstack((self.pull(own)[..., None] * ways).sum(2), axis=-1)
        logits = jnp.concatenate([self.own_actions(own), attacks], -1)
        logits += jnp.pad(jnp.stack([north, east, -north, -east], -1), ((0, 0), (0, 0), (0, logits.shape[-1] - 4)))
        sides = [side.sum(1) / 4 for side in jnp.split(entities * present[..., None], [self.units], 1)]
        values = self.value(jax.nn.relu(self.critic(jnp.concatenate(sides, -1))))
        return logits.reshape(*first.shape, *logits.shape[1:]), values.reshape(first.shape), memory

    def _relate(self, entities: Array, pairs: Array, present: Array) -> tuple[Array, list[Array]]:
        entities, maps = jax.nn.relu(self.embed(entities)), []
        for _ in range(self.blocks):
            entities, weights = self.block(entities, pairs, present, self.units)
            maps.append(weights)
        return entities, maps


def _items(observation: Observation) -> list[Array]:
    """With one axis for all times and slots."""
    return [observation[key].reshape(-1, *observation[key].shape[2:]) for key in _KEYS]


class RelationalUnits(_Commander):
    """Self-attention among units, with one block used several times, and a pointer from each to its target."""

    def __init__(self, spec: Spec, rngs: nnx.Rngs, width: Width = 32, blocks: Depth = 1, heads: Depth = 4) -> None:
        self._build(spec, rngs, _Attention, width, blocks, heads)

    def attention(self, observation: Observation) -> tuple[Array, Array, int]:
        """As `Relational.attention`. An entity's first two features are its place east and north, in [−1, 1]."""
        entities, pairs, present = _items(observation)
        weights = jnp.stack(self._relate(entities, pairs, present)[1])[:, 0] * present[0, :, None]
        cells = (entities[0, :, :2] * jnp.array([1, -1]) + 1) * _MAP_COLUMNS / 2 - 0.5
        return weights, cells, _MAP_COLUMNS


class PooledUnits(_Commander):
    """The control of `relational_units`: as many weights, and the mean of each side in place of attention."""

    def __init__(self, spec: Spec, rngs: nnx.Rngs, width: Width = 32, blocks: Depth = 1, heads: Depth = 4) -> None:
        self._build(spec, rngs, _Pooling, width, blocks, heads)
