"""What an actor and its parent exchange: orders and replies as messages, and the chunk in shared memory."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from ued.core.chunks import ChunkShape, Place, Weights
from ued.levels.games import GameOrder
from ued.nethack.actions import ActionSet
from ued.nethack.play.rewards import Reward
from ued.nethack.record import RECORD, field_of
from ued.rollouts.actor.doorbells import Doorbells

MAX_VALUE_HEADS = 2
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
# The numbers of an actor's cursor: which of its slots is to blame for a crash, and a count that shows it is alive.
SLOT, PROGRESS = range(2)
CURSOR_BYTES = 2 * 8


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
    chunk: int  # descriptor of a `slot_dtype` for each slot
    weights: int  # descriptor of a `layout.dtype` for each student
    cursor: int  # descriptor
    minihack_archive: int | None  # descriptor; None for NetHack's own dungeon
    scratch: str
    slots: range
    shape: ChunkShape
    layout: Layout
    action_set: ActionSet
    reward: Reward
    groups: Sequence[Group] = ()  # if a server infers

    @property
    def descriptors(self) -> list[int]:
        files = [file for file in (self.chunk, self.weights, self.cursor, self.minihack_archive) if file is not None]
        return files + [file for group in self.groups for file in group.doorbells.descriptors]

    @property
    def awake_seconds(self) -> float:
        return 0  # a core that an actor does not need is somebody else's


class Episode(NamedTuple):
    game: GameOrder
    noise_seed: int
    student: int
    steps: int  # played in earlier chunks
    actions: list[int] | None  # those steps, if the actor does not hold their game
    refusal: str | None  # why it must not be played


Order = tuple[Sequence[Sequence[Episode]], np.ndarray]  # each slot's episodes, and its recurrent state


class Reply(NamedTuple):
    refused: dict[Place, str]
    statistics: dict[Place, Mapping[str, Any]]
    seconds: dict[str, float]
    games_started: int  # since the actor did


def observation_dtype(shape: ChunkShape, action_set: ActionSet) -> np.dtype:
    fields = [(key, RECORD[field_of(action_set, key)]) for key in shape.keys]
    return np.dtype(fields or [("nothing", np.dtype(np.uint8))], align=True)


def slot_dtype(shape: ChunkShape, memory_size: int, action_set: ActionSet) -> np.dtype:
    """One slot's share of a chunk. It lies in one piece, so that no two actors write to one line of the cache."""
    return np.dtype(
        [
            ("rows", ROW, (shape.rows + 1,)),
            ("observations", observation_dtype(shape, action_set), (shape.rows + 1,)),
            ("memories", "float32", (shape.rows // shape.sequence + 1, memory_size)),
            ("noise", "float64", (shape.rows + 1,)),  # a uniform number for each action
            ("students", "int8", (shape.rows + 1,)),
            ("turn", "int32"),  # of the episode that it is playing
        ],
        align=True,
    )
