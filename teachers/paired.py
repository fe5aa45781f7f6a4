"""PAIRED and the minimax adversary (Dennis et al., 2020): a learned designer against the students."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Generic

import numpy as np

from ued.core import LevelSpace, Result, Task
from ued.core.ranges import NonNegative, Positive, Repeats
from ued.core.saved import saved_as
from ued.core.tasks import L
from ued.teachers.pending import Pending

if TYPE_CHECKING:
    from ued.teachers.designer import Design

PROTAGONIST, ANTAGONIST = 0, 1


@saved_as("paired", "episodes", "designer", "pending")
class Paired(Generic[L]):
    """A designer is paid the regret between two students that both train on its levels."""

    students: tuple[int, ...] = (PROTAGONIST, ANTAGONIST)
    learns_from_designs = True

    def __init__(
        self,
        space: LevelSpace[L],
        rng: np.random.Generator,
        episodes: Repeats = 2,
        designer_learning_rate: Positive = 1e-3,
        designer_entropy: NonNegative = 0.05,
        designer_batch: Repeats = 32,
    ) -> None:
        from ued.teachers.designer import Designer  # imports torch

        self.episodes = episodes
        self.designer = Designer(space, rng, designer_learning_rate, designer_entropy, designer_batch)
        self.pending: Pending[tuple[Design[L], dict[int, Result[L]]]] = Pending()

    def propose(self, n: int) -> list[Task[L]]:
        tasks = []
        for design in self.designer.design(-(-n // len(self.students))):
            results: dict[int, Result[L]] = {}
            for student in self.students:
                tasks.append(Task(design.level, self.learns_from_designs, student, self.episodes, tag="designed"))
                self.pending.add(tasks[-1], (design, results))
        return tasks

    def observe(self, results: Sequence[Result[L]]) -> None:
        for result in results:
            design, played = self.pending.pop(result.task)
            played[result.task.student] = result
            if len(played) == len(self.students):
                self.designer.pay(design, self.reward(played))

    def observe_refusals(self, tasks: Sequence[Task[L]]) -> None:
        for task in tasks:
            if task.tag == "designed":
                self.pending.pop(task)

    def reward(self, results: dict[int, Result[L]]) -> float:
        """The antagonist's best return less the protagonist's mean, and never below zero."""
        best = max(episode.total_reward for episode in results[ANTAGONIST].episodes)
        return max(best - results[PROTAGONIST].mean_return, 0.0)


@saved_as("minimax")
class Minimax(Paired[L]):
    """A designer is paid minus the student's mean return, so nothing keeps its levels solvable."""

    students = (PROTAGONIST,)

    def reward(self, results: dict[int, Result[L]]) -> float:
        return -results[PROTAGONIST].mean_return
