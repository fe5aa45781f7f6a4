"""What actors, their server and their parent exchange: orders and replies, the chunk in shared memory, and turns."""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np

from ued.core.chunks import ChunkShape, Place, Weights
from ued.core.unbuilt import Blueprint
from ued.core.world import Spec
from ued.io.resources import shared_array
from ued.nethack.record import RECORD
from ued.worlds.games import GameSetup
from ued.worlds.orders import GameRecipe
from ued.worlds.traits import GameOrder

MAX_GROUPS = 64  # one message carries a few hundred descriptors at most
MAX_VALUE_HEADS = 2
BANKS = 2
ROW = np.dtype(
    [
        ("first", "bool"),
        ("acted", "bool"),
        ("end", "int8"),
        ("place", "int16", 3),
        ("turn", "int32"),
        ("action", "int32"),
        ("log_probability", "float32"),
        ("entropy", "float32"),
        ("reward", "float32"),
        ("values", "float32", MAX_VALUE_HEADS),
    ],
    align=True,
)


class Doorbells(NamedTuple):
    """How one group's actors and their server take turns. Nobody spins, and one write wakes every actor.

    Even and odd rows are answered apart, or a quick actor could take a slow one's answer.
    """

    question: int
    answers: tuple[int, int]

    @classmethod
    def open(cls, share: Callable[[int], int]) -> "Doorbells":
        even, odd = (share(os.eventfd(0, os.EFD_SEMAPHORE)) for _ in range(2))
        return cls(share(os.eventfd(0)), (even, odd))

    def ask(self) -> None:
        os.eventfd_write(self.question, 1)

    def wait_for_questions(self, actors: int) -> None:
        while actors:
            actors -= os.eventfd_read(self.question)

    def answer(self, time: int, actors: int) -> None:
        os.eventfd_write(self.answers[time % 2], actors)

    def wait_for_answer(self, time: int) -> None:
        os.eventfd_read(self.answers[time % 2])

    def silence(self) -> None:
        """While nobody plays. A process that was lost may have left one ringing."""
        for file in (self.question, *self.answers):
            os.set_blocking(file, False)
            with suppress(BlockingIOError):
                while True:
                    os.eventfd_read(file)
            os.set_blocking(file, True)


class Layout(Protocol):
    """How a student's weights lie in shared memory, and the sizes that its network gives a chunk."""

    @property
    def memory_size(self) -> int: ...

    @property
    def value_heads(self) -> int: ...

    @property
    def dtype(self) -> np.dtype: ...

    def pack(self, weights: Weights, block: np.void) -> None: ...


class NamedLayout(NamedTuple):
    """For any network: each array as it is, under its own name."""

    dtype: np.dtype
    memory_size: int
    value_heads: int

    @classmethod
    def of(cls, weights: Weights, memory_size: int, value_heads: int) -> "NamedLayout":
        fields = [(name, array.dtype, array.shape) for name, array in weights.items()]
        return cls(np.dtype(fields, align=True), memory_size, value_heads)

    def pack(self, weights: Weights, block: np.void) -> None:
        for name, array in weights.items():
            block[name] = array


class Group(NamedTuple):
    """Slots whose actions a server infers together."""

    slots: range
    doorbells: Doorbells


class Setup(NamedTuple):
    games: GameSetup
    chunk: int  # descriptor of a `slot_dtype` for each slot
    weights: int  # descriptor of a `layout.dtype` for each student
    scratch: Path
    slots: range
    shape: ChunkShape
    layout: Layout
    builder: GameRecipe | None  # if its space builds anywhere
    groups: Sequence[Group] = ()  # if a server infers
    banks: int | None = None  # then the observations lie apart, under this descriptor

    def shared_chunk(self) -> np.ndarray:
        shape = self.shape._replace(keys=()) if self.groups else self.shape
        return shared_array(self.chunk, slot_dtype(shape, self.layout.memory_size, self.games.interface.spec))

    def shared_banks(self) -> np.ndarray:
        """[bank, time + 1, slot]. One bank is written while the other is learned from, so no chunk is copied."""
        assert self.banks is not None
        seen = observation_dtype(self.shape, self.games.interface.spec)
        return shared_array(self.banks, seen).reshape(BANKS, self.shape.rows + 1, self.shape.slots)

    def copies(self) -> np.ndarray:
        """[key, 3]: where an observation lies in a record, where it is stored, and its bytes."""
        interface = self.games.interface
        source: Any = RECORD.fields
        target: Any = observation_dtype(self.shape, interface.spec).fields
        rows = [
            (source[interface.field_of(key)][1], target[key][1], target[key][0].itemsize) for key in self.shape.keys
        ]
        return np.array(rows, np.int64).reshape(-1, 3)


class Episode(NamedTuple):
    game: GameOrder | Blueprint | None  # None if the actor holds it already
    seed: int
    noise_seed: int
    student: int
    steps: int  # played in earlier chunks
    actions: list[int] | None  # those steps, if the actor does not hold their game


class Order(NamedTuple):
    queues: Sequence[Sequence[tuple[Any, ...]]]  # each slot's episodes, as plain tuples, which are quicker to send
    memories: np.ndarray  # each slot's recurrent state
    set_aside: Sequence[Mapping[str, Any]]
    bank: int = 0  # for the observations, if a server infers


class Reply(NamedTuple):
    refused: dict[Place, str]
    statistics: dict[Place, Mapping[str, Any]]
    facts: dict[Place, tuple[int, Mapping[str, float]]]  # the `LevelFacts` of each level that it built
    seconds: dict[str, float]


def observation_dtype(shape: ChunkShape, spec: Spec) -> np.dtype:
    seen = [(key, spec.observation[key][1], spec.observation[key][0]) for key in shape.keys]
    return np.dtype(seen or [("nothing", "uint8", ())], align=True)


def slot_dtype(shape: ChunkShape, memory_size: int, spec: Spec) -> np.dtype:
    """One slot's share of a chunk. It lies in one piece, so that no two actors write to one line of the cache."""
    return np.dtype(
        [
            ("rows", ROW, (shape.rows + 1,)),
            ("observations", observation_dtype(shape, spec), (shape.rows + 1,)),
            ("memories", "float32", (shape.rows // shape.sequence + 1, memory_size)),
            ("noise", "float64", (shape.rows + 1,)),  # a uniform number for each action
            ("students", "int8", (shape.rows + 1,)),
            ("turn", "int32"),  # of the episode that it is playing
        ],
        align=True,
    )
