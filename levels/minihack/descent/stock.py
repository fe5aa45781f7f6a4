"""All that a floor can hold. Each kind is as likely as another, whatever its frequency in NetHack."""

import bisect
import functools

import numpy as np

from ued.levels.minihack.bestiary import all_species
from ued.levels.minihack.draft import pick
from ued.nethack.objects import item_kinds

TRAPS = (
    "arrow", "dart", "falling rock", "board", "bear", "land mine", "rolling boulder", "sleep gas", "rust", "fire",
    "pit", "spiked pit", "hole", "trap door", "teleport", "level teleport", "web", "statue", "magic", "anti magic",
    "polymorph",
)  # fmt: skip
ITEM_CLASSES = ')[="(%!?+/*'
# They belong to the game's plot.
_NOT_ITEMS = ("Amulet of Yendor", "Candelabrum of Invocation", "Bell of Opening", "spellbook of Book of the Dead")
_UNIQUE = 0x1000
_LAST_MONSTER = "salamander"  # those after it are heroes, their leaders and their guardians
_KEEPERS = ("shopkeeper", "guard", "aligned priest", "high priest", "Angel", "mail daemon")


@functools.cache
def monsters() -> tuple[list[str], list[int]]:
    """Every species but the unique ones and those that need a post to keep, by difficulty."""
    from nle import nethack

    species = list(map(nethack.permonst, range(nethack.NUMMONS)))
    species = species[: 1 + [monster.mname for monster in species].index(_LAST_MONSTER)]
    names = {monster.mname for monster in species if not monster.geno & _UNIQUE and monster.mname not in _KEEPERS}
    ranked = sorted((all_species()[name].difficulty, name) for name in names)
    return [name for _, name in ranked], [difficulty for difficulty, _ in ranked]


def draw_monster(rng: np.random.Generator, max_difficulty: float) -> str:
    names, difficulties = monsters()
    return names[int(rng.random() * bisect.bisect(difficulties, max(max_difficulty, difficulties[0])))]


@functools.cache
def items_of(symbol: str) -> list[str]:
    return [name for name, kind in item_kinds().items() if kind.symbol == symbol and name not in _NOT_ITEMS]


def draw_item(rng: np.random.Generator) -> str:
    """A class, and then one of its kinds."""
    return pick(rng, items_of(pick(rng, ITEM_CLASSES)))
