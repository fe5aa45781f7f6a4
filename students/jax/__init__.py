"""The JAX student, for worlds that are compiled with it."""

from ued.io.resources import share_the_gpu

share_the_gpu()
