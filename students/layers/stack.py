"""A network's layers in order: their weights in one block of memory, one game's step, and a pass over a batch."""

import copy
import functools
import itertools
import pickle
import types
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, Self, TypeVar

import numba
import numpy as np

from ued.core import InputError
from ued.core.kernels import c_function, compiled_for_user, inner
from ued.core.world import Spec
from ued.io.portable import portable
from ued.students.layers.heads import Heads, HeadsWeights, heads_step
from ued.students.layers.kernels import FLOATS, call_step, copy_into, scratch
from ued.students.layers.recurrent import Recurrent
from ued.students.layers.senses import DIRECTIONS, THING_WIDTH, TRIPLES, Senses, SensesWeights, senses_step
from ued.students.layers.weights import Arrays, Layer, Linear, Part, Table
from ued.students.settings import BONUS_HEAD

T = TypeVar("T")
_LANES = 32  # outputs that are computed together, to which the heads are padded


class StepWeights(NamedTuple):
    senses: SensesWeights
    hidden: np.ndarray  # of all hidden layers
    layers: np.ndarray  # [layer, 3]: the address of its step, where its weights begin, and the size of its memory
    heads: HeadsWeights
    width: int


class Stack:
    """The senses, the `hidden` layers and the heads."""

    def __init__(self, senses: Senses, hidden: Sequence[Layer], heads: Heads) -> None:
        self.senses = senses
        self.hidden = list(hidden)
        self.heads = heads
        self.value_heads = 1
        self.memory_sizes = [layer.memory_size for layer in hidden]
        self.memory_size = sum(self.memory_sizes)
        self._width = heads.parts["value"].inputs
        self._steps = [portable(layer.step, [layer.step.__module__]) for layer in hidden]
        self._prefixes = [
            "" if number == 1 and type(layer) is Recurrent else f"layer{number}."
            for number, layer in enumerate(hidden, 1)
        ]
        self._hidden_parts = [
            {prefix + name: part for name, part in layer.parts.items()}
            for prefix, layer in zip(self._prefixes, hidden, strict=True)
        ]
        self.parts: dict[str, Linear | Table] = dict(senses.parts)
        for parts in (*self._hidden_parts, heads.parts):
            self.parts |= parts

    @classmethod
    def small(cls, spec: Spec, options: Mapping[str, Any]) -> Self:
        """That of `small` with these keys, without torch."""
        width = options["width"]
        senses = Senses(spec, width, options.get("message", False), options.get("crossings", False))
        hidden = [Recurrent(width, options["memory_size"])] * options.get("recurrent_layers", 1)
        return cls(senses, hidden, Heads(spec, width))

    def for_actors(self, value_heads: int) -> Self:
        """With only the steps of its hidden layers, so that an actor needs nothing else of a user's file."""
        twin = copy.copy(self)
        twin.hidden = []
        twin.value_heads = value_heads
        return twin

    def parts_of_layers(self, parts: Mapping[str, T]) -> list[dict[str, T]]:
        """Under the names that each knows them by."""
        pairs = zip(self._prefixes, self._hidden_parts, strict=True)
        return [{name.removeprefix(prefix): parts[name] for name in own} for prefix, own in pairs]

    def _shapes(self) -> dict[str, tuple[int, ...]]:
        parts = (
            self.parts | {"message.triples": Table(TRIPLES, self._width)}
            if "message" in self.senses.keys
            else self.parts
        )
        shapes: dict[str, tuple[int, ...]] = {}
        for name, part in (parts | ({BONUS_HEAD: Linear(self._width, 1)} if self.value_heads > 1 else {})).items():
            if isinstance(part, Linear):
                shapes[f"{name}.bias"] = (part.outputs,)
            shapes[f"{name}.weight"] = part if isinstance(part, Table) else (part.outputs, part.inputs)
        return shapes

    def check(self, weights: Arrays) -> None:
        """Compiled code checks no index, so a file must not lie about its sizes."""
        expected, found = self._shapes(), {name: array.shape for name, array in weights.items()}
        if odd := {name for name in expected | found if expected.get(name) != found.get(name)}:
            raise InputError(f"the stored weights do not fit the network: see {min(odd)}")

    def _packed(self, weights: Arrays) -> dict[str, np.ndarray]:
        """Flat, as the steps read them: a matrix [input, output] and then its bias."""
        packed = {}
        for name in dict.fromkeys(name.rpartition(".")[0] for name in self._shapes()):
            weight = weights[f"{name}.weight"]
            packed[name] = np.vstack([weight.T, weights[f"{name}.bias"]]) if f"{name}.bias" in weights else weight
        joined = np.hstack([packed.pop(name) for name in (*self.heads.joined, *[BONUS_HEAD] * (self.value_heads > 1))])
        packed["heads"] = np.pad(joined, ((0, 0), (0, -joined.shape[1] % _LANES)))
        hidden = [packed.pop(name).ravel() for parts in self._hidden_parts for name in parts]
        return {name: array.ravel() for name, array in packed.items()} | {
            "hidden": np.concatenate([[], *hidden], dtype="f")
        }

    @property
    def dtype(self) -> np.dtype:
        """Of one student's block."""
        packed = self._packed({name: np.zeros(shape, np.float32) for name, shape in self._shapes().items()})
        return np.dtype([(name, np.float32, array.shape) for name, array in packed.items()])

    def pack(self, weights: Arrays, block: np.void) -> None:
        self.check(weights)
        for name, array in self._packed(weights).items():
            block[name] = array

    def step_weights(self, block: np.void) -> StepWeights:
        packed = {name: block[name] for name in block.dtype.names or ()}
        sizes = [sum((part.inputs + 1) * part.outputs for part in parts.values()) for parts in self._hidden_parts]
        addresses = [_compiled(step).address for step in self._steps]
        layers = list(zip(addresses, itertools.accumulate([0, *sizes]), self.memory_sizes, strict=False))
        heads = self.heads.step_weights(packed["heads"])
        table = np.array(layers, np.int64).reshape(-1, 3)
        return StepWeights(self.senses.step_weights(packed), packed["hidden"], table, heads, self._width)

    def batch(
        self, parts: Mapping[str, Part], seen: Arrays, memory: np.ndarray, first: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, Callable[[np.ndarray, np.ndarray], None]]:
        """Logits and values [row, ...], and what overwrites the parts' gradients, given those of both.

        Autograd takes twice as long.
        """
        outputs, things, back_through_senses = self.senses.batch(parts, seen)
        memories = np.hsplit(memory, np.cumsum(self.memory_sizes, dtype=np.int64))
        backs = []
        for layer, own_parts, own_memory in zip(self.hidden, self.parts_of_layers(parts), memories, strict=False):
            outputs, back_through_layer = layer.batch(own_parts, outputs, own_memory, first)
            backs.append(back_through_layer)
        logits, values, back_through_heads = self.heads.batch(parts, outputs, things, seen.get("mask"))

        def back(of_logits: np.ndarray, of_values: np.ndarray) -> None:
            of_outputs, of_things = back_through_heads(of_logits, of_values)
            for back_through_layer in reversed(backs):
                of_outputs = back_through_layer(of_outputs)
            back_through_senses(of_outputs, of_things)

        return logits, values, back


@functools.cache
def _compiled(pickled: bytes) -> Any:
    step = pickle.loads(pickled)
    signature = numba.void(FLOATS, FLOATS, FLOATS, FLOATS)
    if not step.__module__.startswith("ued."):
        return compiled_for_user(step, signature, step.__qualname__)
    return c_function(types.FunctionType(step.__code__, step.__globals__), signature, "numpy")  # it renames the copy


@inner()
def network_step(weights: Any, seen: Any, memory: Any, logits: Any, values: Any) -> None:
    """No other game takes part, so a result never depends on which games share a process. It moves `memory` on."""
    things = scratch((DIRECTIONS + len(seen.item_kinds)) * THING_WIDTH)
    inputs = scratch(weights.width)
    outputs = scratch(weights.width)
    senses_step(weights.senses, seen, things, inputs)
    for layer in range(len(weights.layers)):
        address, first, size = weights.layers[layer, 0], weights.layers[layer, 1], weights.layers[layer, 2]
        call_step(address, weights.hidden[first:], inputs, memory[:size], outputs)
        copy_into(inputs, outputs)
        memory = memory[size:]
    heads_step(weights.heads, inputs, things, seen.mask, logits, values)
