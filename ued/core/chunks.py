"""All that crosses from acting to learning, and the two sides that it crosses between."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol, Self

import numpy as np

from ued.core.plans import Plan
from ued.core.world import Spec

Weights = Mapping[str, Any]  # of one student
Place = tuple[int, int]  # of an episode in a plan: its slot, and its turn there


class ChunkShape(NamedTuple):
    slots: int
    rows: int
    sequence: int  # rows between two stored memories
    keys: Sequence[str] = ()  # the observations to keep


@dataclass(frozen=True)
class Chunk:
    """Arrays are [time, slot, ...]. Those that describe a state have one more time, which follows the last step.

    The row after an episode's last step holds its final state, which is valued and not acted in.
    """

    observations: Mapping[str, np.ndarray]  # of states
    first: np.ndarray  # of states: whether an episode begins there
    values: np.ndarray  # of states, [time + 1, slot, head]; the task's own head comes first
    memories: np.ndarray  # [sequence + 1, slot, size]: the recurrent state before each sequence, and after the last
    acted: np.ndarray  # whether the row is a step
    turns: np.ndarray  # which of its slot's episodes in the plan a step belongs to
    actions: np.ndarray
    log_probabilities: np.ndarray
    entropies: np.ndarray  # as fractions of the maximum
    rewards: np.ndarray
    ends: np.ndarray  # RUNNING or an `End`
    places: np.ndarray | None = None  # [time, slot, 3], where the world has a map
    features: np.ndarray | None = None  # [time, slot, size], where a task asks for them
    extras: dict[str, np.ndarray] = field(default_factory=dict)  # whatever else the policy says of each step
    refused: dict[Place, str] = field(default_factory=dict)  # episodes that did not start or that crashed, and why
    won: set[Place] = field(default_factory=set)  # episodes that timed out, and count as solved
    statistics: dict[Place, Mapping[str, Any]] = field(default_factory=dict)  # of those that ended
    seconds: dict[str, float] = field(default_factory=dict)  # of processor time on each part

    @classmethod
    def blank(
        cls, spec: Spec, shape: ChunkShape, memory_size: int = 0, value_heads: int = 1, has_map: bool = False
    ) -> Self:
        steps, states = (shape.rows, shape.slots), (shape.rows + 1, shape.slots)
        shown = spec.observation
        return cls(
            observations={key: np.zeros(states + tuple(shown[key][0]), shown[key][1]) for key in shape.keys},
            first=np.zeros(states, bool),
            values=np.zeros((*states, value_heads), np.float32),
            memories=np.zeros((shape.rows // shape.sequence + 1, shape.slots, memory_size), np.float32),
            acted=np.zeros(steps, bool),
            turns=np.zeros(steps, np.int64),
            actions=np.zeros((*steps, *spec.action_shape), np.float64 if spec.continuous else np.int64),
            log_probabilities=np.zeros(steps, np.float32),
            entropies=np.zeros(steps, np.float32),
            rewards=np.zeros(steps, np.float32),
            ends=np.zeros(steps, np.int64),
            places=np.zeros((*steps, 3), np.int16) if has_map else None,
        )

    def steps_to_learn(self, plan: Plan, student: int) -> np.ndarray:
        """[time, slot]: the steps of this student's tasks that are learned from."""
        wanted = np.zeros((len(plan.plays), max(1, *map(len, plan.plays))), bool)
        for slot, plays in enumerate(plan.plays):
            wanted[slot, : len(plays)] = [play.task.learn and play.task.student == student for play in plays]
        return self.acted & wanted[np.arange(len(wanted)), self.turns]


class Collector(Protocol):
    """Plays chunks: in actor processes, in a world that is stepped from here, or in one JAX scan."""

    spec: Spec

    @property
    def set_aside(self) -> list[dict[str, Any]]:
        """The games that kept crashing, with all that it takes to repeat them."""

    def submit(self, weights: Sequence[Weights], plan: Plan) -> None:
        """Begin a chunk with these weights, one set for each student. It may be played in the background."""

    def collect(self) -> Chunk: ...

    def state_dict(self) -> dict[str, Any]:
        """What a plan does not say. It must not depend on how far a submitted chunk has come."""

    def load_state_dict(self, state: dict[str, Any]) -> None: ...

    def close(self) -> None: ...


class Learner(Protocol):
    @property
    def keys(self) -> Iterable[str]:
        """The observations that its network reads."""

    def acting_weights(self, students: int) -> Sequence[Weights]:
        """What a collector needs of the first `students` students, who are created as they are asked for.

        Later updates leave these arrays as they are.
        """

    def update(self, plan: Plan, chunk: Chunk, progress: float) -> dict[str, float]:
        """Returns student 0's losses. `progress` is the share of the budget that was spent before the chunk."""

    def values(self, observation: Mapping[str, np.ndarray]) -> np.ndarray:
        """Student 0's of these first states, [1, slot, ...]."""

    def features(self, chunk: Chunk) -> np.ndarray:
        """[time, slot, size]: what student 0's value head reads in each step."""

    def weights(self) -> dict[str, np.ndarray]:
        """A copy of student 0's network, to be stored."""

    def state_dict(self) -> dict[str, Any]: ...

    def load_state_dict(self, state: dict[str, Any]) -> None: ...
