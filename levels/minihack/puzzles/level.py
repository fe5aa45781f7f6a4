"""One puzzle, which knows the recipe and the rung that it was built from."""

from dataclasses import dataclass

from ued.core.saved import saved_as
from ued.levels.minihack.floors import DescentLevel
from ued.levels.minihack.puzzles.obstacles import Obstacle
from ued.levels.traits import IsTask
from ued.nethack.goals import Goal, TaskRules


@saved_as("puzzle")
@dataclass(frozen=True)
class Puzzle(DescentLevel, IsTask):
    """It is won by arriving on the stairs, since a hero who floats could not go down them."""

    obstacle: Obstacle = "lava"
    item: str = ""
    rung: int = 0
    verbs: tuple[str, ...] | None = None

    domain = "puzzle"
    rules = TaskRules(Goal(has_deadline=True), autopickup=False)
