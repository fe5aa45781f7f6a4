"""The interface between the training loop and whatever plays the levels."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol, runtime_checkable

import numpy as np

IDLE = -1  # the action of a slot that is not playing
RUNNING = 0  # in `Step.ends`, where any other value is an `End`
PICTURE = "picture"  # begins the name of an observation that the small torch network reads with convolutions

Observation = Mapping[str, np.ndarray]


@dataclass(frozen=True)
class Spec:
    """What a student sees and does. An observation named "mask" marks the allowed actions."""

    observation: Mapping[str, tuple[tuple[int, ...], str]]  # name: (shape, dtype)
    actions: int  # their number or, if continuous, the number of dimensions, each from −1 to 1
    continuous: bool = False
    return_scale: float = 1.0  # about the size of a good return
    moves: tuple[int, ...] = ()  # in NetHack, the direction of each of the first actions, clockwise from north
    glyph_tables: Callable[[], Mapping[str, np.ndarray]] | None = None  # in NetHack, what is known of each glyph
    places: tuple[int, ...] = ()  # the sizes of the groups of rows in "items". The last actions each choose a row,
    later_actions: int = field(default=0, kw_only=True)  # but for this many after them
    features: tuple[str, ...] = field(default=(), kw_only=True)  # the names of the last columns of "vitals"
    action_names: tuple[str, ...] = ()  # for people, outside NetHack
    units: int = 0  # if any, each takes one of the actions at every step, and "mask" has a row for each

    @property
    def action_shape(self) -> tuple[int, ...]:
        """Of what one slot does in one step."""
        return (self.actions,) if self.continuous else (self.units,) if self.units else ()

    @property
    def choice_shape(self) -> tuple[int, ...]:
        """Of its mask, its probabilities or the noise that samples it."""
        return (self.units, self.actions) if self.units else (self.actions,)


def return_scale_for(random_return: float) -> float:
    """From the discounted sum of the sizes of random play's rewards. A power of ten, which rounding seldom moves."""
    return float(10 ** np.floor(np.log10(max(1.0, random_return))))


def no_actions(spec: Spec, slots: int) -> np.ndarray:
    """Actions that leave every slot idle. For continuous ones, NaN stands for IDLE."""
    return np.full((slots, *spec.action_shape), np.nan if spec.continuous else IDLE)


def is_idle(actions: np.ndarray) -> np.ndarray:
    if actions.ndim == 1:
        return actions == IDLE
    return np.isnan(actions).any(1) if actions.dtype.kind == "f" else (actions == IDLE).all(1)


@dataclass(frozen=True)
class Step:
    rewards: np.ndarray  # [slot]
    ends: np.ndarray  # [slot]
    refused: Mapping[int, str] = field(default_factory=dict)  # slot: why its new level was not started
    won: frozenset[int] = frozenset()  # the slots whose episode timed out, and counts as solved


class World(Protocol):
    """Many episodes side by side, each a pure function of its level, its seed and its actions.

    A slot whose episode ends keeps its final observation until a later step starts the next one.
    """

    slots: int
    spec: Spec

    @property
    def observation(self) -> Observation:
        """Arrays [slot, ...] that the next step overwrites."""

    def prepare(self, levels: Sequence[Any]) -> None:
        """A hint that these levels are about to be played."""

    def step(self, actions: np.ndarray, starts: Mapping[int, tuple[Any, int]]) -> Step:
        """Start (level, seed) in the slots of `starts`, and act in every slot that is not IDLE."""

    def close(self) -> None: ...


@runtime_checkable
class BackgroundWorld(Protocol):
    """A world whose `step` can be taken in two halves, with other work between them."""

    def submit(self, actions: np.ndarray, starts: Mapping[int, tuple[Any, int]]) -> None:
        """Begin a step and return. The observations must not be read until `collect`."""

    def collect(self) -> Step: ...


@runtime_checkable
class HasOwnActions(Protocol):
    """Another package's environment, whose actions have bounds or numbers of their own."""

    def own_action(self, action: Any) -> Any: ...


@runtime_checkable
class DrawnWorld(Protocol):
    def draw(self, slot: int) -> np.ndarray:
        """A picture [row, column, RGB] for people."""


@runtime_checkable
class MappedWorld(Protocol):
    def places(self) -> np.ndarray | None:
        """[slot, 3]: the column, the row and the depth where each player stands. None if there is no map."""


@runtime_checkable
class DescribedWorld(Protocol):
    def statistics(self, slot: int) -> dict[str, Any]:
        """The figures of the episode that has just ended. A suite reports them in place of its return."""


@runtime_checkable
class CrashingWorld(Protocol):
    """A world whose games can crash, and which refuses their levels from then on."""

    set_aside: list[dict[str, Any]]
