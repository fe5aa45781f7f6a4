"""Domain randomisation: the baseline that every curriculum must beat."""

from collections.abc import Sequence
from typing import Generic

import numpy as np

from ued.core import LevelSpace, Result, Task
from ued.core.saved import saved_as
from ued.core.tasks import L


@saved_as("randomisation", "space", "rng")
class DomainRandomisation(Generic[L]):
    """A fresh random level for every episode."""

    never_reads_levels = True

    def __init__(self, space: LevelSpace[L], rng: np.random.Generator) -> None:
        self.space, self.rng = space, rng

    def propose(self, n: int) -> list[Task[L]]:
        return [Task(self.space.sample(self.rng), tag="new") for _ in range(n)]

    def observe(self, results: Sequence[Result[L]]) -> None:
        pass
