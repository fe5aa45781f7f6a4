"""The small network's weights, laid out for `ued.students.compiled.forward`. A matrix is [input, output]."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ued.core import InputError
from ued.core.world import Spec

SPECIES, SYMBOLS, TRIPLES, ITEM_KINDS = 384, 80, 2048, 1296  # rows of the embeddings
DIRECTIONS, DIRECTION_WIDTH = 8, 32
BONUS_HEAD = "bonus_value"  # the name of a second value head among a student's weights
_LANES = 32  # outputs that are computed together, so a narrow layer is padded to a multiple


def pool_scale(places: int) -> float:
    """Of the sum over a group of places, few of which hold anything."""
    return 2 / math.sqrt(places)


def direction_keys(spec: Spec, crossings: bool) -> list[str]:
    """What the layer that the directions share reads, side by side."""
    if crossings and "crossings" not in spec.observation:
        raise InputError("student.network_options.crossings needs MiniHack or NetHack, with actions=items")
    return ["directions", "crossings"] if crossings else ["directions"]


class SmallWeights(NamedTuple):
    encode: np.ndarray
    gates: np.ndarray
    combine: np.ndarray
    heads: np.ndarray  # the queries of the moves and of any places, the other logits, and the values
    describe: np.ndarray
    species: np.ndarray
    symbols: np.ndarray
    triples: np.ndarray  # empty unless the message is read
    describe_item: np.ndarray
    kinds: np.ndarray  # empty unless there are places
    encode_bias: np.ndarray
    gates_bias: np.ndarray
    combine_bias: np.ndarray
    heads_bias: np.ndarray
    describe_bias: np.ndarray
    describe_item_bias: np.ndarray


@dataclass(frozen=True)
class SmallLayout:
    actions: int
    flat_inputs: int  # of the crop and the vitals
    direction_inputs: int
    width: int
    memory_size: int
    message: bool
    value_heads: int
    places: tuple[int, ...] = ()
    item_inputs: int = 0

    @classmethod
    def of(cls, spec: Spec, options: Mapping[str, Any], value_heads: int = 1) -> "SmallLayout":
        """`options` are the network's keys."""
        shapes = {key: shape for key, (shape, _) in spec.observation.items()}
        flat_inputs = math.prod(shapes["crop"]) + math.prod(shapes["vitals"])
        sizes = options["width"], options["memory_size"], options.get("message", False)
        items = (spec.places, shapes["items"][-1]) if spec.places else ((), 0)
        direction_inputs = sum(shapes[key][-1] for key in direction_keys(spec, options.get("crossings", False)))
        return cls(spec.actions, flat_inputs, direction_inputs, *sizes, value_heads, *items)

    @property
    def first_logit(self) -> int:
        """In the heads, after the queries."""
        return DIRECTION_WIDTH * (2 if self.places else 1)

    @property
    def plain_actions(self) -> int:
        return self.actions - sum(self.places)

    def _layers(self) -> dict[str, tuple[int, int]]:
        """The (outputs, inputs) of each linear layer, by its name in torch."""
        width, memory = self.width, self.memory_size
        of_items = {"items.describe": (DIRECTION_WIDTH, self.item_inputs), "items.query": (DIRECTION_WIDTH, width)}
        return {
            "encode": (width, self.flat_inputs + (DIRECTIONS + len(self.places)) * DIRECTION_WIDTH),
            "memory.project": (2 * memory, width),
            "combine": (width, width + memory),
            "directions.describe": (DIRECTION_WIDTH, self.direction_inputs),
            "directions.query": (DIRECTION_WIDTH, width),
            "policy": (self.plain_actions, width),
            "value": (1, width),
            **(of_items if self.places else {}),
        } | ({BONUS_HEAD: (1, width)} if self.value_heads > 1 else {})

    def _embeddings(self) -> dict[str, tuple[int, int]]:
        return {
            "directions.species": (SPECIES, DIRECTION_WIDTH),
            "directions.symbols": (SYMBOLS, DIRECTION_WIDTH),
            **({"items.kinds": (ITEM_KINDS, DIRECTION_WIDTH)} if self.places else {}),
        } | ({"message.triples": (TRIPLES, self.width)} if self.message else {})

    def check(self, weights: Mapping[str, np.ndarray]) -> None:
        """Compiled code checks no index, so a file must not lie about its sizes."""
        expected: dict[str, tuple[int, ...]] = {f"{name}.bias": shape[:1] for name, shape in self._layers().items()}
        expected |= {f"{name}.weight": shape for name, shape in (self._layers() | self._embeddings()).items()}
        found = {name: array.shape for name, array in weights.items()}
        if odd := {name for name in expected | found if expected.get(name) != found.get(name)}:
            raise InputError(f"the stored weights do not fit the network: see {min(odd)}")

    @cached_property
    def dtype(self) -> np.dtype:
        """One student's `SmallWeights`, in one block of memory."""
        layers = self._layers()
        heads = _LANES * math.ceil((self.first_logit + self.plain_actions + self.value_heads) / _LANES)
        matrices = {
            "encode": layers["encode"][::-1],
            "gates": layers["memory.project"][::-1],
            "combine": layers["combine"][::-1],
            "heads": (self.width, heads),
            "describe": layers["directions.describe"][::-1],
            "describe_item": (self.item_inputs, DIRECTION_WIDTH),
        }
        shapes: dict[str, tuple[int, ...]] = matrices | {
            "species": (SPECIES, DIRECTION_WIDTH),
            "symbols": (SYMBOLS, DIRECTION_WIDTH),
            "triples": (TRIPLES * self.message, self.width),
            "kinds": (ITEM_KINDS * bool(self.places), DIRECTION_WIDTH),
            **{f"{name}_bias": shape[1:] for name, shape in matrices.items()},
        }
        return np.dtype([(name, np.float32, shapes[name]) for name in SmallWeights._fields])

    @staticmethod
    def view(block: np.void) -> SmallWeights:
        return SmallWeights(*(block[name] for name in SmallWeights._fields))

    def pack(self, weights: Mapping[str, np.ndarray], block: np.void) -> None:
        """Write torch's weights into a block of `dtype`."""
        self.check(weights)
        queries = ["directions.query", *["items.query"] * bool(self.places)]
        heads = [*queries, "policy", *["value", BONUS_HEAD][: self.value_heads]]
        layers = {
            "encode": ["encode"],
            "gates": ["memory.project"],
            "combine": ["combine"],
            "heads": heads,
            "describe": ["directions.describe"],
            **({"describe_item": ["items.describe"]} if self.places else {}),
        }
        for field, names in layers.items():
            bias = np.concatenate([weights[f"{name}.bias"] for name in names])
            block[f"{field}_bias"][: len(bias)] = bias
            block[field][:, : len(bias)] = np.concatenate([weights[f"{name}.weight"] for name in names]).T
        for name in self._embeddings():
            block[name.partition(".")[2]][:] = weights[f"{name}.weight"]
