"""Builds the JAX student from a config, or from stored weights."""

from typing import Any

import numpy as np

from ued.config import Config
from ued.config.components import Component
from ued.core import InputError
from ued.core.seeds import stream
from ued.core.world import Spec
from ued.students.jax.model import Model, pick_device
from ued.students.jax.policy import JaxPolicy
from ued.students.jax.ppo import Ppo, Student
from ued.training.compiled_loop import CompiledLoop

__all__ = ["make_loop", "make_policy", "pick_device"]


def _check_fit(model: Model, weights: dict[str, np.ndarray]) -> None:
    if model.shapes != {name: array.shape for name, array in weights.items()}:
        raise InputError("the stored weights do not fit the network")


def make_loop(config: Config, teacher: Any, space: Any, initial: dict[str, np.ndarray] | None = None) -> CompiledLoop:
    rules = space.make_rules()
    ppo = Ppo(rules, Model(config.make_network, rules.spec), config.student)
    if initial:
        _check_fit(ppo.model, initial)

    def make_student(index: int) -> Student:
        return ppo.new_student(initial or ppo.model.initial_weights(stream(config.seed, f"student {index}")))

    return CompiledLoop(teacher, rules, ppo, make_student, stream(config.seed, "games"), pick_device(config.device))


def make_policy(make_network: Component, weights: dict[str, np.ndarray], spec: Spec, slots: int) -> JaxPolicy:
    model = Model(make_network, spec)
    _check_fit(model, weights)
    return JaxPolicy(model, weights, slots)
