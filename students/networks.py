"""What is asked of any network, in torch or in JAX, and the one place where a network is probed for it."""

from typing import Any

from ued.core import InputError
from ued.core.world import Spec


def check_network(network: Any, spec: Spec) -> None:
    name, keys = type(network).__name__, getattr(network, "keys", None)
    if not isinstance(getattr(network, "memory_size", None), int) or not isinstance(keys, list | tuple):
        raise InputError(f"the network {name} needs `keys`, the observations it reads, and `memory_size`, an int")
    if strange := [key for key in keys if key not in spec.observation]:
        raise InputError(f"the network {name} reads {strange}, but this world shows {list(spec.observation)}")


def takes_any_size(kind: Any) -> bool:
    """Whether its weights suit a picture of any height and width."""
    return bool(getattr(kind, "any_size", False))


def shows_attention(kind: Any) -> bool:
    """Whether it has `attention(observation)`, for the report."""
    return hasattr(kind, "attention")


def owner_of_value_head(network: Any) -> Any:
    """The network or its `heads`: whichever computes the value with a layer named `value`."""
    owner = getattr(network, "heads", None) if not hasattr(network, "value") else network
    if not callable(getattr(owner, "value", None)):
        raise InputError(f"a task asks for features, so {type(network).__name__} needs a last layer named `value`")
    return owner
