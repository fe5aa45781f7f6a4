"""An LSTM over a whole sequence, with a backward pass of its own.

Differentiating a scan adds to the weights' gradient at every step. Here only the memory's path stays in the loop, and
the weights' gradient is one large product, which a processor does far more quickly.
"""

from typing import Any

import jax
import jax.numpy as jnp
from flax import nnx
from jax import Array

from ued.students.jax.products import transposed


def _forward(
    inputs: Array, projection: Array, weights: Array, memory: Array, keep: Array
) -> tuple[tuple[Array, Array], Any]:
    def step(carry: tuple[Array, Array], now: tuple[Array, Array]) -> Any:
        hidden, cell = carry[0] * now[1], carry[1] * now[1]
        gates = now[0] + hidden @ weights
        enter, forget, show = jnp.split(jax.nn.sigmoid(gates[:, : 3 * len(weights)]), 3, -1)
        candidate = jnp.tanh(gates[:, 3 * len(weights) :])
        new_cell = forget * cell + enter * candidate
        squashed = jnp.tanh(new_cell)
        return (show * squashed, new_cell), (show * squashed, hidden, (enter, forget, show, candidate, cell, squashed))

    hidden, cell = jnp.split(memory, 2, -1)
    projected = (inputs.reshape(keep.size, -1) @ projection).reshape(*keep.shape[:2], -1)
    last, (outputs, previous, saved) = jax.lax.scan(step, (hidden, cell), (projected, keep))
    return (outputs, jnp.concatenate(last, -1)), (inputs, projection, weights, keep, previous, saved)


def _backward(residuals: Any, gradients: tuple[Array, Array]) -> tuple[Any, ...]:
    inputs, projection, weights, keep, previous, saved = residuals
    backwards = transposed(weights)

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
        return (d_gates @ backwards * kept, d_cell * forget * kept), d_gates

    d_hidden, d_cell = jnp.split(gradients[1], 2, -1)
    d_memory, d_gates = jax.lax.scan(step, (d_hidden, d_cell), (gradients[0], keep, saved), reverse=True)
    d_gates, read = d_gates.reshape(keep.size, -1), jnp.concatenate([inputs, previous], -1).reshape(keep.size, -1)
    d_projection, d_weights = jnp.split(transposed(read) @ d_gates, [len(projection)])
    d_inputs = (d_gates @ transposed(projection)).reshape(inputs.shape)
    return d_inputs, d_projection, d_weights, jnp.concatenate(d_memory, -1), None


@jax.custom_vjp
def recur(inputs: Array, projection: Array, weights: Array, memory: Array, keep: Array) -> tuple[Array, Array]:
    """inputs: [time, slot, input]. memory: [slot, 2 × size]. keep: [time, slot, 1], 0 where an episode begins."""
    return _forward(inputs, projection, weights, memory, keep)[0]


recur.defvjp(_forward, _backward)


class LstmLayer(nnx.Module):
    def __init__(self, inputs: int, size: int, rngs: nnx.Rngs) -> None:
        self.project = nnx.Linear(inputs, 4 * size, use_bias=False, rngs=rngs)
        self.bias = nnx.Param(jnp.zeros(4 * size))
        gates = [nnx.initializers.orthogonal()(rngs.params(), (size, size)) for _ in range(4)]
        self.weights = nnx.Param(jnp.concatenate(gates, 1))

    def __call__(self, inputs: Array, memory: Array, first: Array) -> tuple[Array, Array]:
        return recur(with_ones(inputs), self.projection(), self.weights[...], memory, 1.0 - first[..., None])

    def projection(self) -> Array:
        return jnp.vstack([self.project.kernel[...], self.bias[...]])


def with_ones(inputs: Array) -> Array:
    """The bias joins the product as one more input, since XLA sums its gradient over many rows slowly."""
    return jnp.concatenate([inputs, jnp.ones((*inputs.shape[:-1], 1))], -1)
