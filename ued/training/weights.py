"""student.safetensors: the weights, and all that is needed to rebuild their network."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import safetensors
import safetensors.torch
import torch

from ued.config.components import Component, component
from ued.config.plugins import NETWORK
from ued.core import InputError
from ued.core.world import Spec
from ued.students.torch.policy import NetworkPolicy
from ued.training.files import write_atomically

FORMAT_VERSION = 1


def build_network(make_network: Component, spec: Spec, seed: int) -> Any:
    with torch.random.fork_rng(devices=[]):  # layers draw from torch's global state, which is the user's
        torch.default_generator.manual_seed(seed)
        network = make_network(spec)
    name, keys = make_network.settings["name"], getattr(network, "keys", None)
    if not isinstance(getattr(network, "memory_size", None), int) or not isinstance(keys, list | tuple):
        raise InputError(f"the network {name} needs `keys`, the observations it reads, and `memory_size`, an int")
    if strange := [key for key in keys if key not in spec.observation]:
        raise InputError(f"the network {name} reads {strange}, but this world shows {list(spec.observation)}")
    return network


def _describe_spec(spec: Spec, keys: list[str]) -> dict[str, Any]:
    shown = {key: [list(spec.observation[key][0]), spec.observation[key][1]] for key in keys if key in spec.observation}
    return {"observation": shown, "actions": spec.actions}


def save_student(path: Path, network: Any, settings: dict[str, Any], spec: Spec, trained_on: str) -> None:
    header = {
        "version": FORMAT_VERSION,
        "network": settings,
        "spec": _describe_spec(spec, network.keys),
        "trained_on": [trained_on],
    }
    tensors = {name: tensor.detach().cpu().clone().contiguous() for name, tensor in network.state_dict().items()}
    # One metadata key, because safetensors writes several in a random order.
    write_atomically(path, safetensors.torch.save(tensors, {"ued": json.dumps(header)}))


def load_student(path: Path, network: Any = None) -> Callable[[Spec, int], NetworkPolicy]:
    """A custom network's code runs only if the caller names it in `network`."""
    try:
        with safetensors.safe_open(path, "pt") as file:
            header = json.loads(file.metadata()["ued"])
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except (OSError, safetensors.SafetensorError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"cannot read a student from {path}: {error}") from None
    if header["version"] > FORMAT_VERSION:
        raise InputError(f"{path} has format {header['version']}, from a later release. Upgrade ued.")
    name = header["network"]["name"]
    if network is None and not NETWORK.built_in_name(name):
        raise InputError(f"this student has the custom network {name}. If you trust that code, pass --network {name}")
    make_network = component(NETWORK, header["network"] | {"name": network or name}, "student.network_options")

    def make_policy(spec: Spec, slots: int) -> NetworkPolicy:
        if _describe_spec(spec, list(header["spec"]["observation"])) != header["spec"]:
            raise InputError(f"this student was trained on {header['trained_on']}, with other observations or actions")
        built = build_network(make_network, spec, 0)
        try:
            built.load_state_dict(tensors)
        except RuntimeError as error:
            raise InputError(f"the weights in {path} do not fit the network: {error}") from None
        return NetworkPolicy(built, slots)

    return make_policy
