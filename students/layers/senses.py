"""The first layer. The eight directions share one small layer, so what is learned about a foe to the north holds to
the south. The places of the pack and the pile share another, so an item means the same wherever it lies.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ued.core import InputError
from ued.core.kernels import inner, kernel
from ued.core.world import PICTURE, Spec
from ued.students.layers.kernels import copy_into, linear, rectify, scratch
from ued.students.layers.weights import Arrays, Linear, Part, Table, back_through_rectifier

SPECIES, SYMBOLS, TRIPLES, ITEM_KINDS = 384, 80, 2048, 1296  # rows of the embeddings
DIRECTIONS, THING_WIDTH = 8, 32  # a thing is a direction or an item, as described
_PER_BYTE, _ZERO = np.float32(1 / 255), np.float32(0)


class Seen(NamedTuple):
    """One game's observation. What its network does not read is empty."""

    crop: np.ndarray  # flat
    vitals: np.ndarray
    directions: np.ndarray
    crossings: np.ndarray
    neighbours: np.ndarray
    message: np.ndarray
    items: np.ndarray
    item_kinds: np.ndarray
    mask: np.ndarray


class SensesWeights(NamedTuple):
    """As its step reads them. Those that it lacks are empty."""

    describe: np.ndarray
    species: np.ndarray
    symbols: np.ndarray
    describe_item: np.ndarray
    kinds: np.ndarray
    encode: np.ndarray
    triples: np.ndarray
    group_of: np.ndarray  # [place]
    pool_scales: np.ndarray  # [group]


class Things(NamedTuple):
    """Of a batch. Only the places that hold something have a row of `items`."""

    directions: np.ndarray  # [row, direction, unit]
    items: np.ndarray  # [item, unit]
    row: np.ndarray  # [item]
    place: np.ndarray  # [item]


