"""Where a scheduler's tasks come from, and where their results go: a teacher, or a list."""

import warnings
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from typing import Any, Protocol

import numpy as np

from ued.core import InputError, LevelError, Task, Teacher, UedError
from ued.core.errors import explain, user_frames
from ued.core.protocols import HearsRefusals
from ued.core.ranges import MAX_PLAYS
from ued.core.seeds import seed_named, training_seeds
from ued.rollouts.assignments import Assignment

MAX_STUDENTS = 8
_WHOLE = int, np.integer
_MAX_REFUSALS_IN_A_ROW = 100


class TaskSource(Protocol):
    def take(self, n: int) -> Sequence[Assignment]:
        """Normally `n`. None at all means that there are no more for now."""

    def give_back(self, assignments: Sequence[Assignment]) -> None:
        """Those that are complete, and those that were refused."""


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


def _can_be_hashed(note: object) -> bool:
    try:
        hash(note)
    except TypeError:
        return False
    return True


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
        if not isinstance(task.episodes, _WHOLE) or not 1 <= task.episodes <= MAX_PLAYS:
            raise InputError(
                f"{where} asked for episodes={task.episodes!r}; it must be a whole number, 1 to {MAX_PLAYS:,}"
            )
        if task.student not in range(MAX_STUDENTS):
            raise InputError(f"{where} asked for student={task.student!r}; it must be 0 to {MAX_STUDENTS - 1}")
        if task.seed is not None and (not isinstance(task.seed, _WHOLE) or task.seed < 0):
            raise InputError(f"{where} asked for seed={task.seed!r}; it must be a whole number, 0 or more")
        if task.note is not None and not _can_be_hashed(task.note):
            raise InputError(f"{where} gave a task a note that can change. Use a number, a text or a tuple of them.")
    return [replace(task, student=int(task.student)) if isinstance(task.student, float) else task for task in tasks]


class TeacherTasks:
    """A teacher's tasks, checked, and each given its seed as it is proposed."""

    def __init__(self, teacher: Teacher[Any], rng: np.random.Generator, slots: int) -> None:
        self.teacher, self._rng = teacher, rng
        self.refused = 0
        self._refused_in_a_row = 0
        self._patience = max(_MAX_REFUSALS_IN_A_ROW, 20 * slots)

    def take(self, n: int) -> list[Assignment]:
        tasks = checked_tasks(self.teacher, n)
        return list(map(self._assignment, tasks, training_seeds(self._rng, len(tasks))))

    def _assignment(self, task: Task[Any], drawn: int) -> Assignment:
        if task.seed is None:
            return Assignment(task, drawn)
        return Assignment(task, seed_named(task.seed), noise_seed=drawn)

    def give_back(self, assignments: Sequence[Assignment]) -> None:
        """A task that was refused has no result, so none can count as a win."""
        results = [assignment.result() for assignment in assignments if assignment.refusal is None]
        for assignment in assignments:
            if assignment.refusal is not None:
                self._count_refusal(assignment.refusal)
        refused = [assignment.task for assignment in assignments if assignment.refusal is not None]
        if refused and isinstance(self.teacher, HearsRefusals):
            with blamed_on(self.teacher, "observe_refusals"):
                self.teacher.observe_refusals(refused)
        if results:
            self._refused_in_a_row = 0
            with blamed_on(self.teacher, "observe"):
                self.teacher.observe(results)
        elif self._refused_in_a_row >= self._patience:
            reason = assignments[-1].refusal
            raise LevelError(f"{self._refused_in_a_row} levels in a row could not be played. The last: {reason}")

    def _count_refusal(self, reason: str) -> None:
        if not self.refused:
            warnings.warn(f"a level was not played: {reason}. Such levels are counted as 'refused'.", stacklevel=2)
        self.refused += 1
        self._refused_in_a_row += 1

    def state_dict(self) -> dict[str, Any]:
        return {"rng": self._rng, "refused": self.refused, "refused_in_a_row": self._refused_in_a_row}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._rng = state["rng"]
        self.refused, self._refused_in_a_row = state["refused"], state["refused_in_a_row"]


class ListedTasks:
    """Assignments that are decided beforehand, and made only as they are needed."""

    def __init__(self, assignments: Iterable[Assignment]) -> None:
        self._assignments = iter(assignments)
        self._added: deque[Assignment] = deque()

    def add(self, assignment: Assignment) -> None:
        """It goes before the rest."""
        self._added.append(assignment)

    def take(self, n: int) -> list[Assignment]:
        added = [self._added.popleft() for _ in range(min(n, len(self._added)))]
        return added + list(islice(self._assignments, n - len(added)))

    def give_back(self, assignments: Sequence[Assignment]) -> None:
        pass
