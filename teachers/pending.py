"""Remembers something about each task until its result comes back."""

from collections import deque
from typing import Any, Generic, TypeVar

from ued.core import Task
from ued.core.saved import saved_as

T = TypeVar("T")


@saved_as("pending", "notes")
class Pending(Generic[T]):
    """Equal tasks are interchangeable, so their notes come back in the order they were added."""

    def __init__(self) -> None:
        self.notes: dict[Task[Any], deque[T]] = {}

    def add(self, task: Task[Any], note: T) -> None:
        self.notes.setdefault(task, deque()).append(note)

    def pop(self, task: Task[Any]) -> T:
        note = self.notes[task].popleft()
        if not self.notes[task]:
            del self.notes[task]
        return note
