"""Levels that are built where they are played, so that making them takes nothing of the teacher's one core."""

from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple, Protocol, runtime_checkable

import numpy as np

from ued.core.abilities import abilities_of

Blueprint = tuple[int, Hashable, int | None]  # a seed, and the recipe and the rung unless it is a random level


class LevelFacts(NamedTuple):
    """All that the logs want of most levels."""

    fingerprint: int
    measures: Mapping[str, float]


def build(space: Any, blueprint: Blueprint) -> Any:
    seed, recipe, rung = blueprint
    rng = np.random.default_rng(seed)
    return space.sample(rng) if rung is None else space.build(recipe, rung, rng)


class Unbuilt:
    """Stands for a level. A checkpoint holds the level itself, since a later release may build another."""

    __slots__ = ("_level", "blueprint", "facts", "space")

    def __init__(self, space: Any, blueprint: Blueprint) -> None:
        self.space = space
        self.blueprint = blueprint
        self.facts: LevelFacts | None = None  # once whoever built it has told them
        self._level = None

    @property
    def level(self) -> Any:
        if self._level is None:
            self._level = build(self.space, self.blueprint)
        return self._level


def built(level: Any) -> Any:
    return level.level if isinstance(level, Unbuilt) else level


class Deferring:
    """A level space whose new levels are `Unbuilt`."""

    def __init__(self, space: Any) -> None:
        self._space = space
        self.rungs = space.rungs if abilities_of(space).recipes else 1

    def sample(self, rng: np.random.Generator) -> Unbuilt:
        return Unbuilt(self._space, (rng.bit_generator.random_raw(), None, None))

    def build(self, recipe: Hashable, rung: int, rng: np.random.Generator) -> Unbuilt:
        return Unbuilt(self._space, (rng.bit_generator.random_raw(), recipe, rung))

    def mutate(self, level: Any, rng: np.random.Generator) -> Any:
        return self._space.mutate(built(level), rng)


@runtime_checkable
class NeverReadsLevels(Protocol):
    """A teacher that only passes its space's levels on."""

    space: Any
    never_reads_levels: bool


def _is_built_in(thing: object) -> bool:
    """A user's subclass may do anything."""
    return type(thing).__module__.startswith("ued.")


def builds_anywhere(space: object) -> bool:
    return _is_built_in(space) and abilities_of(space).builds_anywhere


def defer_building(teacher: object, space: object) -> None:
    """Where both allow it."""
    if isinstance(teacher, NeverReadsLevels) and _is_built_in(teacher):
        if teacher.space is space and builds_anywhere(space):
            teacher.space = Deferring(space)
