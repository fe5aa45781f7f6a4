"""A hand-written curriculum."""

from collections import deque
from collections.abc import Sequence
from typing import Any, Generic

import numpy as np

from ued.core import Context, InputError, LevelSpace, Result, Task
from ued.core.ranges import Count, Probability
from ued.core.saved import saved_as
from ued.core.tasks import L
from ued.teachers.mixture import Committee


@saved_as("staged", "limits", "committee", "solve_rate", "stage", "steps_in_stage", "recent")
class Staged(Generic[L]):
    """One teacher after another. A stage lasts `steps`, or until `solve_rate` holds over `window` episodes."""

    def __init__(
        self,
        space: LevelSpace[L],
        rng: np.random.Generator,
        teachers: Sequence[Any] = ("accel", "dr"),
        steps: Count | Sequence[Count] = 200_000,
        solve_rate: Probability | None = None,
        window: Count = 200,
    ) -> None:
        self.limits = list(steps) if isinstance(steps, Sequence) else [steps] * (len(teachers) - 1)
        if len(self.limits) != len(teachers) - 1:
            raise InputError(f"teacher.steps needs {len(teachers) - 1} entries: one for each stage but the last")
        self.committee, self.solve_rate = Committee(space, rng, teachers), solve_rate
        self.stage = self.steps_in_stage = 0
        self.recent: deque[bool] = deque(maxlen=window)

    def propose(self, n: int) -> list[Task[L]]:
        return self.committee.ask(self.stage, n)

    def observe(self, results: Sequence[Result[L]]) -> None:
        for result in self.committee.tell(results).get(self.stage, ()):
            self.steps_in_stage += sum(map(len, result.episodes))
            self.recent.extend(episode.solved for episode in result.episodes if result.task.student == 0)
        if self.stage < len(self.limits) and (self.steps_in_stage >= self.limits[self.stage] or self._mastered()):
            self.stage, self.steps_in_stage = self.stage + 1, 0
            self.recent.clear()

    def observe_refusals(self, tasks: Sequence[Task[L]]) -> None:
        self.committee.tell_of_refusals(tasks)

    def log_to(self, context: Context) -> None:
        context.log("stage", self.stage)
        self.committee.log_to(context)

    def _mastered(self) -> bool:
        full = len(self.recent) == self.recent.maxlen
        return self.solve_rate is not None and full and sum(self.recent) >= self.solve_rate * len(self.recent)
