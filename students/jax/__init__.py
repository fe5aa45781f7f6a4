"""The JAX student, for worlds that are compiled with it."""
