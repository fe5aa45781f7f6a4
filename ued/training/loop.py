"""The training loop. It names no teacher, no world and no library of networks."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ued.core.chunks import Collector, Learner, Weights
from ued.core.context import Context, LogsItself, attach_student, take_logged
from ued.core.plans import Plan
from ued.core.rounds import Budget, Round
from ued.core.stopwatch import Stopwatch
from ued.rollouts.first_values import FirstValues
from ued.rollouts.scheduler import TaskScheduler
from ued.rollouts.sources import TeacherTasks


class TrainingLoop:
    """With a `lag` of 1, the next chunk is played while the teacher and the learner work on the last.

    The lag is never more or less than that, whichever side is quicker, or a seed would not give one student.
    """

    def __init__(
        self,
        tasks: TeacherTasks,
        scheduler: TaskScheduler,
        collector: Collector,
        learner: Learner,
        lag: int,
        budget: Budget = "played",
    ) -> None:
        self.tasks, self.scheduler, self.collector, self.learner, self._lag = tasks, scheduler, collector, learner, lag
        self.teacher, self.spec, self.keys = tasks.teacher, collector.spec, list(learner.keys)
        self.steps = 0  # every step played
        self.learned_steps = 0
        self._counts_learned = budget == "learned"
        self._under_way: tuple[Sequence[Weights], Plan] | None = None
        self._next_weights: Sequence[Weights] = ()  # fetched while a chunk is played, so that no actor waits for them
        self._watch = Stopwatch()
        self._context = Context()
        self._first_values: FirstValues | None = None

    def inform(self, context: Context, first_values: FirstValues) -> None:
        """Keep the teacher's context up to date, and answer its questions."""
        self._context, self._first_values = context, first_values
        attach_student(context, first_values)

    def run_round(self, budget: int) -> Round:
        self._watch.start()
        _, plan = self._under_way or self._submit()
        chunk, self._under_way = self.collector.collect(), None
        self._watch.charge("collecting")

        progress = self.spent / budget
        self.steps += int(chunk.acted.sum())
        self.learned_steps += sum(int(chunk.steps_to_learn(plan, student).sum()) for student in range(plan.students))
        self._context.steps = self.spent
        if any(play.task.features for plays in plan.plays for play in plays):
            chunk = replace(chunk, features=self.learner.features(chunk))
        finished = self.scheduler.record(plan, chunk)
        if self._lag:
            self._submit()
        self.scheduler.give_back(finished)
        if self._lag:
            self.scheduler.stock_up(int(np.count_nonzero(chunk.ends)))
        if isinstance(self.teacher, LogsItself):
            self.teacher.log_to(self._context)
        self._watch.charge("teacher")

        losses = self.learner.update(plan, chunk, progress)
        self._next_weights = self.learner.acting_weights(plan.students) if self._lag else ()
        self._watch.charge("update")
        results = [assignment.result() for assignment in finished if assignment.refusal is None]
        return Round(results, losses, self._watch.take() | chunk.seconds, take_logged(self._context))

    def _submit(self) -> tuple[Sequence[Weights], Plan]:
        plan = self.scheduler.plan()
        assert plan is not None  # a teacher never runs dry
        self._watch.charge("teacher")
        is_fetched = len(self._next_weights) == plan.students
        self._under_way = self._next_weights if is_fetched else self.learner.acting_weights(plan.students), plan
        self.collector.submit(*self._under_way)
        self._watch.charge("submitting")
        return self._under_way

    @property
    def spent(self) -> int:
        return self.learned_steps if self._counts_learned else self.steps

    @property
    def refused(self) -> int:
        return self.tasks.refused

    @property
    def set_aside(self) -> list[dict[str, Any]]:
        return self.collector.set_aside

    def weights(self) -> dict[str, np.ndarray]:
        return self.learner.weights()

    def levels_in_play(self) -> list[Any]:
        return [each.task.level for each in self.scheduler.assignments() if any(play.steps for play in each.plays)]

    def close(self) -> None:
        self.collector.close()
        if self._first_values:
            self._first_values.close()

    def state_dict(self) -> dict[str, Any]:
        """A chunk that is under way is saved as its weights and its plan, and is played again on resuming."""
        return {
            "tasks": self.tasks.state_dict(),
            "scheduler": self.scheduler.state_dict(),
            "collector": self.collector.state_dict(),
            "learner": self.learner.state_dict(),
            "steps": self.steps,
            "learned_steps": self.learned_steps,
            "under_way": self._under_way,
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.tasks.load_state_dict(state["tasks"])
        self.scheduler.load_state_dict(state["scheduler"])
        self.collector.load_state_dict(state["collector"])
        self.learner.load_state_dict(state["learner"])
        self._next_weights = ()
        self.steps, self.learned_steps = state["steps"], state["learned_steps"]
        self._context.steps = self.spent
        if self.steps:
            take_logged(self._context)  # what the teacher's constructor logged is in the first row already
        self._under_way = state["under_way"]
        if self._under_way:
            self.collector.submit(*self._under_way)
