"""What the trainer asks of a loop, whether that plays games or reads demonstrations."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

import numpy as np

from ued.core.tasks import Result
from ued.core.world import Spec

Budget = Literal["played", "learned"]  # which steps count
Callback = Callable[[dict[str, Any]], Any]  # is given each row of metrics, and returns False to stop the run


@dataclass
class Round:
    """What one chunk and its update produced."""

    results: list[Result[Any]] = field(default_factory=list)
    losses: dict[str, float] = field(default_factory=dict)
    seconds: dict[str, float] = field(default_factory=dict)  # spent on each part
    logged: list[tuple[str, float]] = field(default_factory=list)  # by the teacher


class Rounds(Protocol):
    teacher: Any
    spec: Spec
    keys: list[str]  # the observations that the network reads
    steps: int  # every step played
    learned_steps: int

    @property
    def spent(self) -> int:
        """The steps that count against the budget."""

    @property
    def refused(self) -> int: ...

    @property
    def set_aside(self) -> list[dict[str, Any]]:
        """The games that kept crashing."""

    def run_round(self, budget: int) -> Round: ...

    def weights(self) -> dict[str, np.ndarray]:
        """A copy of student 0's."""

    def levels_in_play(self) -> list[Any]: ...

    def state_dict(self) -> dict[str, Any]:
        """All but the teacher's."""

    def load_state_dict(self, state: dict[str, Any]) -> None: ...

    def close(self) -> None: ...
