"""student.safetensors: the weights, and all that is needed to rebuild their network."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import safetensors.numpy

from ued.config.components import Component, component
from ued.config.plugins import NETWORK_KINDS
from ued.core import InputError
from ued.core.world import Spec
from ued.nethack.actions import KEYBOARD_SIZE, ActionSet
from ued.students.files import FORMAT_VERSION, read_header
from ued.training.files import write_atomically
from ued.training.rounds import backend


def describe_spec(spec: Spec, keys: Sequence[str]) -> dict[str, Any]:
    shown = {key: [list(spec.observation[key][0]), spec.observation[key][1]] for key in keys if key in spec.observation}
    return {"observation": shown, "actions": spec.actions}


def _any_size(described: dict[str, Any]) -> dict[str, Any]:
    return described | {
        "observation": {key: [shape[2:], kind] for key, (shape, kind) in described["observation"].items()}
    }


@dataclass(frozen=True)
class StoredStudent:
    weights: dict[str, np.ndarray]
    network: dict[str, Any]  # its name and options
    spec: dict[str, Any]
    trained_on: list[str]
    backend: str = "torch"
    met_nethack: bool = False  # in training, in demonstrations, or through the weights that it started from

    @property
    def action_set(self) -> ActionSet:
        return "keyboard" if self.spec["actions"] == KEYBOARD_SIZE else "compact"

    def save(self, path: Path) -> None:
        header = {"version": FORMAT_VERSION} | {key: value for key, value in vars(self).items() if key != "weights"}
        weights = {name: np.array(array, order="C") for name, array in self.weights.items()}
        # One metadata key, because safetensors writes several in a random order.
        write_atomically(path, safetensors.numpy.save(weights, {"ued": json.dumps(header)}))

    @classmethod
    def read(cls, path: Path) -> Self:
        header = {key: value for key, value in read_header(path).items() if key in cls.__annotations__}
        if header.get("backend", "torch") not in NETWORK_KINDS:
            raise InputError(f"cannot read a student from {path}: its backend is unknown")
        return cls(safetensors.numpy.load_file(path), **header)

    def network_maker(self, network: Any = None) -> Component:
        """A custom network's code runs only if the caller names it in `network`."""
        name, kind = self.network["name"], NETWORK_KINDS[self.backend]
        if network is None and not kind.built_in_name(name):
            raise InputError(
                f"this student has the custom network {name}. If you trust that code, pass --network {name}"
            )
        return component(kind, self.network | {"name": network or name}, "student.network_options")

    def check_fits(self, spec: Spec, make_network: Component) -> None:
        given = describe_spec(spec, list(self.spec["observation"]))
        loosen = _any_size if getattr(make_network.target, "any_size", False) else dict
        if loosen(given) != loosen(self.spec):
            raise InputError(
                f"this student was trained on {', '.join(self.trained_on)}, with other observations or actions"
            )

    def policy_maker(self, network: Any = None) -> Any:
        make_network = self.network_maker(network)

        def make_policy(spec: Spec, slots: int) -> Any:
            self.check_fits(spec, make_network)
            return backend(self.backend).make_policy(make_network, self.weights, spec, slots)

        return make_policy
