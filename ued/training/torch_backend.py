"""Builds the torch student from a config, or from stored weights."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np
import torch

from ued.config import Config
from ued.config.components import Component
from ued.core import InputError
from ued.core.seeds import stream
from ued.core.world import Spec
from ued.levels.worlds import make_world
from ued.students.networks import check_network
from ued.students.torch.devices import pick_device
from ued.students.torch.policy import NetworkPolicy
from ued.students.torch.ppo import Ppo
from ued.training.loop import Loop

__all__ = ["build_network", "make_loop", "make_policy", "pick_device"]


@contextmanager
def seeded(rng: np.random.Generator) -> Iterator[None]:
    """Layers draw from torch's global state, which is the user's."""
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(int(rng.integers(2**63)))
        yield


def build_network(make_network: Component, spec: Spec, weights: dict[str, np.ndarray] | None) -> Any:
    if spec.continuous:
        raise InputError("the torch student needs discrete actions. Set student.backend=jax.")
    network = make_network(spec)
    check_network(network, spec)
    if weights is not None:
        try:
            network.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})
        except RuntimeError as error:
            raise InputError(f"the stored weights do not fit the network: {' '.join(str(error).split())}") from None
    return network


def make_loop(config: Config, teacher: Any, space: Any, initial: dict[str, np.ndarray] | None = None) -> Loop:
    settings = config.student
    with ExitStack() as stack:
        worlds = []
        for share in np.array_split(range(settings.slots), settings.groups):
            worlds.append(make_world(space, len(share), config.workers, config.reward, config.calendar, config.actions))
            stack.callback(worlds[-1].close)

        def make_student(index: int) -> Ppo:
            with seeded(rng := stream(config.seed, f"student {index}")):
                network = build_network(config.make_network, worlds[0].spec, initial)
                return Ppo(network, worlds[0].spec, settings, rng, pick_device(config.device))

        loop = Loop(teacher, worlds, make_student, settings, stream(config.seed, "games"))
        stack.pop_all()
        return loop


def make_policy(make_network: Component, weights: dict[str, np.ndarray], spec: Spec, slots: int) -> NetworkPolicy:
    with seeded(stream(0, "policy")):
        return NetworkPolicy(build_network(make_network, spec, weights), slots)
