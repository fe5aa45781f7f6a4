"""Builds a torch network, fresh or from stored weights."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch

from ued.core import InputError
from ued.core.chunks import Weights
from ued.core.seeds import stream
from ued.core.world import Spec
from ued.students.layers.stack import Stack
from ued.students.networks import check_network
from ued.students.settings import PpoSettings
from ued.students.torch.masked import MaskedNetwork
from ued.students.torch.policy import TorchPolicy
from ued.students.torch.ppo import masked_for
from ued.students.torch.small import stack_of

MakeNetwork = Callable[[Spec], Any]


@contextmanager
def seeded(rng: np.random.Generator) -> Iterator[None]:
    """Layers draw from torch's global state, which is the user's."""
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(int(rng.integers(2**63)))
        yield


def build_network(make_network: MakeNetwork, spec: Spec, weights: Weights | None = None) -> Any:
    if spec.units:
        raise InputError(
            "the torch student takes one action a step, and cannot command units. Set student.backend=jax."
        )
    network = make_network(spec)
    check_network(network, spec)
    if weights is not None:
        MaskedNetwork(network).load_weights(weights)
    return network


def stack_for(make_network: MakeNetwork, spec: Spec) -> Stack | None:
    with seeded(stream(0, "policy")):
        return stack_of(build_network(make_network, spec))


def frozen_policy(make_network: MakeNetwork, spec: Spec) -> TorchPolicy:
    """For stored weights. It runs on the CPU, where games repeat exactly."""

    def make_masked() -> MaskedNetwork:
        with seeded(stream(0, "policy")):
            return masked_for(build_network(make_network, spec), spec, PpoSettings()).eval()

    return TorchPolicy(make_masked, torch.device("cpu"))


def acting_policy(make_network: MakeNetwork, spec: Spec, settings: PpoSettings, device: torch.device) -> TorchPolicy:
    """For a student in training, whose weights come with each chunk."""

    def make_masked() -> MaskedNetwork:
        with seeded(stream(0, "policy")):
            return masked_for(build_network(make_network, spec), spec, settings)

    return TorchPolicy(make_masked, device, bool(settings.capture))
