"""Builds the torch student from a config, or from stored weights."""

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
from ued.students.torch.actor import pick_device
from ued.students.torch.policy import NetworkPolicy
from ued.students.torch.ppo import Ppo
from ued.training.loop import Loop

__all__ = ["build_network", "make_loop", "make_policy", "pick_device"]


def build_network(make_network: Component, spec: Spec, seed: int, weights: dict[str, np.ndarray] | None = None) -> Any:
    if spec.continuous:
        raise InputError("the torch student needs discrete actions. Set student.backend=jax.")
    with torch.random.fork_rng(devices=[]):  # layers draw from torch's global state, which is the user's
        torch.default_generator.manual_seed(seed)
        network = make_network(spec)
    check_network(network, spec)
    if weights is not None:
        try:
            network.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})
        except RuntimeError as error:
            raise InputError(f"the stored weights do not fit the network: {error}") from None
    return network


def make_loop(config: Config, teacher: Any, space: Any) -> Loop:
    world = make_world(space, config.student.slots, config.workers, config.reward, config.calendar)

    def make_student(index: int) -> Ppo:
        rng = stream(config.seed, f"student {index}")
        network = build_network(config.make_network, world.spec, int(rng.integers(2**63)))
        return Ppo(network, world.spec, config.student, rng, pick_device(config.device))

    try:
        return Loop(teacher, world, make_student, config.student, stream(config.seed, "games"))
    except BaseException:
        world.close()
        raise


def make_policy(make_network: Component, weights: dict[str, np.ndarray], spec: Spec, slots: int) -> NetworkPolicy:
    return NetworkPolicy(build_network(make_network, spec, 0, weights), slots)
