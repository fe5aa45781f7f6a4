"""The small network over a minibatch, and its gradient by hand. Autograd takes twice as long, and tests compare them.

Arrays are [row, ...], where the rows are the sequences of each step in turn.
"""

import numpy as np

from ued.core.world import Spec
from ued.students.compiled import passes
from ued.students.compiled.items import Arrays, ItemsPass
from ued.students.compiled.layout import DIRECTION_WIDTH, DIRECTIONS

_HEADS = ("directions.query", "policy", "value")
_EMBEDDINGS = ("directions.species.weight", "directions.symbols.weight")


def _sum_of_rows(matrix: np.ndarray) -> np.ndarray:
    return np.ones(len(matrix), np.float32) @ matrix  # several times as quick as `sum`


class SmallPass:
    """Making one is the forward pass. `weights` have torch's names, and the inputs are [time, sequence, ...]."""

    def __init__(self, weights: Arrays, spec: Spec, observation: Arrays, memory: np.ndarray, first: np.ndarray) -> None:
        self._weights, self._moves, self._rows = weights, list(spec.moves), first.size
        self._items = ItemsPass(weights, spec.places, observation, self._rows) if spec.places else None
        self._perceive(observation)
        self._remember(memory, first)
        self._context = self._hidden("combine", self._present_and_past)
        self._query, self.logits, values = (self._linear(name, self._context) for name in _HEADS)
        self.logits[:, :DIRECTIONS] += np.einsum("rdu,ru->rd", self._directions, self._query)[:, self._moves]
        self._plain_actions, self.values = self.logits.shape[1], values[:, 0]
        if self._items:
            self.logits = np.hstack([self.logits, self._items.logits(self._linear("items.query", self._context))])

    def _linear(self, name: str, inputs: np.ndarray) -> np.ndarray:
        outputs = inputs @ self._weights[f"{name}.weight"].T
        outputs += self._weights[f"{name}.bias"]
        return outputs

    def _hidden(self, name: str, inputs: np.ndarray) -> np.ndarray:
        outputs = inputs @ self._weights[f"{name}.weight"].T
        passes.add_bias_and_rectify(outputs, self._weights[f"{name}.bias"])
        return outputs

    def _perceive(self, observation: Arrays) -> None:
        rows = self._rows
        features = observation["directions"]
        if features.shape[-1] < self._weights["directions.describe.weight"].shape[1]:
            features = np.concatenate([features, observation["crossings"]], axis=-1)
        features = features.reshape(rows * DIRECTIONS, -1)
        self._features = np.empty(features.shape, np.float32)
        passes.scale_bytes(features, self._features)
        self._neighbours = observation["neighbours"].reshape(-1, 2)
        described = self._features @ self._weights["directions.describe.weight"].T
        species, symbols = (self._weights[name] for name in _EMBEDDINGS)
        passes.describe(described, self._weights["directions.describe.bias"], species, symbols, self._neighbours)
        self._directions = described.reshape(rows, DIRECTIONS, DIRECTION_WIDTH)

        flat = np.concatenate([observation[key].reshape(rows, -1) for key in ("crop", "vitals")], axis=1)
        self._flat_inputs = flat.shape[1]
        self._inputs = np.empty((rows, self._weights["encode.weight"].shape[1]), np.float32)
        passes.scale_bytes(flat, self._inputs)
        pools = [self._items.pools] if self._items else []
        np.concatenate([self._directions.reshape(rows, -1), *pools], axis=1, out=self._inputs[:, self._flat_inputs :])
        self._present = self._hidden("encode", self._inputs)

    def _remember(self, memory: np.ndarray, first: np.ndarray) -> None:
        projected, size = self._linear("memory.project", self._present), memory.shape[1]
        gate = 0.5 * np.tanh(0.5 * projected[:, :size]) + 0.5  # the sigmoid, in a form that cannot overflow
        states = np.empty((len(memory) + self._rows, size), np.float32)
        states[: len(memory)] = memory
        self._recurrence = gate, projected, first.ravel(), states
        passes.remember(*self._recurrence)
        self._present_and_past = np.concatenate([self._present, states[len(memory) :]], axis=1)

    def backward(self, of_logits: np.ndarray, of_values: np.ndarray, gradients: Arrays) -> None:
        """From the loss's gradients of the outputs, overwrite `gradients` with those of the weights."""
        weights, self._gradients = self._weights, gradients
        of_moves = np.empty((self._rows, DIRECTIONS), np.float32)
        of_moves[:, self._moves] = of_logits[:, :DIRECTIONS]
        of_plain, of_places = of_logits[:, : self._plain_actions], of_logits[:, self._plain_actions :]
        of_query = np.einsum("rd,rdu->ru", of_moves, self._directions)
        of_heads = dict(zip(_HEADS, (of_query, of_plain, of_values[:, None]), strict=True))
        if self._items:
            of_heads["items.query"] = self._items.of_query(of_places)
        for name, of_head in of_heads.items():
            self._note(name, self._context, of_head)
        of_context = np.hstack(list(of_heads.values())) @ np.vstack([weights[f"{name}.weight"] for name in of_heads])
        passes.back_through_rectifier(of_context, self._context)
        self._note("combine", self._present_and_past, of_context)

        of_both, width = of_context @ weights["combine.weight"], self._present.shape[1]
        of_gates = passes.back_through_memory(of_both[:, width:].copy(), *self._recurrence)
        self._note("memory.project", self._present, of_gates)
        of_present = of_gates @ weights["memory.project.weight"]
        of_present += of_both[:, :width]
        passes.back_through_rectifier(of_present, self._present)
        self._note("encode", self._inputs, of_present)

        of_inputs = of_present @ weights["encode.weight"][:, self._flat_inputs :]
        if self._items:
            of_pools = of_inputs[:, DIRECTIONS * DIRECTION_WIDTH :]
            of_described = self._items.of_described(of_pools, gradients["items.kinds.weight"])
            self._note("items.describe", self._items.features, of_described)
        of_directions = passes.back_to_directions(of_inputs, of_moves, self._query, self._directions)
        self._back_through_directions(of_directions.reshape(-1, DIRECTION_WIDTH))

    def _note(self, name: str, inputs: np.ndarray, of_outputs: np.ndarray) -> None:
        np.matmul(of_outputs.T, inputs, out=self._gradients[f"{name}.weight"])
        self._gradients[f"{name}.bias"][:] = _sum_of_rows(of_outputs)

    def _back_through_directions(self, of_described: np.ndarray) -> None:
        self._note("directions.describe", self._features, of_described)
        for name, indices in zip(_EMBEDDINGS, self._neighbours.T, strict=True):
            met = np.flatnonzero(np.bincount(indices)).astype(indices.dtype)
            self._gradients[name][:] = 0
            self._gradients[name][met] = (met[:, None] == indices).astype(np.float32) @ of_described
