"""Recipes and rungs: kinds of level that a space can build afresh, each from easy to real."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

import numpy as np

MASTERY = 0.7  # the solve rate at which a rung is mastered
MAX_RUNGS = 100
MAX_RECIPES = 100_000


class Graded(Protocol):
    """An optional ability of a level space. It lists what exists, and never what works."""

    recipes: Sequence[Hashable]  # such as ("lava", "wand of cold"). Tuples with one first member are a family.
    rungs: int  # 0 is the easiest, and the last is the real thing

    def build(self, recipe: Any, rung: int, rng: np.random.Generator) -> Any:
        """A fresh level."""


def family_of(recipe: Hashable) -> Hashable:
    """All recipes that are no tuples are one family."""
    return recipe[0] if isinstance(recipe, tuple) and len(recipe) > 1 else None


def variant_of(recipe: Hashable) -> Hashable:
    """What tells it from the rest of its family."""
    if not isinstance(recipe, tuple) or len(recipe) < 2:
        return recipe
    return recipe[1] if len(recipe) == 2 else recipe[1:]


@dataclass(frozen=True)
class Discovery:
    """A recipe that a teacher has singled out, or the rest of a family."""

    recipe: Hashable  # for the rest of a family, one of them
    is_whole_family: bool
    found_at: int  # steps
    solve_rates: Sequence[float]  # on each rung, lately
    mastered_at: Sequence[int | None]  # when each rung first was
    steps: int  # spent on it
    late_steps: int  # of those, in the second half of the budget

    @property
    def highest_rung(self) -> int | None:
        """That has been mastered."""
        return max((rung for rung, steps in enumerate(self.mastered_at) if steps is not None), default=None)


@runtime_checkable
class Discovers(Protocol):
    """A teacher whose discoveries the report shows."""

    def discoveries(self) -> Sequence[Discovery]: ...
