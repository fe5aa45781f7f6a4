"""The named choices that a space makes while it samples a level, so that a teacher can weigh their options."""

import bisect
import itertools
from collections.abc import Hashable, Sequence
from typing import Protocol, TypeVar

import numpy as np

T = TypeVar("T", bound=Hashable)


class Choose(Protocol):
    def __call__(
        self, name: str, options: Sequence[T], odds: Sequence[float] | None = None, floor: int | None = None
    ) -> T:
        """One of `options`, which are equally likely unless they have `odds`.

        `floor` counts from 0, and says that the choice matters on that floor alone.
        """


def draw_place(rng: np.random.Generator, running_totals: Sequence[float]) -> int:
    return bisect.bisect(running_totals, rng.random() * running_totals[-1])


def as_the_space_would(rng: np.random.Generator) -> Choose:
    def choose(name: str, options: Sequence[T], odds: Sequence[float] | None = None, floor: int | None = None) -> T:
        if odds is None:
            return options[int(rng.random() * len(options))]
        return options[draw_place(rng, list(itertools.accumulate(odds)))]

    return choose
