"""Who plays what: hands a teacher's tasks to free slots, and brings whole episodes back."""

import warnings
from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ued.core import End, Episode, InputError, LevelError, Result, Task, Teacher
from ued.core.seeds import training_seed
from ued.core.world import World

BATCH = 32  # tasks asked for at once, so that their levels compile together
MAX_STUDENTS = 8
_MAX_REFUSALS_IN_A_ROW = 100
_ACTION, _REWARD, _VALUE, _ENTROPY = range(4)


def checked_tasks(teacher: Teacher[Any], n: int) -> Sequence[Task[Any]]:
    tasks, where = teacher.propose(n), f"{type(teacher).__name__}.propose"
    if not isinstance(tasks, Iterable):
        raise InputError(f"{where} must return a list of ued.Task, and returned {type(tasks).__name__}")
    if not (tasks := list(tasks)):
        raise InputError(f"{where} returned no task. It must return at least one, even while others are in play.")
    for task in tasks:
        if not isinstance(task, Task):
            raise InputError(f"{where} returned a {type(task).__name__}. Wrap each level: ued.Task(level).")
        if not isinstance(task.episodes, int | np.integer) or task.episodes < 1:
            raise InputError(f"{where} asked for episodes={task.episodes!r}; it must be a whole number from 1")
        if task.student not in range(MAX_STUDENTS):
            raise InputError(f"{where} asked for student={task.student!r}; it must be 0 to {MAX_STUDENTS - 1}")
    return tasks


@dataclass
class Seat:
    task: Task[Any]
    seed: int = 0  # of the episode in play
    finished: list[Episode] = field(default_factory=list)


class Roster:
    """Slots are served in order of their number, so nothing depends on which worker was quicker."""

    def __init__(
        self, teacher: Teacher[Any], slots: int, rng: np.random.Generator, gamma: float, gae_lambda: float
    ) -> None:
        self.teacher, self.rng, self.gamma, self.gae_lambda = teacher, rng, gamma, gae_lambda
        self.queue: deque[Task[Any]] = deque()
        self.seats: dict[int, Seat] = {}
        self.lengths = np.zeros(slots, np.int64)
        self.traces = np.zeros((4, slots, 256), np.float32)  # [action, reward, value or entropy; slot; time]
        self.refused = self.refused_in_a_row = 0

    def seat(self, slots: Iterable[int], world: World) -> dict[int, tuple[Any, int]]:
        """The level and the seed with which each of these free slots begins its next episode."""
        starts = {}
        for slot in slots:
            if slot not in self.seats:
                if not self.queue:
                    self.queue.extend(checked_tasks(self.teacher, min(BATCH, len(self.lengths))))
                    world.prepare([task.level for task in self.queue])
                self.seats[slot] = Seat(self.queue.popleft())
            seat = self.seats[slot]
            seat.seed, self.lengths[slot] = training_seed(self.rng), 0
            starts[slot] = seat.task.level, seat.seed
        return starts

    def record(self, slots: np.ndarray, actions: Any, rewards: Any, values: Any, entropies: Any) -> None:
        """One step of each of `slots`. The other arguments are [slot], for all slots."""
        if self.lengths.max() == self.traces.shape[-1]:
            self.traces = np.concatenate([self.traces, np.zeros_like(self.traces)], axis=-1)
        self.traces[:, slots, self.lengths[slots]] = np.array([actions, rewards, values, entropies])[:, slots]
        self.lengths[slots] += 1

    def actions(self, slot: int) -> np.ndarray:
        return self.traces[_ACTION, slot, : self.lengths[slot]].astype(np.int64)

    def finish(self, slot: int, end: End, final_value: float) -> Result[Any] | None:
        """Close the slot's episode. If that completes its task, free the slot and return the result."""
        seat, trace = self.seats[slot], self.traces[:, slot, : self.lengths[slot]].astype(np.float64)
        seat.finished.append(
            Episode(trace[_REWARD], trace[_VALUE], trace[_ENTROPY], end, final_value, self.gamma, self.gae_lambda)
        )
        self.refused_in_a_row = 0
        if len(seat.finished) < seat.task.episodes:
            return None
        del self.seats[slot]
        return Result(seat.task, tuple(seat.finished))

    def refuse(self, reasons: Mapping[int, str]) -> None:
        """Drop the tasks whose levels did not start. The teacher never hears of them, so none can count as a win."""
        for slot, reason in reasons.items():
            del self.seats[slot]
            if not self.refused:
                warnings.warn(f"a level was not played: {reason}. Such levels are counted as 'refused'.", stacklevel=2)
            self.refused += 1
            self.refused_in_a_row += 1
            if self.refused_in_a_row >= max(_MAX_REFUSALS_IN_A_ROW, 20 * len(self.lengths)):
                raise LevelError(f"{self.refused_in_a_row} levels in a row could not be played. The last: {reason}")
