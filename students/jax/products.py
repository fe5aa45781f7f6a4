"""A matrix product whose gradient a processor computes quickly."""

import jax
from jax import Array


def transposed(matrix: Array) -> Array:
    """Written out. Left to itself, XLA transposes the product's other factor, or takes a far slower kernel."""
    return jax.lax.optimization_barrier(matrix.T)


def gradient_of_weights(rows: Array, gradient: Array) -> Array:
    """rowsᵀ gradient, by transposing the narrower of the two."""
    if rows.shape[1] <= gradient.shape[1]:
        return transposed(rows) @ gradient
    return transposed(jax.lax.optimization_barrier(transposed(gradient) @ rows))


@jax.custom_vjp
def product(rows: Array, weights: Array) -> Array:
    return rows @ weights


product.defvjp(
    lambda rows, weights: (rows @ weights, (rows, weights)),
    lambda saved, gradient: (gradient @ transposed(saved[1]), gradient_of_weights(saved[0], gradient)),
)
