"""Evaluating a function once for each distinct observation, since a rollout in a grid meets few of them many times."""

from collections.abc import Callable
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from ued.students.jax.layers import Observation

BLOCK = 256  # distinct observations that are evaluated together

RowFunction = Callable[[Any, Observation], Array]  # of weights and [row, ...], giving [row, output]


def find_distinct(rows: Observation) -> tuple[Observation, Array, Array]:
    """The distinct rows and then padding, each row's place among them, and their number."""
    numbers = jnp.concatenate([array.reshape(len(array), -1) for array in rows.values()], -1)
    multipliers = np.random.default_rng(0).integers(2**32, size=numbers.shape[1], dtype=np.uint32)
    # Hashes only bring equal rows together. A collision can split a group, and never joins two.
    order = jnp.argsort((numbers.astype(jnp.uint32) * multipliers).sum(1))
    in_order = numbers[order]
    groups = jnp.pad((in_order[1:] != in_order[:-1]).any(1), (1, 0)).cumsum()
    chosen = jnp.zeros(len(order) + -len(order) % BLOCK, order.dtype).at[groups].max(order)
    places = jnp.zeros_like(groups).at[order].set(groups)
    return {key: jnp.asarray(array)[chosen] for key, array in rows.items()}, places, groups[-1] + 1


def _block(arrays: Any, index: Array | int) -> Any:
    return jax.tree.map(lambda array: jax.lax.dynamic_slice_in_dim(array, index * BLOCK, BLOCK), arrays)


def _forward(function: RowFunction, weights: Any, rows: Observation) -> tuple[tuple[Array, Array], Any]:
    distinct, places, count = find_distinct(rows)
    blocks, room = -(-count // BLOCK), len(jax.tree.leaves(distinct)[0])

    def evaluate(index: Array, table: Array) -> Array:
        return jax.lax.dynamic_update_slice_in_dim(table, function(weights, _block(distinct, index)), index * BLOCK, 0)

    outputs = jax.eval_shape(function, weights, _block(distinct, 0))
    table = jax.lax.fori_loop(0, blocks, evaluate, jnp.zeros((room, outputs.shape[1]), outputs.dtype))
    return (table, places), (weights, distinct, blocks)


def _backward(function: RowFunction, residuals: Any, gradients: tuple[Array, Any]) -> tuple[Any, None]:
    weights, distinct, blocks = residuals

    def add(index: Array, total: Any) -> Any:
        _, pull_back = jax.vjp(lambda weights: function(weights, _block(distinct, index)), weights)
        return jax.tree.map(jnp.add, total, *pull_back(_block(gradients[0], index)))

    return jax.lax.fori_loop(0, blocks, add, jax.tree.map(jnp.zeros_like, weights)), None


@partial(jax.custom_vjp, nondiff_argnums=(0,))
def once_for_each(function: RowFunction, weights: Any, rows: Observation) -> tuple[Array, Array]:
    """A table and places, such that `table[places]` is `function(weights, rows)`. That must treat each row alone."""
    return _forward(function, weights, rows)[0]


once_for_each.defvjp(_forward, _backward)