class Senses:
    """It reads the hero-centred part of a NetHack observation, or all of any other, but that only in torch."""

    def __init__(self, spec: Spec, width: int, message: bool, crossings: bool, picture_size: int = 0) -> None:
        shapes = {name: shape for name, (shape, _) in spec.observation.items()}
        if crossings and "crossings" not in shapes:
            raise InputError("student.network_options.crossings needs MiniHack or NetHack, with actions=items")
        if message and "message" not in shapes:
            raise InputError("student.network_options.message is set, but this world has no message line")
        self.has_directions = {"crop", "vitals", "directions", "neighbours"} <= shapes.keys()
        self._direction_keys = ["directions", "crossings"] if crossings else ["directions"]
        self._groups = spec.places
        self._group_of = np.repeat(np.arange(len(spec.places)), np.array(spec.places, np.int64))
        self._pool_scales = [2 / math.sqrt(size) for size in spec.places]  # few of a group's places hold anything
        self._flat = [name for name in shapes if name not in ("mask", *pictures_of(spec))]
        self.keys = [*self._flat, *pictures_of(spec)]
        # The queries are made here, in the order that stored optimisers have. `Heads` points with them.
        self.parts: dict[str, Linear | Table] = {}
        if self.has_directions:
            self._flat = ["crop", "vitals"]
            self.keys = [*self._flat, *self._direction_keys, "neighbours"]
            self.parts |= {
                "directions.describe": Linear(sum(shapes[key][-1] for key in self._direction_keys), THING_WIDTH),
                "directions.species": Table(SPECIES, THING_WIDTH),
                "directions.symbols": Table(SYMBOLS, THING_WIDTH),
                "directions.query": Linear(width, THING_WIDTH, 0.05),
            }
        if spec.places:
            self.keys += ["items", "item_kinds"]
            self.parts |= {
                "items.describe": Linear(shapes["items"][-1], THING_WIDTH),
                "items.kinds": Table(ITEM_KINDS, THING_WIDTH),
                "items.query": Linear(width, THING_WIDTH, 0.05),
            }
        things = DIRECTIONS * self.has_directions + len(spec.places)
        flat_size = sum(math.prod(shapes[name]) for name in self._flat)
        self.parts["encode"] = Linear(flat_size + picture_size + things * THING_WIDTH, width)
        self.keys += ["message"] * message

    def torch(self, parts: Mapping[str, Any], seen: Mapping[str, Any], pictures: Sequence[Any]) -> tuple[Any, Any, Any]:
        """The outputs before the message and the rectifier, and any directions and items [time, slot, thing, unit]."""
        import torch

        from ued.students.layers.tensors import look_up, scaled

        inputs = [*(scaled(seen[name])[..., None].flatten(2) for name in self._flat), *pictures]
        directions = items = None
        if self.has_directions:
            species, symbols = seen["neighbours"].long().unbind(-1)
            described = parts["directions.describe"](scaled(torch.cat([seen[key] for key in self._direction_keys], -1)))
            described = described + look_up(parts["directions.species"].weight, species)
            directions = (described + look_up(parts["directions.symbols"].weight, symbols)).relu()
            inputs.append(directions.flatten(2))
        if self._groups:
            kinds = seen["item_kinds"].long()
            described = parts["items.describe"](scaled(seen["items"])) + look_up(parts["items.kinds"].weight, kinds)
            items = described.relu() * (kinds != 0)[..., None]
            groups = zip(items.split(list(self._groups), -2), self._pool_scales, strict=True)
            inputs += [group.sum(-2) * scale for group, scale in groups]
        return parts["encode"](torch.cat(inputs, dim=-1)), directions, items

    def step_weights(self, packed: Arrays) -> SensesWeights:
        names = "directions.describe", "directions.species", "directions.symbols", "items.describe", "items.kinds"
        weights = [packed.get(name, packed["encode"][:0]) for name in (*names, "encode", "message.triples")]
        return SensesWeights._make([*weights, self._group_of, np.array(self._pool_scales, np.float32)])

    def batch(self, parts: Mapping[str, Part], seen: Arrays) -> tuple[np.ndarray, Things, Callable[..., None]]:
        """`seen` is [row, ...]. The way back is given the gradients of the outputs and of the things."""
        rows = len(seen["crop"])
        directions, back_to_directions = self._directions(parts, seen)
        things, pools, back_to_items = self._items(parts, seen, directions)
        flat = np.hstack([seen[key].reshape(rows, -1) for key in self._flat])
        inputs = np.empty((rows, parts["encode"].weight.shape[1]), np.float32)
        _scale_rows(flat, inputs)
        np.concatenate([directions.reshape(rows, -1), pools], axis=1, out=inputs[:, flat.shape[1] :])
        if "message.triples" in parts:
            triples = _triples_of(seen["message"])
            outputs = np.maximum(parts["encode"](inputs) + triples @ parts["message.triples"].weight, 0)
        else:
            outputs = parts["encode"].rectified(inputs)

        def back(of_outputs: np.ndarray, of_things: Things) -> None:
            back_through_rectifier(of_outputs, outputs)
            parts["encode"].note(inputs, of_outputs)
            if "message.triples" in parts:
                parts["message.triples"].of_weight[:] = triples.T @ of_outputs
            of_inputs = of_outputs @ parts["encode"].weight[:, flat.shape[1] :]
            back_to_directions(of_inputs, of_things.directions)
            back_to_items(of_inputs[:, DIRECTIONS * THING_WIDTH :], of_things.items)

        return outputs, things, back

    def _directions(self, parts: Mapping[str, Part], seen: Arrays) -> tuple[np.ndarray, Callable[..., None]]:
        as_bytes = np.concatenate([seen[key] for key in self._direction_keys], axis=-1)
        features = np.empty((len(as_bytes) * DIRECTIONS, as_bytes.shape[-1]), np.float32)
        _scale_rows(as_bytes.reshape(features.shape), features)
        neighbours = seen["neighbours"].reshape(-1, 2)
        describe, *tables = (parts[f"directions.{name}"] for name in ("describe", "species", "symbols"))
        described = features @ describe.weight.T
        _describe_rows(described, describe.bias, tables[0].weight, tables[1].weight, neighbours)
        directions = described.reshape(-1, DIRECTIONS, THING_WIDTH)

        def back(of_inputs: np.ndarray, of_directions: np.ndarray) -> None:
            _join_gradients(of_inputs, of_directions, directions)
            of_described = of_directions.reshape(described.shape)
            describe.note(features, of_described)
            for table, indices in zip(tables, neighbours.T, strict=True):
                met = np.flatnonzero(np.bincount(indices)).astype(indices.dtype)
                table.of_weight[:] = 0
                table.of_weight[met] = (met[:, None] == indices).astype(np.float32) @ of_described

        return directions, back

    def _items(
        self, parts: Mapping[str, Part], seen: Arrays, directions: np.ndarray
    ) -> tuple[Things, np.ndarray, Callable[..., None]]:
        from scipy.sparse import csc_array

        rows, groups = len(directions), len(self._groups)
        if not groups:
            nothing = np.zeros((rows, 0), np.float32)
            return Things(directions, nothing, nothing, nothing), nothing, lambda *_: None
        held = np.flatnonzero(seen["item_kinds"])
        kinds = seen["item_kinds"].ravel()[held]
        row, place = np.divmod(held, len(self._group_of))
        features = seen["items"].reshape(seen["item_kinds"].size, -1).take(held, axis=0) * _PER_BYTE
        items = parts["items.describe"](features)
        items += parts["items.kinds"].weight.take(kinds, axis=0)
        np.maximum(items, 0, out=items)
        group, each = self._group_of[place], np.arange(len(held) + 1)
        scales = np.array(self._pool_scales, np.float32)[group]
        pooling = csc_array((scales, row * groups + group, each), (rows * groups, len(held)))

        def back(of_pools: np.ndarray, of_items: np.ndarray) -> None:
            of_items += pooling.T @ of_pools.reshape(-1, THING_WIDTH)
            back_through_rectifier(of_items, items)
            by_kind = csc_array((np.ones(len(held), np.float32), kinds, each), (ITEM_KINDS, len(held)))
            parts["items.kinds"].of_weight[:] = by_kind @ of_items
            parts["items.describe"].note(features, of_items)

        return Things(directions, items, row, place), (pooling @ items).reshape(rows, -1), back


