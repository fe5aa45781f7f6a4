"""The one place where tasks meet slots. It plans each chunk, and cuts what was played into whole episodes."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from typing import Any, Protocol

from ued.core import Task
from ued.core.chunks import Chunk, Collector, Weights
from ued.core.plans import Plan
from ued.rollouts.assignments import Assignment
from ued.rollouts.sources import TaskSource

PATIENCE = 16  # chunks that a batch's tasks wait for it to fill
_FEWEST_ASKED = 8


class TaskBatch(Protocol):
    """A set of slots, and the tasks that are in them or wait for them."""

    slots: int

    @property
    def missing(self) -> int:
        """How many more episodes it needs to keep its slots busy for a chunk."""

    @property
    def unplaced(self) -> int:
        """Episodes that wait for a slot."""

    def assignments(self) -> list[Assignment]: ...

    def add(self, assignment: Assignment) -> None: ...

    def plan(self) -> Plan: ...

    def record(self, chunk: Chunk) -> list[Assignment]:
        """Take in the chunk of its last plan. Returns the tasks that are now complete or refused."""

    def state_dict(self) -> dict[str, Any]: ...

    def load_state_dict(self, state: dict[str, Any]) -> None: ...


class TaskScheduler:
    """Tasks that `kind_of` tells apart are never played in the same chunk. By default all share one batch.

    Nothing here depends on which process played a slot, or on how quickly.
    """

    def __init__(
        self,
        source: TaskSource,
        make_batch: Callable[[], TaskBatch],
        kind_of: Callable[[Task[Any]], Hashable] = lambda task: None,
    ) -> None:
        self._source, self._make_batch, self._kind_of = source, make_batch, kind_of
        self._slots = make_batch().slots
        self._batches: dict[Hashable, TaskBatch] = {}
        self._waited: dict[Hashable, int] = {}

    def plan(self) -> Plan | None:
        """Asks for tasks until a batch is due. None once the source has run dry and all its tasks are back."""
        while not (due := [kind for kind in self._batches if self._is_due(kind)]):
            missing = min((batch.missing for batch in self._batches.values()), default=self._slots)
            if not self.ask(max(missing, _FEWEST_ASKED)):
                due = [kind for kind, batch in self._batches.items() if batch.assignments()]
                break
        if not due:
            return None
        kind = max(due, key=self._waited.__getitem__)
        return replace(self._batches[kind].plan(), batch=kind)

    def ask(self, n: int) -> int:
        """Take about `n` tasks from the source, and never more than one for each slot. Returns how many came."""
        assignments = self._source.take(min(n, self._slots))
        for assignment in assignments:
            self._batch(self._kind_of(assignment.task)).add(assignment)
        return len(assignments)

    def finish(self, plan: Plan, chunk: Chunk) -> list[Assignment]:
        """Hands the tasks that this chunk completed or refused back to the source, and returns them."""
        self.give_back(over := self.record(plan, chunk))
        return over

    def record(self, plan: Plan, chunk: Chunk) -> list[Assignment]:
        """The first half of `finish`, which is all that the next plan needs."""
        over = self._batches[plan.batch].record(chunk)
        if len(self._batches) > 1 or not all(plan.plays):
            for kind, batch in self._batches.items():
                self._waited[kind] = self._waited[kind] + 1 if batch.assignments() else 0
        if all(plan.plays):
            self._waited[plan.batch] = 0
        return over

    def give_back(self, over: Sequence[Assignment]) -> None:
        if over:
            self._source.give_back(over)

    def stock_up(self, episodes: int) -> None:
        """Ask ahead, until this many episodes wait for a slot, so that the next plan need not wait for the source."""
        while (lacking := episodes - sum(batch.unplaced for batch in self._batches.values())) > 0:
            if not self.ask(lacking):
                return

    def assignments(self) -> list[Assignment]:
        """Those that are waiting or under way."""
        return [assignment for batch in self._batches.values() for assignment in batch.assignments()]

    def _batch(self, kind: Hashable) -> TaskBatch:
        if kind not in self._batches:
            self._batches[kind], self._waited[kind] = self._make_batch(), 0
        return self._batches[kind]

    def _is_due(self, kind: Hashable) -> bool:
        batch = self._batches[kind]
        return batch.missing <= 0 or (self._waited[kind] >= PATIENCE and bool(batch.assignments()))

    def state_dict(self) -> dict[str, Any]:
        return {"batches": {kind: batch.state_dict() for kind, batch in self._batches.items()}, "waited": self._waited}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._batches = {}
        for kind, saved in state["batches"].items():
            self._batch(kind).load_state_dict(saved)
        self._waited = state["waited"]


def play_all(scheduler: TaskScheduler, collector: Collector, weights: Sequence[Weights]) -> Iterator[list[Assignment]]:
    """The loop without a learner. After each chunk, gives the tasks that it completed or refused."""
    while plan := scheduler.plan():
        collector.submit(weights, plan)
        yield scheduler.finish(plan, collector.collect())
