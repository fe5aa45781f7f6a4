"""What a teacher may know of its run and ask of its student."""

import copy
import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, Protocol, runtime_checkable

import numpy as np

from ued.core.errors import InputError

ValuesOf = Callable[[Sequence[Any]], np.ndarray]


class Context:
    """A teacher is given one if its constructor has an argument that is annotated `ued.Context`."""

    def __init__(self, budget: int = 1) -> None:
        self.budget = budget  # steps in the whole run
        self.steps = 0  # of those, so far
        self._values_of: ValuesOf | None = None
        self._prefix = "teacher/"
        self._logged: list[tuple[str, float]] = []

    def log(self, name: str, value: float) -> None:
        """The next row of metrics holds the mean of these values, as "teacher/NAME"."""
        try:
            number = float(value)
        except (TypeError, ValueError):
            raise InputError(f"log({name!r}, ...) needs one number, and was given {type(value).__name__}") from None
        if math.isfinite(number):
            self._logged.append((f"{self._prefix}{name}", number))

    def values(self, levels: Sequence[Any]) -> np.ndarray:
        """The student's value of each level's first state, or NaN if the game refuses it. No step is played."""
        if self._values_of is None:
            raise InputError("Context.values needs our own student, so it works only in propose and observe of a run")
        return self._values_of(list(levels))


def attach_student(context: Context, values_of: ValuesOf) -> None:
    context._values_of = values_of


def take_logged(context: Context) -> list[tuple[str, float]]:
    logged = context._logged.copy()
    context._logged.clear()
    return logged


def part_of(context: Context, name: str) -> Context:
    """One that logs under this name."""
    part = copy.copy(context)
    part._prefix += f"{name}/"
    return part


@runtime_checkable
class LogsItself(Protocol):
    """Our own teachers, which hold no context, so that their stored state is as it always was."""

    def log_to(self, context: Context) -> None:
        """Called after each chunk."""


_offered: ContextVar[Context | None] = ContextVar("context", default=None)


def offered_context() -> Context:
    return _offered.get() or Context()


@contextmanager
def offering(context: Context) -> Iterator[None]:
    """To the teachers that are built meanwhile, at any depth."""
    token = _offered.set(context)
    try:
        yield
    finally:
        _offered.reset(token)
