"""Who plays what: hands a teacher's tasks to free slots, and brings whole episodes back."""

import warnings
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ued.config.plugins import explain, user_frames
from ued.core import End, Episode, InputError, LevelError, Result, Task, Teacher, UedError
from ued.core.seeds import training_seed

BATCH = 32  # tasks asked for at once, so that their levels compile together
MAX_STUDENTS = 8
_MAX_REFUSALS_IN_A_ROW = 100


@contextmanager
def blamed_on(teacher: Teacher[Any], method: str) -> Iterator[None]:
    """An error in the user's own code is reported by its place, not as a traceback through ours."""
    try:
        yield
    except UedError:
        raise
    except Exception as error:
        if not user_frames(error) and type(teacher).__module__.startswith("ued."):
            raise
        raise InputError(f"{type(teacher).__name__}.{method} failed: {explain(error)}") from error


def checked_tasks(teacher: Teacher[Any], n: int) -> Sequence[Task[Any]]:
    where = f"{type(teacher).__name__}.propose"
    with blamed_on(teacher, "propose"):
        tasks = teacher.propose(n)
        if not isinstance(tasks, Iterable):
            raise InputError(f"{where} must return a list of ued.Task, and returned {type(tasks).__name__}")
        tasks = list(tasks)
    if not tasks:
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

    def seat(self, slots: Iterable[int], world: Any) -> dict[int, tuple[Any, int]]:
        """The level and the seed with which each of these free slots begins its next episode.

        `world.prepare` is told of each new batch of levels.
        """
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
        return self._trace(slot)[0].astype(np.int64)

    def finish(self, slots: Iterable[int], ends: np.ndarray, final_values: np.ndarray) -> list[Result[Any]]:
        """Close these slots' episodes. Each task that is now complete frees its slot and goes to the teacher."""
        results = []
        for slot in slots:
            seat, (_, rewards, values, entropies) = self.seats[slot], self._trace(slot).astype(np.float64)
            end, final_value = End(ends[slot]), float(final_values[slot])
            seat.finished.append(Episode(rewards, values, entropies, end, final_value, self.gamma, self.gae_lambda))
            self.refused_in_a_row = 0
            if len(seat.finished) >= seat.task.episodes:
                results.append(Result(seat.task, tuple(seat.finished)))
                del self.seats[slot]
        if results:
            with blamed_on(self.teacher, "observe"):
                self.teacher.observe(list(results))
        return results

    def _trace(self, slot: int) -> np.ndarray:
        return self.traces[:, slot, : self.lengths[slot]]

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
