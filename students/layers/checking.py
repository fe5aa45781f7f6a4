"""Compares a layer's three forms, since a slip in a kernel or a gradient would otherwise only make learning worse."""

from typing import Any

import numba
import numpy as np

from ued.core import InputError
from ued.students.layers.weights import Layer, Part

_STEPS, _SLOTS = 5, 3


def _compare(found: np.ndarray, expected: Any, what: str) -> None:
    expected = expected.detach().numpy()
    if not np.allclose(found.reshape(expected.shape), expected, rtol=1e-3, atol=1e-4):
        raise InputError(f"{what} is not as the layer's torch form has it")


def check_layer(layer: Layer, width: int) -> None:
    """Raises an InputError that names the form which differs. `width` is that of its inputs and outputs."""
    import torch

    rng = np.random.default_rng(0)
    inputs, of_outputs = rng.normal(size=(2, _STEPS, _SLOTS, width)).astype(np.float32)
    memory = rng.normal(size=(_SLOTS, layer.memory_size)).astype(np.float32)
    first = np.arange(_STEPS * _SLOTS).reshape(_STEPS, _SLOTS) % 7 == 1
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(0)
        modules = {name: torch.nn.Linear(part.inputs, part.outputs) for name, part in layer.parts.items()}
    given = torch.tensor(inputs, requires_grad=True)
    expected, last_memory = layer.torch(modules, given, torch.tensor(memory), torch.tensor(first))
    expected.backward(torch.tensor(of_outputs))

    arrays = {name: [each.detach().numpy() for each in module.parameters()] for name, module in modules.items()}
    parts = {name: Part(*own, *map(np.zeros_like, own)) for name, own in arrays.items()}
    outputs, back = layer.batch(parts, inputs.reshape(-1, width), memory, first.ravel())
    _compare(outputs, expected, "the output of `batch`")
    _compare(back(of_outputs.reshape(-1, width)), given.grad, "the gradient of the inputs")
    for name, module in modules.items():
        _compare(parts[name].of_weight, module.weight.grad, f"the gradient of {name}")
        _compare(parts[name].of_bias, module.bias.grad, f"the gradient of the bias of {name}")

    step, outputs = numba.njit(layer.step, error_model="numpy"), np.zeros_like(inputs)
    weights = np.concatenate(
        [[], *(np.vstack([weight.T, bias]).ravel() for weight, bias in arrays.values())], dtype="f"
    )
    for time, slot in np.ndindex(first.shape):
        memory[slot] *= not first[time, slot]
        step(weights, inputs[time, slot], memory[slot], outputs[time, slot])
    _compare(outputs, expected, "the output of `step`")
    _compare(memory, last_memory, "the memory after `step`")
