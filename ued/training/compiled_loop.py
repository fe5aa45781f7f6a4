"""The training loop's rounds in a compiled world. It names no teacher and no world."""

from collections.abc import Callable
from typing import Any

import jax
import numpy as np

from ued.core import Teacher
from ued.core.rules import Rules
from ued.students.jax.ppo import Ppo, Student
from ued.students.jax.rollout import Games, new_games
from ued.students.settings import checked_losses
from ued.training.lanes import Lane
from ued.training.roster import blamed_on, checked_tasks
from ued.training.rounds import Round
from ued.training.stopwatch import Stopwatch

_FEWEST_ASKED = 8

Kind = tuple[int, bool]  # of task: its student, and whether it is learned from


class CompiledLoop:
    """A round plays one lane's rollout, updates its student if the lane learns, and then crosses to the host once."""

    def __init__(
        self,
        teacher: Teacher[Any],
        rules: Rules,
        ppo: Ppo,
        make_student: Callable[[int], Student],
        rng: np.random.Generator,
        device: Any,
    ) -> None:
        self.teacher, self.rules, self.ppo, self.rng, self.device = teacher, rules, ppo, rng, device
        self.spec, self.keys, self._make_student = rules.spec, ppo.model.keys, make_student
        self.students = [self._placed(make_student(0))]
        self.lanes: dict[Kind, Lane] = {}
        self._games: dict[Kind, Games] = {}
        self.steps = self.learned_steps = self.refused = 0
        self.set_aside: list[dict[str, Any]] = []

    def run_round(self, budget: int) -> Round:
        ppo, settings, watch = self.ppo, self.ppo.settings, Stopwatch()
        index, learns = kind = self._next_kind()
        watch.charge("teacher")
        lane, student = self.lanes[kind], self.students[index]
        fresh, seated = lane.seat(self.rules)
        if kind not in self._games:
            self._games[kind] = self._placed(new_games(self.rules, ppo.model, lane.levels))
        seed, losses = self.rng.integers(2**31, dtype=np.int32), None
        self._games[kind], trace, experience = ppo.roll_out(
            student.weights, lane.levels, self._games[kind], fresh, seated, seed
        )
        if learns:
            rate = np.float32(settings.rate_at(self.steps / budget))
            self.students[index], losses = ppo.update(student, trace, experience, ppo.shuffle(self.rng), rate)
        trace, losses = jax.device_get((trace, losses))
        watch.charge("update" if learns else "games")  # a rollout and its update cannot be timed apart

        named = {} if losses is None else checked_losses(losses.tolist())
        self.steps += int(trace.acted.sum())
        self.learned_steps += int(trace.acted.sum()) * learns
        results = lane.finish(trace, settings.gamma, settings.gae_lambda)
        watch.charge("records")
        if results:
            with blamed_on(self.teacher, "observe"):
                self.teacher.observe(list(results))
        watch.charge("teacher")
        for other in self.lanes.values():
            other.waited = other.waited + 1 if other.load else 0
        if seated.all():
            lane.waited = 0
        return Round(results, named if index == 0 else {}, watch.take())

    def _next_kind(self) -> Kind:
        """Ask the teacher for tasks until a lane is due."""
        slots = self.ppo.settings.slots
        while not (due := [kind for kind, lane in self.lanes.items() if lane.is_due]):
            missing = slots - max((lane.load for lane in self.lanes.values()), default=0)
            for task in checked_tasks(self.teacher, min(slots, max(missing, _FEWEST_ASKED))):
                if (kind := (int(task.student), bool(task.learn))) not in self.lanes:
                    self.lanes[kind] = Lane(slots)
                    self._enrol(kind[0] + 1)
                self.lanes[kind].queue.append(task)
        return max(due, key=lambda kind: self.lanes[kind].waited)

    def _enrol(self, students: int) -> None:
        self.students += [self._placed(self._make_student(index)) for index in range(len(self.students), students)]

    def _placed(self, arrays: Any) -> Any:
        # Through the host, so that restored arrays and new ones have the same types and share one compilation.
        return jax.device_put(jax.device_get(arrays), self.device)

    def weights(self) -> dict[str, np.ndarray]:
        return jax.device_get(self.students[0].weights)

    def levels_in_play(self) -> list[Any]:
        return [seat.task.level for lane in self.lanes.values() for seat in lane.seats.values()]

    def close(self) -> None:
        pass

    def state_dict(self) -> dict[str, Any]:
        return {
            "lanes": self.lanes,
            "games": {kind: jax.device_get(games._asdict()) for kind, games in self._games.items()},
            "students": [jax.device_get(jax.tree.leaves(student)) for student in self.students],
            "rng": self.rng,
            "steps": self.steps,
            "learned_steps": self.learned_steps,
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.lanes, self.rng = state["lanes"], state["rng"]
        self.steps, self.learned_steps = state["steps"], state["learned_steps"]
        self._games = {kind: self._placed(Games(**games)) for kind, games in state["games"].items()}
        structure = jax.tree.structure(self.students[0])
        self.students = [self._placed(jax.tree.unflatten(structure, leaves)) for leaves in state["students"]]
