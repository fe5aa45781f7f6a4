"""Whole games on floors of our own. A hero at depth has earned all that they have, as in NetHack."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any

import numpy as np
from annotated_types import MinLen

from ued.core import InputError
from ued.core.ranges import Count, Positive, Probability
from ued.core.unbuilt import builds_anywhere
from ued.levels.minihack.descent.space import Descent, Floors
from ued.levels.minihack.draft import between, pick
from ued.levels.minihack.floors import DescentLevel, Floor
from ued.levels.mix import odds_of
from ued.nethack.play.options import check_character
from ued.nethack.start import MOST_FLOORS, Hero

_ENTRANCE = 2  # floors that are always of the first space
_DISTINCT = 6  # floors below those, which then repeat, since few heroes get further and each takes time to build


class Expedition:
    """A new hero and their pet go down from depth 1, through up to 24 floors, while monsters arrive."""

    def __init__(
        self,
        spaces: Annotated[Sequence[Any], MinLen(1)] = ("descent",),
        weights: Sequence[Positive] | None = None,
        stay: Probability = 0.8,
        floors: Floors = MOST_FLOORS,
        characters: Annotated[Sequence[str], MinLen(1)] = ("random",),
        max_steps: Count = 5000,
        patience: Count = 1000,
    ) -> None:
        """The floors come from `spaces`, which are each a `descent`. With the chance `stay` a floor is of the same
        space as the one above, and otherwise of one drawn by its weight.
        """
        if not all(isinstance(space, Descent) for space in spaces):
            raise InputError("an expedition takes its floors from spaces of `descent`, and one of these is another")
        self.spaces = list(spaces)
        self.odds = odds_of(spaces, weights)
        self.stay = stay
        self.floors = floors
        self.characters = list(map(check_character, characters))
        self.max_steps = max_steps
        self.patience = patience
        self.builds_anywhere = all(map(builds_anywhere, spaces))

    def sample(self, rng: np.random.Generator) -> DescentLevel:
        floors: list[Floor] = []
        space = self.spaces[0]
        for index in range(self.floors):
            if index == _ENTRANCE or (index > _ENTRANCE and rng.random() >= self.stay):
                space = self._draw_space(rng)
            floors.append(space.sample_floor(rng) if index < _ENTRANCE + _DISTINCT else floors[index - _DISTINCT])
        return DescentLevel(
            tuple(floors),
            monsters_arrive=True,
            character=pick(rng, self.characters),
            hero=Hero(pet=True),
            max_steps=self.max_steps,
            patience=self.patience,
        )

    def mutate(self, level: DescentLevel, rng: np.random.Generator) -> DescentLevel:
        """One floor is drawn anew."""
        floors = list(level.floors)
        index = between(rng, 0, min(len(floors), _ENTRANCE + _DISTINCT) - 1)
        floors[index] = (self.spaces[0] if index < _ENTRANCE else self._draw_space(rng)).sample_floor(rng)
        return replace(level, floors=tuple(floors))

    def _draw_space(self, rng: np.random.Generator) -> Any:
        return self.spaces[rng.choice(len(self.spaces), p=self.odds)]
