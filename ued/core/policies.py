"""Whatever chooses actions for many slots, a step at a time."""

from collections.abc import Callable, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np

from ued.core.chunks import Weights
from ued.core.world import Observation, Spec


class Situation(NamedTuple):
    observation: Observation  # [slot, ...]
    first: np.ndarray  # [slot]: whether an episode begins
    students: np.ndarray  # [slot]: who plays
    rngs: Mapping[int, np.random.Generator]  # the slots that must act, each with its episode's own randomness


class Decision(NamedTuple):
    """For every slot. Only those that must act need a meaningful action."""

    actions: np.ndarray  # [slot]
    log_probabilities: np.ndarray | float = 0.0
    values: np.ndarray | float = 0.0  # [slot, head]
    entropies: np.ndarray | float = 0.0  # as a fraction of the maximum
    extras: Mapping[str, np.ndarray] = MappingProxyType({})  # [slot, ...], to be kept with each step


class Policy(Protocol):
    memory_size: int
    value_heads: int

    def load(self, weights: Sequence[Weights], memories: np.ndarray) -> None:
        """Before a chunk: the weights of each student, and the recurrent state [slot, size]."""

    def decide(self, situation: Situation) -> Decision:
        """Moves the recurrent state on by one step."""

    def memories(self) -> np.ndarray: ...


class Appraisal(NamedTuple):
    actions: np.ndarray  # [slot], as `decide` would choose them
    likeliest: np.ndarray  # [slot]
    values: np.ndarray  # [slot]
    probabilities: np.ndarray | None  # [slot, action], unless they are continuous


@runtime_checkable
class Appraiser(Policy, Protocol):
    """A stored student, which can also say what it thinks."""

    def appraise(self, situation: Situation) -> Appraisal:
        """In place of `decide`."""


MakePolicy = Callable[[Spec, int], Policy]  # for this many slots


class Unweighted:
    """The part of `Policy` for an agent that is no network."""

    memory_size = 0
    value_heads = 1

    def load(self, weights: Sequence[Weights], memories: np.ndarray) -> None:
        self._memories = memories

    def memories(self) -> np.ndarray:
        return self._memories
