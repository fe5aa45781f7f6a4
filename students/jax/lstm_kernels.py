"""Both passes of an LSTM through a sequence. `ued.students.jax.lstm` is the same in plain form.

Arrays are [time, slot, unit]. A call works on the slots from `begin` to `end`, so that threads can share a sequence.
"""

import numpy as np

from ued.core.kernels import inner, kernel
from ued.students.jax.tiles import multiply

_VECTORISED = {"error_model": "numpy", "fastmath": {"contract"}}
_HALF, _ONE, _SATURATED = np.float32(0.5), np.float32(1), np.float32(9)
# Lambert's continued fraction for tanh, cut off at the seventh power.
_ODD = tuple(map(np.float32, (135135, 17325, 378, 1)))
_EVEN = tuple(map(np.float32, (135135, 62370, 3150, 28)))


@inner(inline="always", **_VECTORISED)
def _tanh(x: np.float32) -> np.float32:
    """From that of x / 2. Unlike the C library's, it can be done for a whole register at once. A NaN stays one."""
    half = _HALF * (_SATURATED if x > _SATURATED else -_SATURATED if x < -_SATURATED else x)
    square = half * half
    above = half * (_ODD[0] + square * (_ODD[1] + square * (_ODD[2] + square * _ODD[3])))
    below = _EVEN[0] + square * (_EVEN[1] + square * (_EVEN[2] + square * _EVEN[3]))
    return (above + above) * below / (above * above + below * below)


@inner(**_VECTORISED)
def _open_gates(from_input: np.ndarray, from_memory: np.ndarray, gates: np.ndarray) -> None:
    sigmoids = len(gates) // 4 * 3
    for unit in range(sigmoids):
        gates[unit] = _HALF * _tanh(_HALF * (from_input[unit] + from_memory[unit])) + _HALF
    from_input, from_memory, candidate = from_input[sigmoids:], from_memory[sigmoids:], gates[sigmoids:]
    for unit in range(len(candidate)):
        candidate[unit] = _tanh(from_input[unit] + from_memory[unit])


@inner(inline="always")
def _quarters(gates: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    size = len(gates) // 4
    return gates[:size], gates[size : 2 * size], gates[2 * size : 3 * size], gates[3 * size :]


@inner(**_VECTORISED)
def _scale(values: np.ndarray, factor: np.float32, scaled: np.ndarray) -> None:
    for unit in range(len(values)):
        scaled[unit] = factor * values[unit]


@inner(**_VECTORISED)
def _update(gates: np.ndarray, old_cell: np.ndarray, cell: np.ndarray, output: np.ndarray) -> None:
    enter, forget, show, candidate = _quarters(gates)
    for unit in range(len(cell)):
        cell[unit] = forget[unit] * old_cell[unit] + enter[unit] * candidate[unit]
    for unit in range(len(cell)):
        output[unit] = show[unit] * _tanh(cell[unit])


@kernel(nogil=True)
def forward(
    begin: int,
    end: int,
    strips: np.ndarray,
    table: np.ndarray,
    places: np.ndarray,
    keep: np.ndarray,
    memory: np.ndarray,
    outputs: np.ndarray,
    previous: np.ndarray,
    cells: np.ndarray,
    gates: np.ndarray,
) -> None:
    """Advances `memory` in place, and fills the arrays after it. `previous` and `cells` are what each step read."""
    size = outputs.shape[2]
    from_memory = np.empty((end - begin, 4 * size), np.float32)
    for time in range(len(keep)):
        for slot in range(begin, end):
            _scale(outputs[time - 1, slot] if time else memory[slot, :size], keep[time, slot], previous[time, slot])
            _scale(memory[slot, size:], keep[time, slot], cells[time, slot])
        multiply(previous[time, begin:end], strips, from_memory)
        for slot in range(begin, end):
            _open_gates(table[places[time, slot]], from_memory[slot - begin], gates[time, slot])
            _update(gates[time, slot], cells[time, slot], memory[slot, size:], outputs[time, slot])
    for slot in range(begin, end):
        _scale(outputs[-1, slot], _ONE, memory[slot, :size])


@inner(**_VECTORISED)
def _undo_update(
    gates: np.ndarray, old_cell: np.ndarray, d_output: np.ndarray, d_memory: np.ndarray, d_gates: np.ndarray
) -> None:
    """Takes the cell's half of `d_memory` a step back. Each loop writes one array, or it would not be vectorised."""
    size = len(old_cell)
    enter, forget, show, candidate = _quarters(gates)
    d_enter, d_forget, d_show, d_candidate = _quarters(d_gates)
    d_hidden, d_cell, squashed = d_memory[:size], d_memory[size:], d_candidate
    for unit in range(size):
        squashed[unit] = _tanh(forget[unit] * old_cell[unit] + enter[unit] * candidate[unit])
    for unit in range(size):
        d_hidden[unit] += d_output[unit]
    for unit in range(size):
        d_cell[unit] += d_hidden[unit] * show[unit] * (_ONE - squashed[unit] * squashed[unit])
    for unit in range(size):
        d_show[unit] = d_hidden[unit] * squashed[unit] * show[unit] * (_ONE - show[unit])
    for unit in range(size):
        d_enter[unit] = d_cell[unit] * candidate[unit] * enter[unit] * (_ONE - enter[unit])
    for unit in range(size):
        d_forget[unit] = d_cell[unit] * old_cell[unit] * forget[unit] * (_ONE - forget[unit])
    for unit in range(size):
        d_candidate[unit] = d_cell[unit] * enter[unit] * (_ONE - candidate[unit] * candidate[unit])
    for unit in range(size):
        d_cell[unit] *= forget[unit]


@kernel(nogil=True)
def backward(
    begin: int,
    end: int,
    strips: np.ndarray,
    keep: np.ndarray,
    cells: np.ndarray,
    d_outputs: np.ndarray,
    d_memory: np.ndarray,
    gates: np.ndarray,
) -> None:
    """Takes `d_memory` back to the first step, and replaces `gates` with the gradient of their sums.

    `strips` are of the transposed weights.
    """
    size = cells.shape[2]
    d_gates, d_previous = np.empty((end - begin, 4 * size), np.float32), np.empty((end - begin, size), np.float32)
    for time in range(len(keep) - 1, -1, -1):
        for slot in range(begin, end):
            d_own = d_gates[slot - begin]
            _undo_update(gates[time, slot], cells[time, slot], d_outputs[time, slot], d_memory[slot], d_own)
            _scale(d_own, _ONE, gates[time, slot])
        multiply(d_gates, strips, d_previous)
        for slot in range(begin, end):
            _scale(d_previous[slot - begin], keep[time, slot], d_memory[slot, :size])
            _scale(d_memory[slot, size:], keep[time, slot], d_memory[slot, size:])
