"""The training loop's rounds in worlds that are stepped from the host. It names no teacher and no world."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ued.core import Teacher
from ued.core.world import World
from ued.students.settings import PpoSettings
from ued.students.torch.devices import threads, weights_of
from ued.students.torch.ppo import Ppo
from ued.training.group import Group
from ued.training.roster import Roster
from ued.training.rounds import Round
from ued.training.stopwatch import Stopwatch


class Loop:
    """Each of `worlds` plays one group of the slots."""

    def __init__(
        self,
        teacher: Teacher[Any],
        worlds: Sequence[World],
        make_student: Callable[[int], Ppo],
        settings: PpoSettings,
        rng: np.random.Generator,
    ) -> None:
        self.teacher, self._make_student, self._settings, self._watch = teacher, make_student, settings, Stopwatch()
        self.groups: list[Group] = []
        for world in worlds:
            first = self.groups[-1].part.stop if self.groups else 0
            roster = Roster(teacher, world.slots, rng, settings.gamma, settings.gae_lambda)
            self.groups.append(Group(world, roster, slice(first, first + world.slots), self._watch))
        self.students = [make_student(0)]
        self.spec, self.keys = worlds[0].spec, list(self.students[0].network.keys)
        self.steps = self.learned_steps = 0  # every step played, and those of them learned from

    def run_round(self, budget: int) -> Round:
        results, progress = [], self.steps / budget
        self._watch.start()
        with threads(1):  # the workers need the other cores
            for time in range(self._settings.rollout):
                for group in self.groups:
                    self._end_tick(group)
                    results += group.begin_tick(time, self.students)
            for group in self.groups:
                self._end_tick(group)
                for student in self.students:
                    student.look_back(group.world.observation, group.first, group.part)
            losses = [student.update(progress) for student in self.students]
        self._watch.charge("update")
        return Round(results, losses[0], self._watch.take())

    def _end_tick(self, group: Group) -> None:
        played, learned = group.end_tick(self.students)
        self.steps += played
        self.learned_steps += learned
        self._enrol(group.owners.max() + 1)

    def _enrol(self, students: int) -> None:
        self.students += [self._make_student(index) for index in range(len(self.students), students)]

    @property
    def refused(self) -> int:
        return sum(group.roster.refused for group in self.groups)

    @property
    def set_aside(self) -> list[dict[str, Any]]:
        return [game for group in self.groups for game in group.set_aside]

    def weights(self) -> dict[str, np.ndarray]:
        return weights_of(self.students[0].network)

    def levels_in_play(self) -> list[Any]:
        return [seat.task.level for group in self.groups for seat in group.roster.seats.values()]

    def close(self) -> None:
        for group in self.groups:
            group.world.close()

    def state_dict(self) -> dict[str, Any]:
        # The first group's state lies at the top, where a checkpoint of format 1 has it.
        return self.groups[0].state_dict() | {
            "other_groups": self.groups[1:],
            "students": [student.state_dict() for student in self.students],
            "steps": self.steps,
            "learned_steps": self.learned_steps,
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.steps, self.learned_steps = state["steps"], state["learned_steps"]
        self._enrol(len(state["students"]))
        for student, saved in zip(self.students, state["students"], strict=True):
            student.load_state_dict(saved)
        self.groups[0].load_state_dict(state)
