"""student.safetensors: the weights, and all that is needed to rebuild their network."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np
import safetensors.numpy

from ued.benchmarks.agents import Greedy
from ued.config.components import Component, component, feature_named, name_of_feature
from ued.config.plugins import FEATURE, NETWORK_KINDS
from ued.core import InputError
from ued.core.policies import Appraiser
from ued.core.rule_versions import UNSTATED_OBSERVATION
from ued.core.world import Spec
from ued.io.atomic import write_atomically
from ued.io.formats import versioned
from ued.nethack.actions import KEYBOARD_SIZE, ActionSet
from ued.nethack.interface import Interface
from ued.rollouts.actor.shared import Layout
from ued.rollouts.players import Player
from ued.students.headers import read_header
from ued.students.networks import takes_any_size


def describe_spec(spec: Spec, keys: Sequence[str]) -> dict[str, Any]:
    shown = {key: [list(spec.observation[key][0]), spec.observation[key][1]] for key in keys if key in spec.observation}
    unusual = {"units": spec.units, "features": list(spec.features)}
    return {"observation": shown, "actions": spec.actions, **{key: value for key, value in unusual.items() if value}}


def _any_size(described: dict[str, Any]) -> dict[str, Any]:
    """Without the height and width of a picture, or the numbers of units and of their targets."""
    shown = described["observation"]
    if "units" in described:
        return {key: [shape[-1:] * (kind != "bool"), kind] for key, (shape, kind) in shown.items()}
    return described | {"observation": {key: [shape[2:], kind] for key, (shape, kind) in shown.items()}}


@dataclass(frozen=True)
class StoredStudent:
    weights: dict[str, np.ndarray]
    network: dict[str, Any]  # its name and options
    spec: dict[str, Any]
    trained_on: list[str]
    backend: str = "torch"
    met_nethack: bool = False  # in training, in demonstrations, or through the weights that it started from
    action_set: ActionSet = "compact"
    verbs: Sequence[str] | None = None  # unless they were the standard ones
    observation: int = UNSTATED_OBSERVATION  # the version that it was trained on
    features: Sequence[str] = ()  # as its config named them

    def save(self, path: Path) -> None:
        facts = {key: value for key, value in vars(self).items() if key != "weights" and value is not None}
        header = versioned("student", facts)
        weights = {name: np.array(array, order="C") for name, array in self.weights.items()}
        # One metadata key, because safetensors writes several in a random order.
        write_atomically(path, safetensors.numpy.save(weights, {"ued": json.dumps(header)}))

    @classmethod
    def read(cls, path: Path) -> Self:
        header = {key: value for key, value in read_header(path).items() if key in cls.__annotations__}
        if header.get("backend", "torch") not in NETWORK_KINDS:
            raise InputError(f"cannot read a student from {path}: its backend is unknown")
        # Students that do not name their action set are from when there were two.
        header.setdefault("action_set", "keyboard" if header["spec"].get("actions") == KEYBOARD_SIZE else "compact")
        return cls(safetensors.numpy.load_file(path), **header)

    def network_maker(self, network: Any = None) -> Component:
        """A custom network's code runs only if the caller names it in `network`."""
        name, kind = self.network["name"], NETWORK_KINDS[self.backend]
        if network is None and not kind.built_in_name(name):
            raise InputError(
                f"this student has the custom network {name}. If you trust that code, pass --network {name}"
            )
        return component(kind, self.network | {"name": network or name}, "student.network_options")

    def fits(self, spec: Spec, any_size: bool = False) -> bool:
        loosen = _any_size if any_size else dict
        return loosen(describe_spec(spec, list(self.spec["observation"]))) == loosen(self.spec)

    def check_fits(self, spec: Spec, any_size: bool = False) -> None:
        if not self.fits(spec, any_size):
            raise InputError(
                f"this student was trained on {', '.join(self.trained_on)}, with other observations or actions. "
                "Name a suite or levels of that world."
            )

    def interface(self, features: Sequence[Any] = ()) -> Interface:
        """A custom feature's code runs only if the caller names it in `features`."""
        named = {name_of_feature(each): each for each in features}
        for stored in self.features:
            if not (FEATURE.built_in_name(stored) or name_of_feature(stored) in named):
                raise InputError(f"this student reads a custom feature. If you trust it, pass --feature {stored}")
        own = tuple(feature_named(named.get(name_of_feature(stored), stored)) for stored in self.features)
        return Interface(self.action_set, None, self.observation, own).with_verbs(self.verbs)

    def player(self, network: Any = None) -> Player:
        if not self._is_small(network):
            self.network_maker(network)  # refuses custom code now
        return Player(partial(self._policy, network), [self.weights], partial(self._layout, network))

    def _is_small(self, network: Any) -> bool:
        return self.backend == "torch" and (network or self.network["name"]) == "small"

    def greedy_player(self, network: Any = None) -> Player:
        self.network_maker(network)
        return Player(lambda spec, slots: Greedy(self._policy(network, spec, slots)), [self.weights])

    def _layout(self, network: Any, spec: Spec) -> Layout | None:
        """For `small`, torch is never imported."""
        from ued.students.layers.stack import Stack

        self.check_fits(spec)
        stack: Stack | None = None
        if self._is_small(network):
            stack = Stack.small(spec, self.network)
        elif self.backend == "torch":
            from ued.students.torch.building import stack_for

            stack = stack_for(self.network_maker(network), spec)
        if stack:
            stack.check(self.weights)
        return stack and stack.for_actors(value_heads=1)

    def _policy(self, network: Any, spec: Spec, slots: int) -> Appraiser:
        make_network = self.network_maker(network)
        self.check_fits(spec, takes_any_size(make_network.target))
        if self.backend == "jax":
            from ued.students.jax.model import Model
            from ued.students.jax.policy import JaxPolicy

            return JaxPolicy(Model(make_network, spec))
        from ued.students.torch.building import frozen_policy

        return frozen_policy(make_network, spec)
