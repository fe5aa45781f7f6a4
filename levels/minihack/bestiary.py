"""The monsters that NetHack generates at random, and how hard they and the ground make a level."""

import functools
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from ued.levels.minihack.level import MONSTER, TRAP, GridLevel
from ued.levels.minihack.tiles import HIDDEN_DOOR, HIDDEN_PASSAGE, LAVA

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


def measure(level: GridLevel) -> dict[str, float]:
    """`danger` adds NetHack's difficulty of each monster, and one for each trap and each cell of lava."""
    species, tiles = all_species(), "".join(level.rows)
    monsters = [species.get(thing.name) for thing in level.things if thing.kind == MONSTER]
    hazards = sum(thing.kind == TRAP for thing in level.things) + tiles.count(LAVA)
    path = {} if level.path_length is None else {"path_length": level.path_length}
    return path | {
        "solvable": level.path_length is not None,
        "rooms": len(level.rooms),
        "danger": sum(monster.difficulty for monster in monsters if monster) + hazards,
        "hidden": tiles.count(HIDDEN_DOOR) + tiles.count(HIDDEN_PASSAGE),
    }
