"""A suite's solve rate on each skill, which is a family of MiniHack's tasks, such as River, or any other task alone."""

from collections import defaultdict
from collections.abc import Mapping
from statistics import fmean
from typing import Any

from ued.levels.minihack.registry import family_of

MOST_SKILLS = 24  # a suite with more, such as a large folder of levels, is followed only as a whole


def skill_rates(suite: str, summary: Mapping[str, Any]) -> dict[str, float]:
    """Under the names that they have in a run's log, as in minihack-skills-val/River/solved."""
    rates = defaultdict(list)
    for task, rate in summary.get("tasks", {}).items():
        rates[family_of(task) if task.startswith("MiniHack-") else task].append(rate)
    if not 1 < len(rates) <= MOST_SKILLS:
        return {}
    return {f"{suite}/{skill}/solved": fmean(own) for skill, own in rates.items()}


def skill_in(name: str) -> str:
    """Of a suite's logged measure. It is empty for a measure of the whole suite."""
    return name.partition("/")[2].rpartition("/")[0]
