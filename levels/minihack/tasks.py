"""MiniHack's registered tasks as a level space."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ued.core import InputError
from ued.core.ranges import Count
from ued.core.seeds import FIRST_TRAINING_SEED, training_seed
from ued.levels.minihack.des_level import DesLevel
from ued.levels.minihack.hinted import HintedSpace
from ued.levels.minihack.registry import SKILLS, ids_named, registered_task
from ued.levels.mix import Mix

_MOST_DESIGNS = 1024


class MiniHackTasks(HintedSpace):
    """MiniHack's registered tasks. One alone is, for example, levels.name=MiniHack-Quest-Easy-v0."""

    def __init__(self, tasks: list[str] | str = SKILLS, variants: Count | None = None) -> None:
        """With `variants`, each task gives that many levels, each with its random parts fixed by a seed."""
        self.ids = [task for name in ([tasks] if isinstance(tasks, str) else tasks) for task in ids_named(name)]
        if not self.ids:
            raise InputError("the list of tasks is empty")
        self.tasks, self.variants = list(map(registered_task, self.ids)), variants
        self.design_choices = (len(self.ids), min(variants or _MOST_DESIGNS, _MOST_DESIGNS))

    def sample(self, rng: np.random.Generator) -> DesLevel:
        return self.level_of(int(rng.integers(len(self.ids))), rng)

    def names(self) -> list[str]:
        return self.ids

    def level_of(self, index: int, rng: np.random.Generator) -> DesLevel:
        if self.variants:
            return self.design([index, int(rng.integers(self.variants))])
        return self.tasks[index].level_of(training_seed(rng))

    def mutate(self, level: DesLevel, rng: np.random.Generator) -> DesLevel:
        """A task has no parts to edit, so an edit is a new draw."""
        return self.sample(rng)

    def design(self, choices: Sequence[int]) -> DesLevel:
        seed = FIRST_TRAINING_SEED + int(choices[1])
        return replace(self.tasks[choices[0]].level_of(seed), seed=seed if self.variants else None)

    def held_out(self, seed: int) -> DesLevel:
        """The tasks in turn, with their maps and random parts drawn from the suite's seeds."""
        return self.tasks[seed % len(self.ids)].level_of(seed)


def tasks_in(space: object) -> list[str]:
    """The ids of the registered tasks that a level space draws from."""
    if isinstance(space, Mix):
        return [task for part in space.spaces for task in tasks_in(part)]
    return space.ids if isinstance(space, MiniHackTasks) else []
