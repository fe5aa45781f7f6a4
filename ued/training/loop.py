"""The training loop's rounds in a world that is stepped from the host. It names no teacher and no world."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ued.core import Result, Teacher
from ued.core.world import IDLE, RUNNING, World
from ued.students.settings import PpoSettings
from ued.students.torch.actor import threads
from ued.students.torch.ppo import Ppo
from ued.training.roster import Roster
from ued.training.rounds import Round


class Loop:
    """A slot spends one tick between episodes: its final state is valued while its next level starts."""

    def __init__(
        self,
        teacher: Teacher[Any],
        world: World,
        make_student: Callable[[int], Ppo],
        settings: PpoSettings,
        rng: np.random.Generator,
    ) -> None:
        self.teacher, self.world, self._make_student, self._settings = teacher, world, make_student, settings
        self.roster = Roster(teacher, world.slots, rng, settings.gamma, settings.gae_lambda)
        self.students = [make_student(0)]
        self.spec, self.keys = world.spec, list(self.students[0].network.keys)
        self.steps = self.learned_steps = 0  # every step played, and those of them learned from
        self._playing, self._first, self._learn = np.zeros((3, world.slots), bool)
        self._owners, self._ends = np.zeros((2, world.slots), np.int64)

    def run_round(self, budget: int) -> Round:
        this_round, progress = Round(), self.steps / budget
        with threads(1):  # the workers need the other cores
            for time in range(self._settings.rollout):
                this_round.results += self._tick(time)
            losses = [student.update(self.world.observation, self._first, progress) for student in self.students]
        this_round.losses = losses[0]
        return this_round

    def _tick(self, time: int) -> list[Result[Any]]:
        world, roster = self.world, self.roster
        decisions = [student.act(time, world.observation, self._first) for student in self.students]
        actions, _, values, entropies = decisions[0]
        for index, other in enumerate(decisions[1:], start=1):
            theirs = self._owners == index
            actions = np.where(theirs, other.actions, actions)
            values, entropies = np.where(theirs, other.values, values), np.where(theirs, other.entropies, entropies)

        results = roster.finish(np.flatnonzero(self._ends).tolist(), self._ends, values)
        acting = self._playing
        starts = roster.seat(np.flatnonzero(~acting).tolist(), world)

        step = world.step(np.where(acting, actions, IDLE), starts)
        roster.record(np.flatnonzero(acting), actions, step.rewards, values, entropies)
        learning = acting & self._learn
        for index, student in enumerate(self.students):
            student.record(time, step.rewards, step.ends, learning & (self._owners == index))
        self.steps += int(acting.sum())
        self.learned_steps += int(learning.sum())

        roster.refuse(step.refused)
        self._ends[:] = step.ends
        self._first[:] = False
        for slot in starts.keys() - step.refused.keys():
            task = roster.seats[slot].task
            self._first[slot], self._learn[slot], self._owners[slot] = True, task.learn, task.student
            self._enrol(task.student + 1)
        self._playing = (acting & (step.ends == RUNNING)) | self._first
        return results

    def _enrol(self, students: int) -> None:
        self.students += [self._make_student(index) for index in range(len(self.students), students)]

    @property
    def refused(self) -> int:
        return self.roster.refused

    def weights(self) -> dict[str, np.ndarray]:
        return {name: tensor.cpu().numpy().copy() for name, tensor in self.students[0].network.state_dict().items()}

    def levels_in_play(self) -> list[Any]:
        return [seat.task.level for seat in self.roster.seats.values()]

    def close(self) -> None:
        self.world.close()

    def state_dict(self) -> dict[str, Any]:
        return {
            "roster": self.roster,
            "students": [student.state_dict() for student in self.students],
            "steps": self.steps,
            "learned_steps": self.learned_steps,
            "slots": [self._playing, self._first, self._learn, self._owners, self._ends],
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.roster, self.steps, self.learned_steps = state["roster"], state["steps"], state["learned_steps"]
        self._playing, self._first, self._learn, self._owners, self._ends = state["slots"]
        self._enrol(len(state["students"]))
        for student, saved in zip(self.students, state["students"], strict=True):
            student.load_state_dict(saved)
        self._replay_games()

    def _replay_games(self) -> None:
        """A game cannot be saved, but its level, seed and actions bring it back."""
        seats, idle = self.roster.seats, np.full(self.world.slots, IDLE)
        self.world.prepare([seat.task.level for seat in seats.values()])
        self.world.step(idle, {slot: (seat.task.level, seat.seed) for slot, seat in seats.items()})
        script = np.tile(idle, (self.roster.lengths.max(), 1))
        for slot in seats:
            script[: self.roster.lengths[slot], slot] = self.roster.actions(slot)
        for actions in script:
            self.world.step(actions, {})
