"""An LSTM over a whole sequence, with a backward pass of its own.

Differentiating a scan adds to the weights' gradient at every step. Here only the memory's path stays in the loop, and
each weight's gradient is one large product, which a processor does far more quickly.
"""

from typing import Any

import jax
import jax.numpy as jnp
from flax import nnx
from jax import Array


def _transposed(matrix: Array) -> Array:
    """Written out. Left to itself, XLA transposes the product's other and far larger factor."""
    return jax.lax.optimization_barrier(matrix.T)


@jax.custom_vjp
def product(rows: Array, weights: Array) -> Array:
    return rows @ weights


product.defvjp(
    lambda rows, weights: (rows @ weights, (rows, weights)),
    lambda saved, gradient: (gradient @ _transposed(saved[1]), _transposed(saved[0]) @ gradient),
)


def _forward(inputs: Array, weights: Array, memory: Array, keep: Array) -> tuple[tuple[Array, Array], Any]:
    def step(carry: tuple[Array, Array], now: tuple[Array, Array]) -> Any:
        hidden, cell = carry[0] * now[1], carry[1] * now[1]
        gates = now[0] + hidden @ weights
        enter, forget, show = jnp.split(jax.nn.sigmoid(gates[:, : 3 * len(weights)]), 3, -1)
        candidate = jnp.tanh(gates[:, 3 * len(weights) :])
        new_cell = forget * cell + enter * candidate
        squashed = jnp.tanh(new_cell)
        return (show * squashed, new_cell), (show * squashed, hidden, (enter, forget, show, candidate, cell, squashed))

    hidden, cell = jnp.split(memory, 2, -1)
    last, (outputs, previous, saved) = jax.lax.scan(step, (hidden, cell), (inputs, keep))
    return (outputs, jnp.concatenate(last, -1)), (weights, keep, previous, saved)


def _backward(residuals: Any, gradients: tuple[Array, Array]) -> tuple[Any, ...]:
    weights, keep, previous, saved = residuals
    transposed = _transposed(weights)

    def step(carry: tuple[Array, Array], now: Any) -> Any:
        d_output, kept, (enter, forget, show, candidate, cell, squashed) = now
        d_hidden = carry[0] + d_output
        d_cell = carry[1] + d_hidden * show * (1 - squashed**2)
        d_gates = jnp.concatenate(
            [
                d_cell * candidate * enter * (1 - enter),
                d_cell * cell * forget * (1 - forget),
                d_hidden * squashed * show * (1 - show),
                d_cell * enter * (1 - candidate**2),
            ],
            -1,
        )
        return (d_gates @ transposed * kept, d_cell * forget * kept), d_gates

    d_hidden, d_cell = jnp.split(gradients[1], 2, -1)
    d_memory, d_inputs = jax.lax.scan(step, (d_hidden, d_cell), (gradients[0], keep, saved), reverse=True)
    d_weights = _transposed(previous.reshape(-1, len(weights))) @ d_inputs.reshape(-1, weights.shape[1])
    return d_inputs, d_weights, jnp.concatenate(d_memory, -1), None


@jax.custom_vjp
def recur(inputs: Array, weights: Array, memory: Array, keep: Array) -> tuple[Array, Array]:
    """inputs: [time, slot, 4 × size]. memory: [slot, 2 × size]. keep: [time, slot, 1], 0 where an episode begins."""
    return _forward(inputs, weights, memory, keep)[0]


recur.defvjp(_forward, _backward)


class LstmLayer(nnx.Module):
    def __init__(self, inputs: int, size: int, rngs: nnx.Rngs) -> None:
        self.project = nnx.Linear(inputs, 4 * size, use_bias=False, rngs=rngs)
        self.bias = nnx.Param(jnp.zeros(4 * size))
        gates = [nnx.initializers.orthogonal()(rngs.params(), (size, size)) for _ in range(4)]
        self.weights = nnx.Param(jnp.concatenate(gates, 1))

    def __call__(self, inputs: Array, memory: Array, first: Array) -> tuple[Array, Array]:
        # The bias joins the product as one more input, since XLA sums its gradient over many rows slowly.
        weights = jnp.vstack([self.project.kernel[...], self.bias[...]])
        rows = jnp.concatenate([inputs, jnp.ones((*first.shape, 1))], -1).reshape(first.size, -1)
        return recur(
            product(rows, weights).reshape(*first.shape, -1), self.weights[...], memory, 1.0 - first[..., None]
        )
