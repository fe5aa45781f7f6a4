"""Several level spaces as one. They must share a world, as all MiniHack spaces do."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ued.core import InputError
from ued.core.abilities import abilities_of, check_graded
from ued.core.ranges import Positive
from ued.core.saved import saved_as
from ued.core.unbuilt import builds_anywhere


@saved_as("mixed-level")
@dataclass(frozen=True)
class Mixed:
    """A level, and the number of the space that made it. It has all the level's attributes."""

    space: int
    level: Any

    def __getattr__(self, name: str) -> Any:
        if name in ("space", "level"):  # not set yet, while being copied or loaded
            raise AttributeError(name)
        return getattr(self.level, name)

    def __str__(self) -> str:
        return str(self.level)


def unmixed(level: Any) -> Any:
    """A level of a mix has the attributes of the one inside it, but not its class."""
    return unmixed(level.level) if isinstance(level, Mixed) else level


def odds_of(spaces: Sequence[Any], weights: Sequence[float] | None) -> np.ndarray:
    if weights is not None and len(weights) != len(spaces):
        raise InputError(f"a mix of {len(spaces)} spaces needs as many weights, and has {len(weights)}")
    weights = weights or [1] * len(spaces)
    return np.array(weights) / sum(weights)


class Mix:
    """Each level comes from one of several spaces, chosen by weight, and is edited by that space."""

    def __init__(
        self, spaces: Sequence[Any] = ("dungeon", "skills"), weights: Sequence[Positive] | None = None
    ) -> None:
        self.odds = odds_of(spaces, weights)
        self._abilities = [abilities_of(space) for space in spaces]
        if not all(abilities.plays_minihack for abilities in self._abilities):
            raise InputError("only MiniHack spaces can be mixed: one of these brings a world of its own")
        self.spaces = spaces
        self.builds_anywhere = all(map(builds_anywhere, spaces))
        # A designer picks a space, and then makes the choices of every space that has any; one set is used.
        self._designs = [
            (4096,) if each.design_choices is None else tuple(each.design_choices) for each in self._abilities
        ]
        self.design_choices = (len(spaces), *(count for design in self._designs for count in design))
        self._gather_recipes()

    def _gather_recipes(self) -> None:
        """Those of each space, and a plain one for a space that has none. A mix of only such spaces has none."""
        self._makers: dict[Hashable, tuple[int, Hashable]] = {}
        self.plain_recipes: list[Hashable] = []
        self.rungs = 1
        for index, (space, abilities) in enumerate(zip(self.spaces, self._abilities, strict=True)):
            if abilities.targets:  # its hints need a teacher to themselves
                abilities = replace(abilities, recipes=None)
            if abilities.recipes is not None:
                check_graded(space, "a mix")
                self.rungs = max(self.rungs, space.rungs)
            own = abilities.recipes or [type(space).__name__.lower()]
            is_taken = not self._makers.keys().isdisjoint(own)
            names = {recipe: (f"space {index}", recipe) if is_taken else recipe for recipe in own}
            self._makers |= {name: (index, recipe) for recipe, name in names.items()}
            self.plain_recipes += map(names.get, abilities.plain_recipes if abilities.recipes else own)
        self.recipes = list(self._makers) if len(self.plain_recipes) < len(self._makers) else None

    def sample(self, rng: np.random.Generator) -> Mixed:
        index = int(rng.choice(len(self.spaces), p=self.odds))
        return Mixed(index, self.spaces[index].sample(rng))

    def simplest(self, rng: np.random.Generator) -> Mixed:
        index = int(rng.choice(len(self.spaces), p=self.odds))
        return Mixed(index, (self._abilities[index].simplest or self.spaces[index].sample)(rng))

    def mutate(self, level: Mixed, rng: np.random.Generator) -> Mixed:
        return Mixed(level.space, self.spaces[level.space].mutate(level.level, rng))

    def build(self, recipe: Hashable, rung: int, rng: np.random.Generator) -> Mixed:
        index, own = self._makers[recipe]
        space = self.spaces[index]
        if recipe in self.plain_recipes:
            return Mixed(index, space.sample(rng))
        return Mixed(index, space.build(own, round(rung * (space.rungs - 1) / max(self.rungs - 1, 1)), rng))

    def design(self, choices: Sequence[int]) -> Mixed:
        index, first = choices[0], 1 + sum(map(len, self._designs[: choices[0]]))
        own = choices[first : first + len(self._designs[index])]
        if (design := self._abilities[index].design) and self._abilities[index].design_choices is not None:
            return Mixed(index, design(own))
        return Mixed(index, self.spaces[index].sample(np.random.default_rng(own)))

    def measure(self, level: Mixed) -> dict[str, float]:
        shares = {f"share_of_space_{index}": float(index == level.space) for index in range(len(self.spaces))}
        return shares | dict(self._abilities[level.space].measure(level.level))
