"""The small network over a minibatch, and its gradient by hand. Autograd takes twice as long, and tests compare them.

Arrays are [row, ...], where the rows are the sequences of each step in turn.
"""

import numpy as np

from ued.core.world import Spec
from ued.students.compiled.items import Arrays, ItemsPass
from ued.students.compiled.layout import DIRECTION_WIDTH, DIRECTIONS

_PER_BYTE = np.float32(1 / 255)
_HEADS = ("directions.query", "policy", "value")
_EMBEDDINGS = ("directions.species.weight", "directions.symbols.weight")


def _relu(values: np.ndarray) -> np.ndarray:
    return np.maximum(values, 0, out=values)


def _sum_of_rows(matrix: np.ndarray) -> np.ndarray:
    return np.ones(len(matrix), np.float32) @ matrix  # several times as quick as `sum`


class SmallPass:
    """Making one is the forward pass. `weights` have torch's names, and the inputs are [time, sequence, ...]."""

    def __init__(self, weights: Arrays, spec: Spec, observation: Arrays, memory: np.ndarray, first: np.ndarray) -> None:
        self._weights, self._moves, self._rows = weights, list(spec.moves), first.size
        self._items = ItemsPass(weights, spec.places, observation, self._rows) if spec.places else None
        self._perceive(observation)
        self._remember(memory, first)
        self._context = _relu(self._linear("combine", self._present_and_past))
        self._query, self.logits, values = (self._linear(name, self._context) for name in _HEADS)
        self.logits[:, :DIRECTIONS] += np.einsum("rdu,ru->rd", self._directions, self._query)[:, self._moves]
        self._plain_actions, self.values = self.logits.shape[1], values[:, 0]
        if self._items:
            self.logits = np.hstack([self.logits, self._items.logits(self._linear("items.query", self._context))])

    def _linear(self, name: str, inputs: np.ndarray) -> np.ndarray:
        outputs = inputs @ self._weights[f"{name}.weight"].T
        outputs += self._weights[f"{name}.bias"]
        return outputs

    def _perceive(self, observation: Arrays) -> None:
        rows = self._rows
        self._features = observation["directions"].reshape(rows * DIRECTIONS, -1).astype(np.float32)
        self._features *= _PER_BYTE
        self._neighbours = observation["neighbours"].reshape(-1, 2).T
        described = self._linear("directions.describe", self._features)
        for name, indices in zip(_EMBEDDINGS, self._neighbours, strict=True):
            described += self._weights[name].take(indices, axis=0)
        self._directions = _relu(described).reshape(rows, DIRECTIONS, DIRECTION_WIDTH)

        flat = np.concatenate([observation[key].reshape(rows, -1) for key in ("crop", "vitals")], axis=1)
        pools = [self._items.pools] if self._items else []
        self._inputs = np.concatenate([flat * _PER_BYTE, self._directions.reshape(rows, -1), *pools], axis=1)
        self._flat_inputs = flat.shape[1]
        self._present = _relu(self._linear("encode", self._inputs))

    def _remember(self, memory: np.ndarray, first: np.ndarray) -> None:
        gate, candidate = np.split(self._linear("memory.project", self._present).reshape(*first.shape, -1), 2, -1)
        self._gate = 0.5 * np.tanh(0.5 * gate) + 0.5  # the sigmoid, in a form that cannot overflow
        self._goes_on = (~first[..., None]).astype(np.float32)
        self._candidate, self._keep = candidate, (1 - self._gate) * self._goes_on
        self._states = np.concatenate([memory[None], self._gate * candidate])
        for time, keep in enumerate(self._keep):
            self._states[time + 1] += keep * self._states[time]
        self._present_and_past = np.concatenate([self._present, self._states[1:].reshape(self._rows, -1)], axis=1)

    def backward(self, of_logits: np.ndarray, of_values: np.ndarray, gradients: Arrays) -> None:
        """From the loss's gradients of the outputs, overwrite `gradients` with those of the weights."""
        weights, self._gradients = self._weights, gradients
        of_moves = np.empty((self._rows, DIRECTIONS), np.float32)
        of_moves[:, self._moves] = of_logits[:, :DIRECTIONS]
        of_plain, of_places = np.split(of_logits, [self._plain_actions], axis=1)
        of_query = np.einsum("rd,rdu->ru", of_moves, self._directions)
        of_heads = dict(zip(_HEADS, (of_query, of_plain, of_values[:, None]), strict=True))
        if self._items:
            of_heads["items.query"] = self._items.of_query(of_places)
        for name, of_head in of_heads.items():
            self._note(name, self._context, of_head)
        of_context = np.hstack(list(of_heads.values())) @ np.vstack([weights[f"{name}.weight"] for name in of_heads])
        of_context *= self._context > 0
        self._note("combine", self._present_and_past, of_context)

        of_both, width = of_context @ weights["combine.weight"], self._present.shape[1]
        of_gates = self._back_through_memory(of_both[:, width:])
        self._note("memory.project", self._present, of_gates)
        of_present = of_gates @ weights["memory.project.weight"]
        of_present += of_both[:, :width]
        of_present *= self._present > 0
        self._note("encode", self._inputs, of_present)

        of_inputs = of_present @ weights["encode.weight"][:, self._flat_inputs :]
        of_around, of_pools = np.split(of_inputs, [DIRECTIONS * DIRECTION_WIDTH], axis=1)
        if self._items:
            of_described = self._items.of_described(of_pools, gradients["items.kinds.weight"])
            self._note("items.describe", self._items.features, of_described)
        of_directions = of_around.reshape(self._directions.shape)
        of_directions += np.einsum("rd,ru->rdu", of_moves, self._query)
        of_directions *= self._directions > 0
        self._back_through_directions(of_directions.reshape(-1, DIRECTION_WIDTH))

    def _note(self, name: str, inputs: np.ndarray, of_outputs: np.ndarray) -> None:
        np.matmul(of_outputs.T, inputs, out=self._gradients[f"{name}.weight"])
        self._gradients[f"{name}.bias"][:] = _sum_of_rows(of_outputs)

    def _back_through_memory(self, of_past: np.ndarray) -> np.ndarray:
        of_states = of_past.copy().reshape(self._keep.shape)
        for time in reversed(range(1, len(of_states))):
            of_states[time - 1] += self._keep[time] * of_states[time]
        of_candidate = of_states * self._gate
        of_gate = of_candidate * (1 - self._gate) * (self._candidate - self._goes_on * self._states[:-1])
        return np.concatenate([of_gate, of_candidate], -1).reshape(self._rows, -1)

    def _back_through_directions(self, of_described: np.ndarray) -> None:
        self._note("directions.describe", self._features, of_described)
        for name, indices in zip(_EMBEDDINGS, self._neighbours, strict=True):
            met = np.flatnonzero(np.bincount(indices)).astype(indices.dtype)
            self._gradients[name][:] = 0
            self._gradients[name][met] = (met[:, None] == indices).astype(np.float32) @ of_described
