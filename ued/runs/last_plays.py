"""Why each of the latest levels was chosen, and where in it the student was surprised."""

from collections import OrderedDict
from collections.abc import Sequence
from typing import Any

import numpy as np

from ued.core import Episode, Result, Task
from ued.core.protocols import ExplainsTasks
from ued.core.saved import saved_as
from ued.runs.curriculum_log import RECENT, touch

_SURPRISES = 3

Surprise = tuple[int, float, int, int, int]  # the step, its TD error, and the column, row and floor before it


def surprises_of(episode: Episode) -> tuple[Surprise, ...]:
    """The greatest first. An episode without a map has none."""
    if (places := episode.places) is None or not np.isfinite(errors := episode.td_errors).all():
        return ()
    steps = np.argsort(-abs(errors), kind="stable")[:_SURPRISES].tolist()
    first_depth = places.item(0, 2)
    return tuple(
        (step, errors.item(step), places.item(step, 0), places.item(step, 1), places.item(step, 2) - first_depth)
        for step in steps
    )


@saved_as("last-plays", "plays")
class LastPlays:
    def __init__(self) -> None:
        self.plays: OrderedDict[Any, tuple[Task[Any], tuple[Surprise, ...]]] = OrderedDict()  # by level

    def add(self, results: Sequence[Result[Any]]) -> None:
        for result in results:
            if (task := result.task).learn and task.student == 0:
                touch(self.plays, task.level, (task, surprises_of(result.episodes[-1])), RECENT)

    def explain(self, teacher: Any, level: Any) -> dict[str, Any]:
        """Empty for a level that was last played before a checkpoint which kept none of this."""
        if level not in self.plays:
            return {}
        task, surprises = self.plays[level]
        reason = teacher.explain_task(task) if isinstance(teacher, ExplainsTasks) else ""
        return {"tag": task.tag, "reason": str(reason or ""), "surprises": surprises}
