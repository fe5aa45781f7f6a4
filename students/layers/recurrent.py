"""A GRU whose gate reads only the input (Feng et al., 2024), so one matrix product covers all steps."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ued.core.kernels import kernel
from ued.students.layers.kernels import copy_into, linear, rectify, scratch
from ued.students.layers.weights import Back, Linear, Part, back_through_rectifier

_ZERO, _ONE = np.float32(0), np.float32(1)


class Recurrent:
    """The memory, and then a rectified layer over it and the inputs."""

    def __init__(self, width: int, memory_size: int) -> None:
        self.memory_size = memory_size
        self.parts: Mapping[str, Linear] = {
            "memory.project": Linear(width, 2 * memory_size, 1, ramp=(-3, 2, memory_size)),  # slow units to fast ones
            "combine": Linear(width + memory_size, width),
        }

    def torch(self, parts: Mapping[str, Any], inputs: Any, memory: Any, first: Any) -> tuple[Any, Any]:
        import torch

        gate, candidate = parts["memory.project"](inputs).float().chunk(2, dim=-1)
        gate = gate.sigmoid()
        states = []
        for keep, new in zip((1 - gate) * ~first[..., None], gate * candidate, strict=True):
            states.append(memory := new.addcmul(keep, memory))
        return parts["combine"](torch.cat([inputs, torch.stack(states)], dim=-1)).relu(), memory

    @staticmethod
    def step(weights: np.ndarray, inputs: np.ndarray, memory: np.ndarray, outputs: np.ndarray) -> None:
        projected = scratch(2 * len(memory))
        size = linear(weights, inputs, projected)
        both = scratch(len(inputs) + len(memory))
        copy_into(both, inputs)
        for unit in range(len(memory)):
            gate = _ONE / (_ONE + np.exp(-projected[unit]))
            memory[unit] = (_ONE - gate) * memory[unit] + gate * projected[len(memory) + unit]
        copy_into(both[len(inputs) :], memory)
        linear(weights[size:], both, outputs)
        rectify(outputs)

    def batch(
        self, parts: Mapping[str, Part], inputs: np.ndarray, memory: np.ndarray, first: np.ndarray
    ) -> tuple[np.ndarray, Back]:
        projected = parts["memory.project"](inputs)
        gate = 0.5 * np.tanh(0.5 * projected[:, : self.memory_size]) + 0.5  # the sigmoid, so that it cannot overflow
        states = np.empty((len(memory) + len(inputs), self.memory_size), np.float32)
        states[: len(memory)] = memory
        _remember(gate, projected, first, states)
        both = np.hstack([inputs, states[len(memory) :]])
        outputs = parts["combine"].rectified(both)

        def back(of_outputs: np.ndarray) -> np.ndarray:
            back_through_rectifier(of_outputs, outputs)
            of_inputs, of_states = np.hsplit(parts["combine"].back(both, of_outputs), [inputs.shape[1]])
            of_projected = _back_through_memory(of_states.copy(), gate, projected, first, states)
            return parts["memory.project"].back(inputs, of_projected) + of_inputs

        return outputs, back


@kernel()
def _remember(gate: Any, projected: Any, first: Any, states: Any) -> None:
    """`states` begins with each sequence's memory, so its row `row` is the state before that row's step."""
    sequences, size = len(states) - len(gate), gate.shape[1]
    for row in range(len(gate)):
        goes_on, candidate = _ZERO if first[row] else _ONE, projected[row, size:]
        before, after = states[row], states[sequences + row]
        for unit in range(size):
            after[unit] = gate[row, unit] * candidate[unit] + (_ONE - gate[row, unit]) * goes_on * before[unit]


@kernel()
def _back_through_memory(of_states: Any, gate: Any, projected: Any, first: Any, states: Any) -> Any:
    """The gradient of `projected`. It uses up `of_states`."""
    sequences, size = len(states) - len(gate), gate.shape[1]
    of_projected = np.empty_like(projected)
    for row in range(len(gate) - 1, -1, -1):
        goes_on, candidate = _ZERO if first[row] else _ONE, projected[row, size:]
        opened, before, of_after = gate[row], states[row], of_states[row]
        of_gate, of_candidate = of_projected[row, :size], of_projected[row, size:]
        for unit in range(size):
            of_candidate[unit] = of_after[unit] * opened[unit]
        for unit in range(size):
            of_gate[unit] = of_candidate[unit] * (_ONE - opened[unit]) * (candidate[unit] - goes_on * before[unit])
        if row >= sequences:
            of_before = of_states[row - sequences]
            for unit in range(size):
                of_before[unit] += (_ONE - opened[unit]) * goes_on * of_after[unit]
    return of_projected