def pictures_of(spec: Spec) -> list[str]:
    return [name for name, (shape, _) in spec.observation.items() if name.startswith(PICTURE) and len(shape) == 3]


def _triples_of(messages: np.ndarray) -> Any:
    """[row, triple]: how often each hashed triple of letters occurs."""
    from scipy.sparse import csr_array

    letters = messages.astype(np.int64)
    triples = (letters[:, :-2] * 961 + letters[:, 1:-1] * 31 + letters[:, 2:]) % TRIPLES
    rows, places = triples.nonzero()
    return csr_array((np.ones(len(rows), np.float32), (rows, triples[rows, places])), (len(letters), TRIPLES))


@kernel()
def _scale_rows(source: Any, target: Any) -> None:
    """Into the first columns of `target`."""
    for row in range(len(source)):
        _scale(source[row], target[row])


@kernel()
def _describe_rows(outputs: Any, bias: Any, species: Any, symbols: Any, neighbours: Any) -> None:
    for row in range(len(outputs)):
        of_species, of_symbol = species[neighbours[row, 0]], symbols[neighbours[row, 1]]
        for unit in range(len(bias)):
            outputs[row, unit] = np.maximum(outputs[row, unit] + bias[unit] + of_species[unit] + of_symbol[unit], _ZERO)


@kernel()
def _join_gradients(of_inputs: Any, of_directions: Any, directions: Any) -> None:
    """Each direction feeds both the next layer and its own move's logit."""
    for row in range(len(directions)):
        for direction in range(DIRECTIONS):
            of_around, own = of_inputs[row, direction * THING_WIDTH :], of_directions[row, direction]
            for unit in range(THING_WIDTH):
                own[unit] = (of_around[unit] + own[unit]) * np.float32(directions[row, direction, unit] > 0)


@inner()
def _scale(source: Any, target: Any) -> None:
    for index in range(len(source)):
        target[index] = np.float32(source[index]) * _PER_BYTE


@inner()
def _add_row(table: Any, row: int, outputs: Any) -> None:
    added = table[row * len(outputs) :]
    for column in range(len(outputs)):
        outputs[column] += added[column]


@inner()
def senses_step(weights: Any, seen: Any, things: Any, outputs: Any) -> None:
    """`things` has room for the directions, and then for the places."""
    first_thing = len(seen.crop) + len(seen.vitals)
    inputs = scratch(first_thing + (DIRECTIONS + len(weights.pool_scales)) * THING_WIDTH)
    _scale(seen.crop, inputs)
    _scale(seen.vitals, inputs[len(seen.crop) :])
    features = scratch(seen.directions.shape[1] + seen.crossings.shape[1] * (len(seen.crossings) > 0))
    for direction in range(DIRECTIONS):
        described = things[direction * THING_WIDTH :][:THING_WIDTH]
        _scale(seen.directions[direction], features)
        if len(seen.crossings):
            _scale(seen.crossings[direction], features[seen.directions.shape[1] :])
        linear(weights.describe, features, described)
        _add_row(weights.species, np.int64(seen.neighbours[direction, 0]), described)
        _add_row(weights.symbols, np.int64(seen.neighbours[direction, 1]), described)
        rectify(described)
    copy_into(inputs[first_thing:], things[: DIRECTIONS * THING_WIDTH])
    pools = inputs[first_thing + DIRECTIONS * THING_WIDTH :]
    pools[:] = 0
    features = scratch(seen.items.shape[1])
    for place in range(len(seen.item_kinds)):
        if seen.item_kinds[place]:
            described, group = things[(DIRECTIONS + place) * THING_WIDTH :][:THING_WIDTH], weights.group_of[place]
            _scale(seen.items[place], features)
            linear(weights.describe_item, features, described)
            _add_row(weights.kinds, np.int64(seen.item_kinds[place]), described)
            rectify(described)
            pool = pools[group * THING_WIDTH :]
            for unit in range(THING_WIDTH):
                pool[unit] += weights.pool_scales[group] * described[unit]
    linear(weights.encode, inputs, outputs)
    letters = seen.message
    for at in range(len(letters) - 2):
        triple = (961 * np.int64(letters[at]) + 31 * np.int64(letters[at + 1]) + np.int64(letters[at + 2])) % TRIPLES
        if triple:
            _add_row(weights.triples, triple, outputs)
    rectify(outputs)
