"""One step of the small network for one game. `ued.students.torch.small` is the same network in plain form.

Most inputs and most activations are zero, and their rows of a matrix are never read. No other game takes part, so
a result never depends on which games share a process.
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ued.core.kernels import inner
from ued.students.compiled.layout import DIRECTION_WIDTH, DIRECTIONS, TRIPLES, SmallLayout

_PER_BYTE = np.float32(1 / 255)
_ZERO, _ONE = np.float32(0), np.float32(1)


class Activations(NamedTuple):
    """Room to work in."""

    inputs: np.ndarray  # the crop, the vitals, and then `directions`
    directions: np.ndarray  # [direction, unit]
    features: np.ndarray  # of one direction
    present_and_past: np.ndarray
    present: np.ndarray
    past: np.ndarray  # the next memory
    gates: np.ndarray
    context: np.ndarray
    heads: np.ndarray
    policy: np.ndarray
    used: np.ndarray  # indices of the inputs that are not zero

    @classmethod
    def of(cls, layout: SmallLayout) -> "Activations":
        zeros = partial(np.zeros, dtype=np.float32)
        inputs, both = zeros(layout.dtype["encode"].shape[0]), zeros(layout.width + layout.memory_size)
        return cls(
            inputs=inputs,
            directions=inputs[layout.flat_inputs :].reshape(DIRECTIONS, DIRECTION_WIDTH),
            features=zeros(layout.direction_inputs),
            present_and_past=both,
            present=both[: layout.width],
            past=both[layout.width :],
            gates=zeros(2 * layout.memory_size),
            context=zeros(layout.width),
            heads=zeros(layout.dtype["heads"].shape[1]),
            policy=zeros(layout.actions),
            used=np.zeros(max(len(inputs), len(both)), np.uint32),
        )


@inner(fastmath={"contract"})
def _linear(matrix: Any, bias: Any, inputs: Any, outputs: Any, used: Any) -> None:
    count = 0
    for row in range(len(matrix)):
        used[count] = row
        count += inputs[row] != 0
    for column in range(len(bias)):
        outputs[column] = bias[column]
    for index in range(0, count - 3, 4):  # four rows for each pass over the outputs
        a, b, c, d = used[index], used[index + 1], used[index + 2], used[index + 3]
        at_a, at_b, at_c, at_d = inputs[a], inputs[b], inputs[c], inputs[d]
        for column in range(len(bias)):
            total = outputs[column] + at_a * matrix[a, column] + at_b * matrix[b, column]
            outputs[column] = total + at_c * matrix[c, column] + at_d * matrix[d, column]
    for index in range(count - count % 4, count):
        row = used[index]
        value = inputs[row]
        for column in range(len(bias)):
            outputs[column] += value * matrix[row, column]


@inner()
def _add(outputs: Any, row: Any) -> None:
    for column in range(len(row)):
        outputs[column] += row[column]


@inner()
def _relu(values: Any) -> None:
    for index in range(len(values)):
        values[index] = max(values[index], _ZERO)


@inner()
def _scale(source: Any, target: Any) -> None:
    for index in range(len(source)):
        target[index] = np.float32(source[index]) * _PER_BYTE


@inner()
def _read_message(triples: Any, letters: Any, present: Any) -> None:
    for place in range(len(letters) - 2):
        triple = 961 * np.int64(letters[place]) + 31 * np.int64(letters[place + 1]) + np.int64(letters[place + 2])
        if triple % TRIPLES:
            _add(present, triples[triple % TRIPLES])


@inner()
def _perceive(weights: Any, game: Any, work: Any) -> None:
    crop = game.crop.flat
    for index in range(game.crop.size):
        work.inputs[index] = np.float32(crop[index]) * _PER_BYTE
    _scale(game.vitals, work.inputs[game.crop.size :])
    for direction in range(DIRECTIONS):
        described = work.directions[direction]
        _scale(game.directions[direction], work.features)
        _linear(weights.describe, weights.describe_bias, work.features, described, work.used)
        _add(described, weights.species[game.neighbours[direction, 0]])
        _add(described, weights.symbols[game.neighbours[direction, 1]])
        _relu(described)
    present = work.present
    _linear(weights.encode, weights.encode_bias, work.inputs, present, work.used)
    if len(weights.triples):
        _read_message(weights.triples, game.message, present)
    _relu(present)


@inner(error_model="numpy")
def forward(weights: Any, game: Any, memory: Any, work: Any) -> None:
    """Fills `work`. `game` is a record of the observation."""
    _perceive(weights, game, work)
    _linear(weights.gates, weights.gates_bias, work.present_and_past, work.gates, work.used)
    past = work.past
    for unit in range(len(memory)):
        gate = _ONE / (_ONE + np.exp(-work.gates[unit]))
        past[unit] = (_ONE - gate) * memory[unit] + gate * work.gates[len(memory) + unit]
    _linear(weights.combine, weights.combine_bias, work.present_and_past, work.context, work.used)
    _relu(work.context)
    _linear(weights.heads, weights.heads_bias, work.context, work.heads, work.used)


@inner()
def value(work: Any, head: int) -> float:
    return work.heads[DIRECTION_WIDTH + len(work.policy) + head]


@inner(error_model="numpy")
def sample(work: Any, moves: Any, mask: Any, uniform: float) -> tuple[int, float, float]:
    """An action, its log probability, and the entropy as a fraction of its maximum. An empty `mask` allows all."""
    policy = work.policy
    logits = work.heads[DIRECTION_WIDTH : DIRECTION_WIDTH + len(policy)]
    for action in range(len(moves)):
        described = work.directions[moves[action]]
        for unit in range(DIRECTION_WIDTH):
            logits[action] += described[unit] * work.heads[unit]
    highest = np.float32(-np.inf)
    for action in range(len(policy)):
        if not len(mask) or mask[action]:
            highest = max(highest, logits[action])
    total = weighted = 0.0
    for action in range(len(policy)):
        policy[action] = np.exp(logits[action] - highest) if not len(mask) or mask[action] else _ZERO
        total += policy[action]
        weighted += policy[action] * (logits[action] - highest)
    chosen, cumulative = 0, np.float64(policy[0])
    while cumulative <= uniform * total and chosen + 1 < len(policy):
        chosen += 1
        cumulative += policy[chosen]
    entropy = np.log(total) - weighted / total
    return chosen, logits[chosen] - highest - np.log(total), entropy / np.log(max(len(policy), 2))
