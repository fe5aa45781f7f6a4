"""What is asked of any network, in torch or in JAX."""

from typing import Any, NamedTuple

import numpy as np

from ued.core import InputError
from ued.core.world import Spec


class Decision(NamedTuple):
    actions: np.ndarray  # [slot]
    log_probabilities: np.ndarray
    values: np.ndarray
    entropies: np.ndarray  # as a fraction of the maximum


def check_network(network: Any, spec: Spec) -> None:
    name, keys = type(network).__name__, getattr(network, "keys", None)
    if not isinstance(getattr(network, "memory_size", None), int) or not isinstance(keys, list | tuple):
        raise InputError(f"the network {name} needs `keys`, the observations it reads, and `memory_size`, an int")
    if strange := [key for key in keys if key not in spec.observation]:
        raise InputError(f"the network {name} reads {strange}, but this world shows {list(spec.observation)}")
