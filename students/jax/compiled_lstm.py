"""A large LSTM's two passes as compiled kernels inside a JAX program on a CPU. They read their inputs from a table."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.experimental.buffer_callback import buffer_callback

from ued.students.jax import lstm_kernels, tiles
from ued.students.jax.products import gradient_of_weights


def _on_every_core(kernel: Callable[..., None], weights: np.ndarray, slots: int, *buffers: Any) -> None:
    """No slot depends on another, so the number of cores changes no result."""
    strips, arrays, groups = tiles.in_strips(weights), [np.asarray(each) for each in buffers], slots // tiles.ROWS
    threads = min(len(os.sched_getaffinity(0)), groups)
    bounds = [groups * thread // threads * tiles.ROWS for thread in range(threads + 1)]
    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(lambda share: kernel(*share, strips, *arrays), pairwise(bounds)))


def _forward(table: Array, places: Array, weights: Array, memory: Array, keep: Array) -> tuple[Any, Any]:
    def run(context: Any, written: Any, _: Any, weights: Any, *read: Any) -> None:
        _on_every_core(lstm_kernels.forward, np.asarray(weights), keep.shape[1], *read, *written)

    states, gates = (jax.ShapeDtypeStruct((*keep.shape, width), jnp.float32) for width in weights.shape)
    call = buffer_callback(run, (memory, states, states, states, gates), input_output_aliases={0: 0})
    memory, outputs, previous, cells, gates = call(memory, weights, table, places, keep)
    return (outputs, memory), (table, places, weights, keep, previous, cells, gates)


def _backward(residuals: Any, gradients: tuple[Array, Array]) -> tuple[Any, ...]:
    table, places, weights, keep, previous, cells, gates = residuals
    d_outputs, d_memory = gradients

    def run(context: Any, written: Any, _: Any, __: Any, weights: Any, *read: Any) -> None:
        _on_every_core(lstm_kernels.backward, np.asarray(weights).T, keep.shape[1], *read, *written)

    call = buffer_callback(run, (d_memory, gates), input_output_aliases={0: 0, 1: 1})
    d_memory, d_sums = call(d_memory, gates, weights, keep, cells, d_outputs)
    d_sums = d_sums.reshape(keep.size, -1)
    d_table = jax.ops.segment_sum(d_sums, places.ravel(), len(table))
    return d_table, None, gradient_of_weights(previous.reshape(keep.size, -1), d_sums), d_memory, None


@jax.custom_vjp
def recur_over_table(table: Array, places: Array, weights: Array, memory: Array, keep: Array) -> tuple[Array, Array]:
    """`ued.students.jax.lstm.recur`, where row `places[time, slot]` of `table` is an input times the projection."""
    return _forward(table, places, weights, memory, keep)[0]


recur_over_table.defvjp(_forward, _backward)
