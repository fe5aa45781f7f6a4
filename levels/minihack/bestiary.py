"""The monsters that NetHack generates at random, with the game's own difficulty and frequency."""

import functools
from itertools import accumulate
from typing import NamedTuple

import numpy as np

# Flags in a monster's `geno`.
_FREQUENCY, _SMALL_GROUP, _LARGE_GROUP = 0x7, 0x80, 0x40
_NOT_IN_THE_UPPER_DUNGEON = 0x200 | 0x400 | 0x1000  # never random, only in Gehennom, unique


class Species(NamedTuple):
    name: str
    difficulty: int
    frequency: int
    in_groups: bool


@functools.cache
def all_species() -> dict[str, Species]:
    from nle import nethack

    species = {}
    for monster in map(nethack.permonst, range(nethack.NUMMONS)):
        frequency = 0 if monster.geno & _NOT_IN_THE_UPPER_DUNGEON else monster.geno & _FREQUENCY
        in_groups = bool(monster.geno & (_SMALL_GROUP | _LARGE_GROUP))
        species[monster.mname] = Species(monster.mname, monster.difficulty, frequency, in_groups)
    return species


@functools.cache
def _odds(max_difficulty: int) -> tuple[list[Species], np.ndarray]:
    allowed = [kind for kind in all_species().values() if kind.frequency and kind.difficulty <= max_difficulty]
    return allowed, np.array(list(accumulate(kind.frequency for kind in allowed)))


def draw_species(rng: np.random.Generator, max_difficulty: int) -> Species:
    allowed, cumulative = _odds(max_difficulty)
    return allowed[cumulative.searchsorted(rng.random() * cumulative[-1], "right")]
