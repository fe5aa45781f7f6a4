"""A flax network as a pure function of a flat table of weights."""

from collections.abc import Callable, Mapping
from typing import Any

import jax
import numpy as np
from flax import nnx
from jax import Array

from ued.core import InputError
from ued.core.world import Spec
from ued.students.jax.distributions import Categorical, Gaussian, distribution_for
from ued.students.networks import check_network, owner_of_value_head
from ued.students.settings import IMPOSSIBLE

Weights = dict[str, Any]


def pick_device(name: str) -> Any:
    if name == "auto":
        return jax.devices()[0]
    kind, _, index = name.partition(":")
    try:
        return jax.devices(kind)[int(index or 0)]
    except (RuntimeError, IndexError):
        raise InputError(
            f"device={name}, but JAX finds no such GPU. Use device=auto or cpu, or pip install '.[cuda]'"
        ) from None


def placed(arrays: Any, device: Any) -> Any:
    # Through the host, so that restored arrays and new ones have the same types and share one compilation.
    return jax.device_put(jax.device_get(arrays), device)


class Model:
    """`build(spec, rngs)` makes the network."""

    def __init__(self, build: Callable[[Spec, nnx.Rngs], Any], spec: Spec) -> None:
        self.spec, self.distribution, self._build = spec, distribution_for(spec), build
        outline = nnx.eval_shape(lambda: build(spec, nnx.Rngs(0)))
        check_network(outline, spec)
        self.keys, self.memory_size = list(outline.keys), outline.memory_size
        if "mask" in spec.observation and "mask" not in self.keys:
            self.keys.append("mask")
        self._graph, state = nnx.split(outline)
        leaves, self._structure = jax.tree_util.tree_flatten_with_path(state)
        self.shapes = {
            jax.tree_util.keystr(path, simple=True, separator=".").removesuffix(".value"): leaf.shape
            for path, leaf in leaves
        }
        self._initial = jax.jit(lambda key: jax.tree.leaves(nnx.state(build(spec, nnx.Rngs(key)))))

    def initial_weights(self, rng: np.random.Generator) -> Weights:
        return dict(zip(self.shapes, self._initial(jax.random.key(int(rng.integers(2**31)))), strict=True))

    def check_fit(self, weights: Mapping[str, Any]) -> None:
        if self.shapes != {name: array.shape for name, array in weights.items()}:
            raise InputError("the stored weights do not fit the network")

    def network(self, weights: Weights) -> Any:
        return nnx.merge(self._graph, jax.tree.unflatten(self._structure, [weights[name] for name in self.shapes]))

    def __call__(
        self, weights: Weights, observation: Mapping[str, Array], memory: Array, first: Array
    ) -> tuple[Categorical | Gaussian, Array, Array]:
        """Inputs are [time, slot, ...]. The network predicts values in units of the world's `return_scale`."""
        outputs, values, memory = self.network(weights)(observation, memory, first)
        if self.spec.units:
            outputs = outputs.reshape(*first.shape, *self.spec.choice_shape)
        if "mask" in observation and not self.spec.continuous:
            outputs = jax.numpy.where(observation["mask"], outputs, IMPOSSIBLE)
        return self.distribution(outputs), values * self.spec.return_scale, memory

    def features(self, weights: Weights, observation: Mapping[str, Array], memory: Array, first: Array) -> Array:
        """What the value head reads."""
        network, read = self.network(weights), list[Array]()
        owner = owner_of_value_head(network)
        head = owner.value

        def watched(inputs: Array) -> Any:
            read.append(inputs)
            return head(inputs)

        owner.value = watched
        network(observation, memory, first)
        return read[0].reshape(*first.shape, -1)
