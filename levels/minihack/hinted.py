"""Recipes and rungs for levels that nobody graded. A recipe is a set of hints, and a rung is how far back it begins."""

import math
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ued.core.recipes import MASTERY
from ued.core.saved import saved_as
from ued.nethack.start import Hints
from ued.worlds.traits import GameOrder, des_of, game_of, name_of

NO_HINT, NEARER_START = "no hint", "a nearer start"
_NAMES = {
    "no_monsters": "no monsters",
    "open_doors": "open doors",
    "narrow_water": "narrow water",
    "boulder_in_place": "a boulder in place",
}
_THINGS = ("", "nearby", "underfoot", "in the pack")
_CLEARED = ((), ("no_monsters",), ("open_doors",), ("narrow_water",), ("narrow_water", "boulder_in_place"), (*_NAMES,))
ALL_HINTS = (NEARER_START, *(f"things {where}" for where in _THINGS[1:]), *_NAMES.values())


def names_of(hints: Hints) -> list[str]:
    others = [name for key, name in _NAMES.items() if hints._asdict()[key]]
    return [NEARER_START] * (hints.way_left < 1) + [f"things {hints.things}"] * bool(hints.things) + others


# Those that give least come first.
_SETS = [Hints(1.0, where, *(key in keys for key in _NAMES)) for keys in _CLEARED for where in _THINGS]  # type: ignore[arg-type]
_SETS.sort(key=lambda hints: len(names_of(hints)))
HINT_SETS = {", ".join(names_of(hints)) or NO_HINT: hints for hints in _SETS}


@saved_as("hinted-level")
@dataclass(frozen=True)
class Hinted:
    level: Any
    hints: Hints

    def game_order(self, seed: int) -> GameOrder:
        """A level of several floors is first cut short."""
        start, texts = game_of(self.level, seed)
        floors_left = self.hints.way_left * len(texts)
        kept = max(math.ceil(floors_left), 1)
        hints = self.hints._replace(way_left=min(floors_left, 1))
        floors = start.floors and start.floors._replace(below=start.floors.below[: kept - 1])
        return GameOrder(replace(start, hints=hints, floors=floors), texts[:kept])

    def to_des(self) -> str:
        return des_of(self.level)

    @property
    def name(self) -> str:
        return name_of(self.level)

    def __str__(self) -> str:
        return str(self.level)


def unhinted(level: Any) -> Any:
    return level.level if isinstance(level, Hinted) else level


class HintedSpace(ABC):
    """`sample` never gives a hint, so no suite does, and `dr` plays the levels as they are."""

    rungs = 8

    @abstractmethod
    def names(self) -> Sequence[str]: ...

    @abstractmethod
    def level_of(self, index: int, rng: np.random.Generator) -> Any:
        """The level that has this place among the `names`."""

    @cached_property
    def _places(self) -> dict[str, int]:
        names = self.names()
        counts = Counter(names)
        return {name if counts[name] == 1 else f"{name} {place + 1}": place for place, name in enumerate(names)}

    @cached_property
    def recipes(self) -> list[tuple[str, str]]:
        return [(hints, name) for hints in HINT_SETS for name in self._places]

    @cached_property
    def targets(self) -> list[tuple[str, str]]:
        return [(NO_HINT, name) for name in self._places]

    def build(self, recipe: tuple[str, str], rung: int, rng: np.random.Generator) -> Any:
        """Most starts lie near the rung's own limit. The rest keep a start that leads nowhere from barring the way."""
        level = self.level_of(self._places[recipe[1]], rng)
        hints = HINT_SETS[recipe[0]]
        if rung < self.rungs - 1:
            hints = hints._replace(way_left=((rung + 1) / (self.rungs - 1)) ** 1.5 * rng.random() ** (1 / (2 + rung)))
        return level if hints == Hints() else Hinted(level, hints)

    def appraise(self, solved: np.ndarray) -> dict[str, float]:
        """From each recipe's solve rates [recipe, rung]: which hints are in the least set that gets furthest."""
        rates = solved.reshape(len(HINT_SETS), -1, self.rungs).mean(1)
        is_mastered = rates >= MASTERY
        reached = np.where(is_mastered[:, -1], self.rungs, is_mastered.cumprod(1).sum(1))
        needed = names_of(_SETS[int(reached.argmax())]) + [NEARER_START] * bool(reached.max() < self.rungs)
        return {f"needs {name}": name in needed for name in ALL_HINTS}

    @staticmethod
    def measure(level: Any) -> dict[str, float]:
        if not isinstance(level, Hinted):
            return {}
        return {"way_left": level.hints.way_left, "hints": len(names_of(level.hints))}
