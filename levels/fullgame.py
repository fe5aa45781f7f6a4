"""Whole games of NetHack's own dungeon as levels."""

from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
from annotated_types import Ge

from ued.core.ranges import Count
from ued.core.saved import saved_as
from ued.core.seeds import FIRST_TRAINING_SEED, training_seed
from ued.levels.formats import JsonLevel
from ued.nethack.play.options import check_character
from ued.nethack.start import VALKYRIE, Hero, Start
from ued.worlds.traits import GameOrder


@saved_as("nethack-game")
@dataclass(frozen=True)
class FullGame(JsonLevel):
    character: str = VALKYRIE
    max_steps: int = 5000
    seed: int | None = None  # None takes the episode's
    goal_depth: int | None = None

    domain = "nethack"

    def game_order(self, seed: int) -> GameOrder:
        seed = seed if self.seed is None else self.seed
        hero = Hero(pet=True)
        return GameOrder(Start(seed, self.max_steps, hero=hero, character=self.character, goal_depth=self.goal_depth))


class NetHack:
    """The full game, on seeds apart from every suite's: the in-domain baseline. Its students are not zero-shot."""

    domain, headline, plays_nethack = "dungeon", "depth", True

    def __init__(
        self,
        character: str = VALKYRIE,
        max_steps: Count = 5000,
        count: Count | None = None,
        goal_depth: Annotated[int, Ge(2)] | None = None,
    ) -> None:
        """`count` limits the number of dungeons. A game that reaches `goal_depth` ends as solved."""
        self.game, self.count = FullGame(check_character(character), max_steps, None, goal_depth), count

    def sample(self, rng: np.random.Generator) -> FullGame:
        seed = FIRST_TRAINING_SEED + int(rng.integers(self.count)) if self.count else training_seed(rng)
        return replace(self.game, seed=seed)

    def mutate(self, level: FullGame, rng: np.random.Generator) -> FullGame:
        """No seed is near another, so an edit is a new game."""
        return self.sample(rng)

    def why_never_solved(self) -> str | None:
        return None if self.game.goal_depth else "no game of NetHack is, without levels.goal_depth"

    def held_out(self, seed: int) -> FullGame:
        return self.game
