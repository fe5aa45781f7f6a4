"""One step of the small network for one game. `ued.students.torch.small` is the same network in plain form.

Most inputs and most activations are zero, and their rows of a matrix are never read. No other game takes part, so
a result never depends on which games share a process.
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ued.core.kernels import inner
from ued.students.compiled.lanes import add_rows_by_1, add_rows_by_32, add_rows_by_64
from ued.students.compiled.layout import DIRECTION_WIDTH, DIRECTIONS, TRIPLES, SmallLayout, pool_scale

_PER_BYTE = np.float32(1 / 255)
_ZERO, _ONE = np.float32(0), np.float32(1)


class Seen(NamedTuple):
    """One game's observation. What its action set lacks is empty."""

    crop: np.ndarray  # flat
    vitals: np.ndarray
    directions: np.ndarray
    crossings: np.ndarray
    neighbours: np.ndarray
    message: np.ndarray
    items: np.ndarray
    item_kinds: np.ndarray
    mask: np.ndarray


class Activations(NamedTuple):
    """Room to work in."""

    inputs: np.ndarray  # the crop, the vitals, `directions`, and then `pools`
    directions: np.ndarray  # [direction, unit]
    pools: np.ndarray  # [group, unit]
    items: np.ndarray  # [place, unit]
    pool_of: np.ndarray  # [place]
    pool_scales: np.ndarray
    features: np.ndarray  # of one direction or item
    present_and_past: np.ndarray
    present: np.ndarray
    past: np.ndarray  # the next memory
    gates: np.ndarray
    context: np.ndarray
    heads: np.ndarray
    plain_logits: np.ndarray
    values: np.ndarray
    logits: np.ndarray
    policy: np.ndarray
    used: np.ndarray  # indices of the inputs that are not zero

    @classmethod
    def of(cls, layout: SmallLayout) -> "Activations":
        zeros = partial(np.zeros, dtype=np.float32)
        inputs, both = zeros(layout.dtype["encode"].shape[0]), zeros(layout.width + layout.memory_size)
        described = inputs[layout.flat_inputs :].reshape(-1, DIRECTION_WIDTH)
        heads, first_value = zeros(layout.dtype["heads"].shape[1]), layout.first_logit + layout.plain_actions
        return cls(
            inputs=inputs,
            directions=described[:DIRECTIONS],
            pools=described[DIRECTIONS:],
            items=zeros((sum(layout.places), DIRECTION_WIDTH)),
            pool_of=np.repeat(np.arange(len(layout.places)), np.array(layout.places, np.int64)),
            pool_scales=np.array([pool_scale(places) for places in layout.places], np.float32),
            features=zeros(max(layout.direction_inputs, layout.item_inputs)),
            present_and_past=both,
            present=both[: layout.width],
            past=both[layout.width :],
            gates=zeros(2 * layout.memory_size),
            context=zeros(layout.width),
            heads=heads,
            plain_logits=heads[layout.first_logit : first_value],
            values=heads[first_value:],
            logits=zeros(layout.actions),
            policy=zeros(layout.actions),
            used=np.zeros(max(len(inputs), len(both)), np.uint32),
        )


@inner()
def _linear(matrix: Any, bias: Any, inputs: Any, outputs: Any, used: Any) -> None:
    count = 0
    for row in range(len(matrix)):
        used[count] = row
        count += inputs[row] != 0
    for column in range(len(bias)):
        outputs[column] = bias[column]
    rows, first = used[:count], 0
    while first + 64 <= len(bias):
        add_rows_by_64(matrix, inputs, rows, outputs, first)
        first += 64
    if first + 32 <= len(bias):
        add_rows_by_32(matrix, inputs, rows, outputs, first)
        first += 32
    for column in range(first, len(bias)):
        add_rows_by_1(matrix, inputs, rows, outputs, column)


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
def _pool_items(weights: Any, seen: Any, work: Any) -> None:
    work.pools[:] = 0
    for place in range(len(seen.item_kinds)):
        if seen.item_kinds[place]:
            described, pool = work.items[place], work.pool_of[place]
            _scale(seen.items[place], work.features)
            _linear(weights.describe_item, weights.describe_item_bias, work.features, described, work.used)
            _add(described, weights.kinds[seen.item_kinds[place]])
            _relu(described)
            for unit in range(DIRECTION_WIDTH):
                work.pools[pool, unit] += work.pool_scales[pool] * described[unit]


@inner()
def _perceive(weights: Any, seen: Any, work: Any) -> None:
    _scale(seen.crop, work.inputs)
    _scale(seen.vitals, work.inputs[len(seen.crop) :])
    _pool_items(weights, seen, work)
    for direction in range(DIRECTIONS):
        described = work.directions[direction]
        _scale(seen.directions[direction], work.features)
        if len(weights.describe) > seen.directions.shape[1]:
            _scale(seen.crossings[direction], work.features[seen.directions.shape[1] :])
        _linear(weights.describe, weights.describe_bias, work.features, described, work.used)
        _add(described, weights.species[seen.neighbours[direction, 0]])
        _add(described, weights.symbols[seen.neighbours[direction, 1]])
        _relu(described)
    present = work.present
    _linear(weights.encode, weights.encode_bias, work.inputs, present, work.used)
    if len(weights.triples):
        _read_message(weights.triples, seen.message, present)
    _relu(present)


@inner(error_model="numpy")
def forward(weights: Any, seen: Any, memory: Any, work: Any) -> None:
    """Fills `work`."""
    _perceive(weights, seen, work)
    _linear(weights.gates, weights.gates_bias, work.present_and_past, work.gates, work.used)
    past = work.past
    for unit in range(len(memory)):
        gate = _ONE / (_ONE + np.exp(-work.gates[unit]))
        past[unit] = (_ONE - gate) * memory[unit] + gate * work.gates[len(memory) + unit]
    _linear(weights.combine, weights.combine_bias, work.present_and_past, work.context, work.used)
    _relu(work.context)
    _linear(weights.heads, weights.heads_bias, work.context, work.heads, work.used)


@inner()
def _point(described: Any, query: Any, logit: float) -> float:
    for unit in range(DIRECTION_WIDTH):
        logit += described[unit] * query[unit]
    return logit


@inner(error_model="numpy")
def sample(work: Any, moves: Any, mask: Any, uniform: float) -> tuple[int, float, float]:
    """An action, its log probability, and the entropy as a fraction of its maximum. An empty `mask` allows all."""
    policy, logits, plain = work.policy, work.logits, len(work.plain_logits)
    for action in range(plain):
        logits[action] = work.plain_logits[action]
    for action in range(len(moves)):
        logits[action] = _point(work.directions[moves[action]], work.heads, logits[action])
    for place in range(len(work.items)):
        is_allowed = mask[plain + place]
        logits[plain + place] = _point(work.items[place], work.heads[DIRECTION_WIDTH:], _ZERO) if is_allowed else _ZERO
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
