"""The last layer: the value, and the logits. That of a move or a place adds its thing's product with a query."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from ued.core.kernels import inner
from ued.core.world import Spec
from ued.students.layers.kernels import copy_into, linear, scratch
from ued.students.layers.senses import DIRECTIONS, THING_WIDTH, Things
from ued.students.layers.weights import Linear, Part

_ZERO = np.float32(0)


class HeadsWeights(NamedTuple):
    joined: np.ndarray  # one `Linear`: the queries of the moves and of any places, the other logits, and the values
    moves: np.ndarray  # the direction of each of the first actions
    first_place: int  # its action


class Heads:
    def __init__(self, spec: Spec, width: int) -> None:
        self._moves = list(spec.moves)
        self._places = sum(spec.places)
        outputs = 2 * spec.actions if spec.continuous else spec.actions - self._places
        self._first_place = outputs - spec.later_actions
        self.parts = {"policy": Linear(width, outputs, 0.01), "value": Linear(width, 1, 0.1)}
        self.joined = ["directions.query", *["items.query"] * bool(self._places), "policy", "value"]

    def torch(self, parts: Mapping[str, Any], inputs: Any, directions: Any, items: Any) -> tuple[Any, Any]:
        import torch

        logits = parts["policy"](inputs)
        if directions is not None:
            moves = (directions * parts["directions.query"](inputs)[..., None, :]).sum(-1)
            if self._moves != sorted(self._moves):
                moves = torch.stack([moves[..., direction] for direction in self._moves], -1)
            logits = logits + torch.nn.functional.pad(moves, (0, logits.shape[-1] - DIRECTIONS))
        if items is not None:
            places = (items * parts["items.query"](inputs)[..., None, :]).sum(-1)
            logits = torch.cat([logits[..., : self._first_place], places, logits[..., self._first_place :]], -1)
        return logits, parts["value"](inputs).squeeze(-1)

    def step_weights(self, joined: np.ndarray) -> HeadsWeights:
        return HeadsWeights(joined, np.array(self._moves), self._first_place)

    def batch(
        self, parts: Mapping[str, Part], inputs: np.ndarray, things: Things, mask: np.ndarray | None
    ) -> tuple[np.ndarray, np.ndarray, Callable[..., tuple[np.ndarray, Things]]]:
        """Logits and values, and the way back from their gradients to those of the inputs and of the things."""
        query, logits = parts["directions.query"](inputs), parts["policy"](inputs)
        logits[:, :DIRECTIONS] += np.einsum("rdu,ru->rd", things.directions, query)[:, self._moves]
        first, after = self._first_place, self._first_place + self._places
        if self._places and mask is not None:  # only the places that may be chosen have a logit
            logits = np.hstack(
                [logits[:, :first], np.zeros((len(logits), self._places), np.float32), logits[:, first:]]
            )
            offered = np.flatnonzero(mask[things.row, first + things.place])
            row, action = things.row[offered], first + things.place[offered]
            item_query = parts["items.query"](inputs)
            logits[row, action] = np.einsum("iu,iu->i", things.items[offered], item_query[row])

        def back(of_logits: np.ndarray, of_values: np.ndarray) -> tuple[np.ndarray, Things]:
            of_moves = np.empty((len(inputs), DIRECTIONS), np.float32)
            of_moves[:, self._moves] = of_logits[:, :DIRECTIONS]
            of_parts = {
                "directions.query": np.einsum("rd,rdu->ru", of_moves, things.directions),
                "policy": np.hstack([of_logits[:, :first], of_logits[:, after:]]),
                "value": of_values[:, None],
            }
            of_items = np.zeros_like(things.items)
            if self._places:
                of_parts["items.query"] = np.zeros_like(item_query)
                np.add.at(of_parts["items.query"], row, of_logits[row, action, None] * things.items[offered])
                of_items[offered] = of_logits[row, action, None] * item_query[row]
            for name, of_outputs in of_parts.items():
                parts[name].note(inputs, of_outputs)
            of_inputs = np.hstack(list(of_parts.values())) @ np.vstack([parts[name].weight for name in of_parts])
            return of_inputs, things._replace(directions=np.einsum("rd,ru->rdu", of_moves, query), items=of_items)

        return logits, parts["value"](inputs)[:, 0], back


@inner()
def _point(thing: Any, query: Any, logit: float) -> float:
    for unit in range(THING_WIDTH):
        logit += thing[unit] * query[unit]
    return logit


@inner()
def heads_step(weights: Any, inputs: Any, things: Any, mask: Any, logits: Any, values: Any) -> None:
    joined = scratch(len(weights.joined) // (len(inputs) + 1))
    linear(weights.joined, inputs, joined)
    places = len(things) // THING_WIDTH - DIRECTIONS
    plain = joined[THING_WIDTH * (2 if places else 1) :]
    first = weights.first_place
    copy_into(logits, plain[:first])
    copy_into(logits[first + places :], plain[first : len(logits) - places])
    copy_into(values, plain[len(logits) - places :][: len(values)])
    for action in range(len(weights.moves)):
        logits[action] = _point(things[weights.moves[action] * THING_WIDTH :], joined, logits[action])
    for place in range(places):
        thing = things[(DIRECTIONS + place) * THING_WIDTH :]
        logits[first + place] = _point(thing, joined[THING_WIDTH:], _ZERO) if mask[first + place] else _ZERO
