"""A level that is .des text, with all that the format has no words for."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from ued.core.saved import added_later, saved_as
from ued.levels.formats import JsonLevel
from ued.nethack.goals import TaskRules
from ued.nethack.start import DEFAULT_MAX_STEPS, VALKYRIE, Floors, Hero, Start
from ued.worlds.traits import GameOrder


@saved_as("des-level")
@saved_as("task-level")  # which stored checkpoints also call it
@dataclass(frozen=True)
class DesLevel(JsonLevel):
    text: str
    name: str = field(default="", compare=False)
    max_steps: int = DEFAULT_MAX_STEPS
    seed: int | None = None  # fixes the level's random parts; None draws them anew for each episode
    hero: Hero = Hero()
    character: str = added_later(VALKYRIE)
    verbs: tuple[str, ...] | None = added_later(None)  # those of `actions=items` that it allows; None for all
    rules: TaskRules | None = added_later(None)  # if it is won and played as MiniHack's tasks are
    floors: Floors | None = added_later(None)  # if its game goes on below the stairs,
    floor_texts: tuple[str, ...] = added_later(())  # and then the parts of its text

    domain = "des"

    def game_order(self, seed: int) -> GameOrder:
        start = Start(
            seed if self.seed is None else self.seed,
            self.max_steps,
            hero=self.hero,
            character=self.character,
            verbs=self.verbs,
            floors=self.floors,
            task=self.rules,
        )
        return GameOrder(start, self.floor_texts or (self.text,))

    def each_floor(self) -> list[Self]:
        return [replace(self, floor_texts=(text,)) for text in self.floor_texts] or [self]

    def to_des(self) -> str:
        return self.text

    def __str__(self) -> str:
        return self.text

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        """A stored "minihack-task" has `pet` in place of a hero."""
        return super().from_json({"hero": {"pet": data.get("pet", False)}, **data})
