"""Several teachers at once."""

from collections.abc import Sequence
from typing import Any, Generic

import numpy as np

from ued.core import Context, InputError, LevelSpace, Result, Task, Teacher
from ued.core.context import LogsItself, part_of
from ued.core.protocols import HearsRefusals
from ued.core.ranges import Positive
from ued.core.saved import saved_as
from ued.core.tasks import L
from ued.teachers.pending import Pending


@saved_as("committee", "members", "owners")
class Committee(Generic[L]):
    """Teachers, each of which hears only of its own tasks. `makers` are called as `maker(space, rng)`."""

    def __init__(self, space: LevelSpace[L], rng: np.random.Generator, makers: Sequence[Any]) -> None:
        self.members: list[Teacher[L]] = [make(space, np.random.default_rng(rng.integers(2**63))) for make in makers]
        self.owners: Pending[int] = Pending()

    def ask(self, member: int, n: int) -> list[Task[L]]:
        tasks = list(self.members[member].propose(n))
        for task in tasks:
            self.owners.add(task, member)
        return tasks

    def tell(self, results: Sequence[Result[L]]) -> dict[int, list[Result[L]]]:
        by_member: dict[int, list[Result[L]]] = {}
        for result in results:
            by_member.setdefault(self.owners.pop(result.task), []).append(result)
        for member, theirs in by_member.items():
            self.members[member].observe(theirs)
        return by_member

    def tell_of_refusals(self, tasks: Sequence[Task[L]]) -> None:
        for task in tasks:
            if isinstance(owner := self.members[self.owners.pop(task)], HearsRefusals):
                owner.observe_refusals([task])

    def log_to(self, context: Context) -> None:
        for index, member in enumerate(self.members):
            if isinstance(member, LogsItself):
                member.log_to(part_of(context, str(index)))


@saved_as("mixture", "rng", "committee", "weights")
class Mixture(Generic[L]):
    """Each task comes from one of several teachers, chosen by weight."""

    def __init__(
        self,
        space: LevelSpace[L],
        rng: np.random.Generator,
        teachers: Sequence[Any] = ("accel", "dr"),
        weights: Sequence[Positive] | None = None,
    ) -> None:
        if weights is not None and len(weights) != len(teachers):
            raise InputError(f"a mixture of {len(teachers)} teachers needs as many weights, and has {len(weights)}")
        self.rng, self.committee = rng, Committee(space, rng, teachers)
        self.weights = np.array(weights or [1.0] * len(teachers))

    def propose(self, n: int) -> list[Task[L]]:
        counts = self.rng.multinomial(n, self.weights / self.weights.sum()).tolist()
        return [task for member, count in enumerate(counts) if count for task in self.committee.ask(member, count)]

    def observe(self, results: Sequence[Result[L]]) -> None:
        self.committee.tell(results)

    def observe_refusals(self, tasks: Sequence[Task[L]]) -> None:
        self.committee.tell_of_refusals(tasks)

    def log_to(self, context: Context) -> None:
        self.committee.log_to(context)
