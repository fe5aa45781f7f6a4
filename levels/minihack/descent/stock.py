"""All that a floor can hold. Each kind is as likely as another, whatever its frequency in NetHack."""

import bisect
import functools
from collections.abc import Iterable, Mapping, Sequence

from ued.core.choices import Choose
from ued.core.errors import unknown
from ued.core.ranges import Positive
from ued.levels.minihack.bestiary import all_species
from ued.levels.minihack.level_file import RANDOM
from ued.nethack.objects import item_kinds
from ued.nethack.verbs import ITEM_CLASSES

Kinds = Mapping[str, Positive]  # names, and their weights
TRAPS = (
    "arrow", "dart", "falling rock", "board", "bear", "land mine", "rolling boulder", "sleep gas", "rust", "fire",
    "pit", "spiked pit", "hole", "trap door", "teleport", "level teleport", "web", "statue", "magic", "anti magic",
    "polymorph",
)  # fmt: skip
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


@functools.cache
def items_of(symbol: str) -> list[str]:
    return [name for name, kind in item_kinds().items() if kind.symbol == symbol and name not in _NOT_ITEMS]


def _check_names(what: str, names: Iterable[str], known: Sequence[str]) -> None:
    if strange := set(names) - set(known):
        raise unknown(what, min(strange), known)


def _draw(choose: Choose, what: str, kinds: Kinds) -> str:
    return choose(what, list(kinds), list(kinds.values()))


class Stock:
    """Half of all draws are from the favourites of that sort, if there are any.

    Where kinds are named, all that lies on a floor is one of them, however dangerous.
    """

    def __init__(
        self,
        favourites: Sequence[str] = (),
        monster_kinds: Kinds | None = None,
        item_kinds: Kinds | None = None,
        trap_kinds: Kinds | None = None,
    ) -> None:
        difficulties = dict(zip(*monsters(), strict=True))
        items = [name for symbol in ITEM_CLASSES for name in items_of(symbol)]
        _check_names("monster or item", favourites, [*difficulties, *items])
        self._monsters = [(name, difficulties[name]) for name in favourites if name in difficulties]
        self._items = [name for name in favourites if name not in difficulties]
        _check_names("monster", monster_kinds or (), [*difficulties, RANDOM])
        _check_names("item", item_kinds or (), [*items, RANDOM])
        _check_names("trap", trap_kinds or (), [*TRAPS, RANDOM])
        self._monster_kinds = monster_kinds
        self._item_kinds = item_kinds
        self._trap_kinds = trap_kinds

    def draw_trap(self, choose: Choose) -> str:
        return _draw(choose, "trap", self._trap_kinds) if self._trap_kinds else choose("trap", TRAPS)

    def draw_monster(self, choose: Choose, max_difficulty: float) -> str:
        if self._monster_kinds:
            return _draw(choose, "monster", self._monster_kinds)
        favourites = [name for name, difficulty in self._monsters if difficulty <= max_difficulty]
        if favourites and choose("favourite monster", (True, False)):
            return choose("monster", favourites)
        names, difficulties = monsters()
        return choose("monster", names[: bisect.bisect(difficulties, max(max_difficulty, difficulties[0]))])

    def draw_item(self, choose: Choose) -> str:
        """A class, and then one of its kinds."""
        if self._items and choose("favourite item", (True, False)):
            return choose("item", self._items)
        return choose("item", items_of(choose("item class", ITEM_CLASSES)))

    def draw_for_the_floor(self, choose: Choose) -> str:
        return _draw(choose, "item", self._item_kinds) if self._item_kinds else self.draw_item(choose)
