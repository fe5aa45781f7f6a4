"""Learning curves. Runs log at slightly different steps, so all of them are put on one grid."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ued.analysis.figures import is_share
from ued.benchmarks.skills import skill_in, skill_rates
from ued.benchmarks.statistics import t_half_width
from ued.runs.folder import Run, counted_steps

_MOST_POINTS = 25
_SPREAD = "_ci95"
_NOT_FIGURES = ("version", "steps")


class Point(NamedTuple):
    steps: int
    value: float
    spread: float | None  # half of its 95% interval over games, if it was measured on a suite


@dataclass(frozen=True)
class Curve:
    """The band is a 95% interval: over runs, or for one run over its games or over the rows that a point pools."""

    steps: np.ndarray
    per_run: np.ndarray  # [run, point]
    low: np.ndarray
    high: np.ndarray

    @property
    def mean(self) -> np.ndarray:
        return np.asarray(self.per_run.mean(0))


class History:
    """All that a run measured as it went: its log, and its snapshots on the suites where they were evaluated.

    Its steps are those that its budget counts.
    """

    def __init__(self, run: Run) -> None:
        self.budget: int = run.config["steps"]
        self.series: dict[str, list[Point]] = {}
        rows, counted = run.metrics, counted_steps(run)
        for row in rows:
            for name, value in row.items():
                if name not in _NOT_FIGURES and not name.endswith(_SPREAD) and _is_number(value):
                    self.series.setdefault(name, []).append(Point(row[counted], value, row.get(name + _SPREAD)))
        on_suites = [name for name in self.series if name.partition("/")[0].endswith("-val")]
        on_suites += [name for name in self.series if name.startswith("files-") and name not in on_suites]
        self.suites = [name for name in on_suites if not skill_in(name)]
        self.skills = [name for name in on_suites if skill_in(name)]
        for suite, evaluation in run.evaluations.items():
            if snapshots := evaluation.get("snapshots"):
                summaries = {_counted_at(each["steps"], rows, counted): each["summary"] for each in snapshots}
                self._add_snapshots(suite, evaluation["headline"], summaries)

    def _add_snapshots(self, suite: str, metric: str, summaries: Mapping[int, Mapping[str, Any]]) -> None:
        """They take the place of what was logged on that suite, from fewer games."""
        name = f"{suite}/{metric}"
        self.series[name] = [
            Point(steps, each[metric], each.get(metric + _SPREAD)) for steps, each in summaries.items()
        ]
        self.suites = list(dict.fromkeys([name, *self.suites]))
        rates = {steps: skill_rates(suite, each) for steps, each in summaries.items()}
        skills = list(next(iter(rates.values())))
        self.series |= {skill: [Point(steps, own[skill], None) for steps, own in rates.items()] for skill in skills}
        self.skills = list(dict.fromkeys([*skills, *self.skills]))


def _counted_at(played: int, rows: Sequence[Mapping[str, Any]], counted: str) -> int:
    if counted == "steps":
        return played
    return round(np.interp(played, [0, *(row["steps"] for row in rows)], [0, *(row[counted] for row in rows)]))


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and bool(np.isfinite(value))


def _spacing(points: Sequence[Point]) -> float:
    return float(np.median(np.diff([point.steps for point in points]))) if len(points) > 1 else points[0].steps


def _pooled(points: Sequence[Point], interval: float, budget: int) -> dict[int, list[Point]]:
    """By the number of the interval that each sums up. A row is logged a little after its mark."""
    pools: dict[int, list[Point]] = {}
    lateness, last = min(_spacing(points), interval) / 2, max(1, round(budget / interval))
    for point in points:
        pools.setdefault(int(np.clip(np.ceil((point.steps - lateness) / interval), 1, last)), []).append(point)
    return pools


def _half_width(pools: Sequence[Sequence[Point]], means: np.ndarray) -> float:
    """Of one point, from each run's pool and mean there."""
    if len(pools) > 1:
        return t_half_width(means)
    if len(pools[0]) > 2:
        return t_half_width(np.array([point.value for point in pools[0]]))
    return max(point.spread or 0.0 for point in pools[0])


def curves_of(lines: Mapping[str, tuple[Sequence[History], str]]) -> dict[str, Curve]:
    """For each line, one measure of some runs. It has the points that all of those which logged it have reached."""
    logged = {
        line: [(run.series[name], run.budget) for run in runs if name in run.series]
        for line, (runs, name) in lines.items()
    }
    if not (everything := [series for own in logged.values() for series in own]):
        return {}
    longest = max(budget for _, budget in everything)
    spacing = max(1.0, *(_spacing(points) for points, _ in everything if len(points) > 1), longest / _MOST_POINTS)
    interval = longest / max(1, round(longest / spacing))
    curves = {}
    for line, own in logged.items():
        pools = [_pooled(points, interval, budget) for points, budget in own]
        if places := sorted(set.intersection(*map(set, pools)) if pools else ()):
            per_run = np.array([[np.mean([point.value for point in run[at]]) for at in places] for run in pools])
            spread = [
                _half_width([run[at] for run in pools], means) for at, means in zip(places, per_run.T, strict=True)
            ]
            band = per_run.mean(0) + np.outer([-1, 1], spread)
            low, high = band.clip(0, 1) if is_share(lines[line][1]) else band
            curves[line] = Curve(np.round(interval * np.array(places)).astype(int), per_run, low, high)
    return curves


def curves_by_method(histories: Mapping[str, Sequence[History]], name: str) -> dict[str, Curve]:
    return curves_of({method: (runs, name) for method, runs in histories.items()})
