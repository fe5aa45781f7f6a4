"""What lies between the matrix products of `ued.students.compiled.backward`, each in one pass over its arrays."""

from typing import Any

import numpy as np

from ued.core.kernels import kernel
from ued.students.compiled.layout import DIRECTION_WIDTH, DIRECTIONS

_PER_BYTE = np.float32(1 / 255)
_ZERO, _ONE = np.float32(0), np.float32(1)


@kernel()
def scale_bytes(source: Any, target: Any) -> None:
    """Into the first columns of `target`."""
    for row in range(source.shape[0]):
        for column in range(source.shape[1]):
            target[row, column] = np.float32(source[row, column]) * _PER_BYTE


@kernel()
def add_bias_and_rectify(outputs: Any, bias: Any) -> None:
    for row in range(len(outputs)):
        for unit in range(len(bias)):
            outputs[row, unit] = np.maximum(outputs[row, unit] + bias[unit], _ZERO)


@kernel()
def describe(outputs: Any, bias: Any, species: Any, symbols: Any, neighbours: Any) -> None:
    for row in range(len(outputs)):
        of_species, of_symbol = species[neighbours[row, 0]], symbols[neighbours[row, 1]]
        for unit in range(len(bias)):
            outputs[row, unit] = np.maximum(outputs[row, unit] + bias[unit] + of_species[unit] + of_symbol[unit], _ZERO)


@kernel()
def remember(gate: Any, projected: Any, first: Any, states: Any) -> None:
    """`states` begins with each sequence's memory, so its row `row` is the state before that row's step."""
    sequences, size = len(states) - len(gate), gate.shape[1]
    for row in range(len(gate)):
        goes_on, candidate = _ZERO if first[row] else _ONE, projected[row, size:]
        before, after = states[row], states[sequences + row]
        for unit in range(size):
            after[unit] = gate[row, unit] * candidate[unit] + (_ONE - gate[row, unit]) * goes_on * before[unit]


@kernel()
def back_through_memory(of_states: Any, gate: Any, projected: Any, first: Any, states: Any) -> Any:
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


@kernel()
def back_through_rectifier(of_outputs: Any, outputs: Any) -> None:
    for row in range(outputs.shape[0]):
        for unit in range(outputs.shape[1]):
            of_outputs[row, unit] *= np.float32(outputs[row, unit] > 0)


@kernel()
def back_to_directions(of_inputs: Any, of_moves: Any, query: Any, directions: Any) -> Any:
    """Each direction feeds both the first layer and its own move's logit."""
    of_directions = np.empty_like(directions)
    for row in range(len(directions)):
        for direction in range(DIRECTIONS):
            of_around, of_move = of_inputs[row, direction * DIRECTION_WIDTH :], of_moves[row, direction]
            for unit in range(directions.shape[2]):
                is_active = np.float32(directions[row, direction, unit] > 0)
                of_directions[row, direction, unit] = (of_around[unit] + of_move * query[row, unit]) * is_active
    return of_directions
