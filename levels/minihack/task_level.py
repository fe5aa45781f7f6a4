"""A level that is won and played as MiniHack's tasks are."""

from dataclasses import dataclass, field

from ued.core.saved import saved_as
from ued.levels.formats import JsonLevel
from ued.levels.traits import IsTask
from ued.nethack.goals import TaskRules
from ued.nethack.start import DEFAULT_MAX_STEPS, VALKYRIE, Hero


@saved_as("task-level")
@dataclass(frozen=True)
class TaskLevel(JsonLevel, IsTask):
    domain = "minihack-task"

    text: str
    name: str = field(default="", compare=False)
    max_steps: int = DEFAULT_MAX_STEPS
    seed: int | None = None  # fixes the level's random parts; None draws them anew for each episode
    character: str = VALKYRIE
    pet: bool = False
    verbs: tuple[str, ...] | None = None  # those of `actions=items` that it allows; None for all
    rules: TaskRules = TaskRules()

    @property
    def hero(self) -> Hero:
        return Hero(pet=self.pet)

    def to_des(self) -> str:
        return self.text

    def __str__(self) -> str:
        return self.text
