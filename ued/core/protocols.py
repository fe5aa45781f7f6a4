"""What a teacher, a level space and a score must offer. None needs a base class."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol, runtime_checkable

import numpy as np

from ued.core.tasks import L, Result, Task

# A function of a level's finished episodes; higher is more worth replaying.
# One with a `best_return` argument is also given the best return ever seen on the level.
Score = Callable[..., float]


class Teacher(Protocol[L]):
    def propose(self, n: int) -> Sequence[Task[L]]:
        """At least one task, and normally `n`. Earlier tasks may still be in play."""

    def observe(self, results: Sequence[Result[L]]) -> None:
        """Finished tasks, in the order they finished. A task whose level was refused never comes back."""


@runtime_checkable
class HearsRefusals(Protocol):
    """A teacher that waits for particular tasks needs this."""

    def observe_refusals(self, tasks: Sequence[Task[Any]]) -> None:
        """Tasks that will never come back, because their level could not be played."""


@runtime_checkable
class ExplainsTasks(Protocol):
    def explain_task(self, task: Task[Any]) -> str:
        """A few words for the report's gallery on why it chose a task that has come back. It must change nothing."""


class LevelSpace(Protocol[L]):
    """Levels are immutable and hashable by content.

    `ued.core.abilities.SpaceAbilities` declares what else a space may offer.
    """

    def sample(self, rng: np.random.Generator) -> L: ...

    def mutate(self, level: L, rng: np.random.Generator) -> L: ...
