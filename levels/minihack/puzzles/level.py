"""One puzzle, which knows the recipe and the rung that it was built from."""

from dataclasses import dataclass, replace

from ued.core.saved import saved_as
from ued.levels.minihack.floors import DescentLevel
from ued.levels.minihack.puzzles.obstacles import Obstacle
from ued.nethack.goals import Goal, TaskRules
from ued.worlds.traits import GameOrder

WON_BY_ARRIVING = "won by arriving on the stairs"
_RULES = TaskRules(Goal(has_deadline=True), autopickup=False)


@saved_as("puzzle")
@dataclass(frozen=True)
class Puzzle(DescentLevel):
    """It is won by arriving on the stairs, since a hero who floats could not go down them."""

    obstacle: Obstacle = "lava"
    item: str = ""
    rung: int = 0
    verbs: tuple[str, ...] | None = None

    domain = "puzzle"

    def game_order(self, seed: int) -> GameOrder:
        start, texts = super().game_order(seed)
        return GameOrder(replace(start, task=_RULES, verbs=self.verbs), texts)

    def _facts(self) -> list[str]:
        return [*super()._facts(), WON_BY_ARRIVING, *(f"verb: {verb}" for verb in self.verbs or ())]
