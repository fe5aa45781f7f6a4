"""Slots that each repeat one level for a whole chunk, as a compiled world does, and as the papers' code does."""

from collections import deque
from typing import Any

import numpy as np

from ued.core import End, Task
from ued.core.chunks import Chunk
from ued.core.plans import Plan
from ued.rollouts.assignments import Assignment, episode_columns

Kind = tuple[int, bool]


def kind_of(task: Task[Any]) -> Kind:
    """Its student, and whether it is learned from. A chunk of tasks that only measure then needs no update."""
    return int(task.student), bool(task.learn)


class RepeatingSlots:
    """A task leaves its slot at the end of the chunk in which it has enough episodes, with all that it finished."""

    def __init__(self, slots: int, gamma: float, gae_lambda: float) -> None:
        self.slots = slots
        self._discounts = gamma, gae_lambda
        self._waiting: deque[Assignment] = deque()
        self._placed: dict[int, Assignment] = {}

    @property
    def missing(self) -> int:
        return self.slots - len(self._placed) - len(self._waiting)

    @property
    def unplaced(self) -> int:
        return len(self._waiting)

    def assignments(self) -> list[Assignment]:
        return [*self._placed.values(), *self._waiting]

    def add(self, assignment: Assignment) -> None:
        self._waiting.append(assignment)

    def plan(self) -> Plan:
        for slot in range(self.slots):
            if self._waiting and slot not in self._placed:
                self._placed[slot] = self._waiting.popleft()
                self._placed[slot].next_play()
        return Plan([self._placed[slot].plays[-1:] if slot in self._placed else () for slot in range(self.slots)])

    def record(self, chunk: Chunk) -> list[Assignment]:
        complete = []
        for slot, assignment in sorted(self._placed.items()):
            times = np.flatnonzero(chunk.acted[:, slot])
            task = assignment.task
            columns = {
                name: column[times, slot]
                for name, column in episode_columns(chunk, task.features, task.observations).items()
            }
            begin = 0
            for turn, last in enumerate(np.flatnonzero(chunk.ends[times, slot]).tolist()):
                assignment.plays[-1].extend({name: column[begin : last + 1] for name, column in columns.items()})
                self._finish(assignment, chunk, times[last], slot, won=(slot, turn) in chunk.won)
                begin = last + 1
            if assignment.is_complete:
                complete.append(self._placed.pop(slot))
            elif begin < len(times):
                assignment.plays[-1].extend({name: column[begin:] for name, column in columns.items()})
        return complete

    def _finish(self, assignment: Assignment, chunk: Chunk, time: int, slot: int, won: bool) -> None:
        end = End(chunk.ends[time, slot])
        # Only a time-out has a row for its final state.
        final_value = float(chunk.values[time + 1, slot, 0]) if end == End.TIMED_OUT else 0.0
        assignment.plays[-1].finish(end, final_value, *self._discounts, won)
        assignment.finished += 1
        assignment.next_play()

    def state_dict(self) -> dict[str, Any]:
        return {"waiting": self._waiting, "placed": self._placed}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._waiting, self._placed = state["waiting"], state["placed"]
