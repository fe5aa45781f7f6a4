"""Compares methods on each suite, with intervals over training seeds."""

import os
import warnings
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from ued.analysis.comparing.curves import History, curves_by_method
from ued.analysis.comparing.latex import methods_as_columns
from ued.analysis.comparing.methods import choose_baseline, find_runs, group_into_methods
from ued.analysis.comparing.rows import HEADER, Estimate, Row
from ued.analysis.figures import RATES, is_share, split_of
from ued.benchmarks.statistics import (
    bootstrap_interval,
    improvement_interval,
    interquartile_interval,
    interquartile_mean,
    mean,
    mean_interval,
    probability_of_improvement,
)
from ued.benchmarks.summary import SHARES, levels_among
from ued.core import InputError
from ued.core.errors import unknown
from ued.core.rule_versions import FIRST_RULES
from ued.io.notebooks import html_table
from ued.runs.folder import Run, counted_steps
from ued.runs.records import RecordedRun
from ued.runs.results import is_same_suite, protocol_of, title_of

_PROTOCOL = ("calendar", "character", "rules")
INTERVALS = ("t", "bootstrap")


@dataclass(frozen=True)
class Comparison:
    methods: dict[str, list[Run]]
    rows: list[Row]
    warnings: list[str]

    def histories(self) -> dict[str, list[History]]:
        return {method: list(map(History, runs)) for method, runs in self.methods.items()}

    def rows_by_suite(self) -> dict[str, list[Row]]:
        grouped: dict[str, list[Row]] = {}
        for row in self.rows:
            grouped.setdefault(row.suite, []).append(row)
        return grouped

    def scores(self) -> list[dict[str, Any]]:
        """Tidy rows, for `pandas.DataFrame`: one for each run, suite and metric, and for each of a suite's tasks."""
        evaluations = _by_suite([run for runs in self.methods.values() for run in runs])
        return [
            _identity(method, run)
            | {"suite": suite, "task": task, "metric": metric, "value": value, "games": split_of([evaluation])}
            for method, runs in self.methods.items()
            for run in runs
            for suite, evaluation in evaluations[run].items()
            for task, metric, value in _figures_of(evaluation["summary"])
        ]

    def curves(self) -> list[dict[str, Any]]:
        """Tidy rows: one for each run, logged measure and point. All runs share their steps."""
        histories = self.histories()
        rows = []
        for name in dict.fromkeys(name for own in histories.values() for history in own for name in history.series):
            for method, curve in curves_by_method(histories, name).items():
                runs = [
                    run for run, own in zip(self.methods[method], histories[method], strict=True) if name in own.series
                ]
                for run, values in zip(runs, curve.per_run.tolist(), strict=True):
                    identity, points = _identity(method, run), zip(curve.steps.tolist(), values, strict=True)
                    rows += [identity | {"metric": name, "steps": steps, "value": value} for steps, value in points]
        return rows

    def latex(self, math: bool = False) -> str:
        """A table with methods as columns and tasks as rows. With `math`, labels may hold formulas, as in $x^2$."""
        return methods_as_columns(self.methods, self.rows_by_suite().values(), math)

    def _repr_html_(self) -> str:
        return html_table("Brackets are 95% intervals over training seeds.", HEADER, map(Row.cells, self.rows))


def _identity(method: str, run: Run) -> dict[str, Any]:
    return {"method": method, "seed": run.config["seed"], "run": run.path.name}


def _figures_of(summary: Mapping[str, Any]) -> Iterator[tuple[str | None, str, float]]:
    for metric, value in summary.items():
        if isinstance(value, int | float) and not metric.endswith("_ci95"):
            yield None, metric, value
    for task, rate in summary.get("tasks", {}).items():
        yield task, "solved", rate


def _estimate(aggregate: Any, interval: Any, intervals: str, *scores: np.ndarray, is_share: bool = False) -> Estimate:
    if any(len(method) < 2 for method in scores):
        return Estimate(float(aggregate(*scores)), None, is_share)
    found = bootstrap_interval(aggregate, *scores) if intervals == "bootstrap" else interval(*scores)
    return Estimate(float(aggregate(*scores)), found, is_share)


def _by_suite(runs: list[Run]) -> dict[Run, dict[str, dict[str, Any]]]:
    """Each run's evaluations, under names that two suites share only if they hold the same levels."""
    stored = {run: run.evaluations for run in runs}
    kinds: dict[str, list[dict[str, Any]]] = {}

    # Where a run has played a suite under two protocols, each is compared with its like.
    protocols = [(run, title_of(each), protocol_of(each)) for run, own in stored.items() for each in own.values()]
    times = Counter((run, title) for run, title, _ in set(protocols))
    repeated = {title for (_, title), count in times.items() if count > 1}

    def kind_of(evaluation: dict[str, Any]) -> tuple[str, dict[str, Any]]:
        name = title_of(evaluation)
        if name in repeated:
            name = "@".join([name, *protocol_of(evaluation)])
        known = kinds.setdefault(name, [])
        if not any(is_same_suite(other, evaluation) for other in known):
            known.append(evaluation)
        return name, next(other for other in known if is_same_suite(other, evaluation))

    def label(name: str, kind: dict[str, Any]) -> str:
        if len(kinds[name]) == 1:
            return name
        if not kind.get("source"):
            return f"{name} ({next(iter(kind['summary']['tasks']))})"
        shares_path = sum(other["source"] == kind["source"] for other in kinds[name]) > 1
        return f"{name} ({kind.get('content') if shares_path else kind['source']})"

    found = {run: [(kind_of(each), each) for each in own.values()] for run, own in stored.items()}
    return {run: {label(*kind): evaluation for kind, evaluation in own} for run, own in found.items()}


def _trials(evaluations: list[dict[str, Any]], metric: str) -> int | None:
    """How many wins and losses lie behind a rate. None if the metric is no rate."""
    summaries = [evaluation["summary"] for evaluation in evaluations]
    if metric in SHARES:
        return sum(levels_among(summary["levels"], metric) for summary in summaries)
    return sum(summary["episodes"] for summary in summaries) if metric in RATES else None


def _played(methods: Mapping[str, list[Run]]) -> dict[str, dict[str, list[dict[str, Any]]]]:
    """For each suite and method, the evaluations of those of its runs that have one."""
    by_run = _by_suite([run for runs in methods.values() for run in runs])
    return {
        suite: {
            method: [by_run[run][suite] for run in runs if suite in by_run[run]] for method, runs in methods.items()
        }
        for suite in dict.fromkeys(name for evaluations in by_run.values() for name in evaluations)
    }


def worst_case_rows(comparison: Comparison) -> dict[str, dict[str, list[Row]]]:
    """For each such suite and method, a row for each share. One run alone has its interval over levels."""
    found: dict[str, dict[str, list[Row]]] = {}
    for suite, played in _played(comparison.methods).items():
        played = {method: own for method, own in played.items() if own and own[0]["headline"] in SHARES}
        for metric in SHARES if played else ():
            for row in _suite_rows(suite, played, metric, "", "t"):
                interval = row.mean.interval or tuple(played[row.method][0]["summary"][f"{metric}_interval"])
                row = replace(row, mean=replace(row.mean, interval=interval))
                found.setdefault(suite, {}).setdefault(row.method, []).append(row)
    return found


def _suite_rows(
    suite: str, played: dict[str, list[dict[str, Any]]], metric: str | None, baseline: str, intervals: str
) -> list[Row]:
    everything = [evaluation for evaluations in played.values() for evaluation in evaluations]
    metric = metric if metric in everything[0]["summary"] else everything[0]["headline"]
    tasks = [list(evaluation["summary"].get("tasks", ())) for evaluation in everything]
    by_task = metric == "solved" and all(set(names) == set(tasks[0]) for names in tasks)
    task_names = tasks[0] if by_task else []
    scores = {
        method: np.array([[e["summary"]["tasks"][task] for task in task_names] or [e["summary"][metric]] for e in own])
        for method, own in played.items()
    }
    baseline = baseline if baseline in scores else next(iter(scores))
    games = {method: _trials(own, str(metric)) for method, own in played.items()}
    of_scores = partial(_estimate, is_share=is_share(str(metric)))

    def task_means(method: str) -> dict[str, Estimate]:
        interval = partial(mean_interval, games=(games[method] or 0) // max(len(task_names), 1) or None)
        return {
            task: of_scores(mean, interval, intervals, scores[method][:, [at]]) for at, task in enumerate(task_names)
        }

    return [
        Row(
            suite,
            str(metric),
            method,
            own,
            of_scores(mean, partial(mean_interval, games=games.get(method)), intervals, own),
            of_scores(interquartile_mean, partial(interquartile_interval, games=games.get(method)), intervals, own),
            baseline,
            None
            if method == baseline
            else _estimate(probability_of_improvement, improvement_interval, intervals, own, scores[baseline]),
            task_means(method),
            split_of(everything),
        )
        for method, own in scores.items()
    ]


def compare(
    *folders: str | os.PathLike[str], metric: str | None = None, baseline: str | None = None, intervals: str = "t"
) -> Comparison:
    """Mean, interquartile mean and probability of improvement on each suite, with intervals over training seeds.

    Beside folders it takes a benchmark's results.json, and shipped baselines, as in "baselines:skills".
    `metric` replaces the headline figure on the suites that have it. The baseline is `dr`, or else the first method.
    `intervals="bootstrap"` gives rliable's, which are too narrow with few seeds.
    """
    if intervals not in INTERVALS:
        raise unknown("kind of intervals", intervals, INTERVALS)
    return compare_runs(find_runs(folders), metric, baseline, intervals)


def compare_runs(
    runs: Sequence[Run], metric: str | None = None, baseline: str | None = None, intervals: str = "t"
) -> Comparison:
    methods = group_into_methods(runs)
    baseline = choose_baseline(methods, baseline)
    rows, problems = [], _unequal_training(methods)
    for suite, played in _played(methods).items():
        if lacking := [method for method in methods if len(played[method]) < len(methods[method])]:
            problems.append(f"some runs of {', '.join(lacking)} were not evaluated on {suite}, and are left out of it")
        protocols = {
            (e["summary"]["episodes"], *(e.get(key, FIRST_RULES) for key in _PROTOCOL))
            for own in played.values()
            for e in own
        }
        if len(protocols) > 1:
            problems.append(f"the protocols on {suite} differ (games, {', '.join(_PROTOCOL)}): {sorted(protocols)}")
        rows += _suite_rows(suite, {method: own for method, own in played.items() if own}, metric, baseline, intervals)
    if metric and all(row.metric != metric for row in rows):
        raise InputError(f"no suite of these runs has the metric '{metric}'")
    for problem in problems:
        warnings.warn(problem, stacklevel=2)
    return Comparison(methods, rows, problems)


def _unequal_training(methods: dict[str, list[Run]]) -> list[str]:
    problems, budgets = [], set()
    for method, runs in methods.items():
        seeds = [run.config["seed"] for run in runs]
        budget, counted = runs[0].config["steps"], counted_steps(runs[0])
        budgets.add((budget, counted))
        if len(set(seeds)) < len(seeds):
            problems.append(f"{method} has the same seed twice, so its runs are not independent")
        if stopped := [run.path.name for run in runs if (run.metrics or [{counted: 0}])[-1][counted] < budget]:
            problems.append(f"{', '.join(stopped)} stopped before the budget of {budget:,} steps")
    if len(methods) > 1 and (few := sum(len(runs) < 3 for runs in methods.values())):
        problems.append(f"{few} of the {len(methods)} methods have fewer than three seeds, too few to compare")
    if len(budgets) > 1:
        sizes = [f"{budget:,}" + " learned" * (counted != "steps") for budget, counted in sorted(budgets)]
        problems.append(f"the budgets differ: {' and '.join(sizes)} steps")
    benchmarks = {run.benchmark for runs in methods.values() for run in runs if isinstance(run, RecordedRun)}
    if len(benchmarks) > 1:
        problems.append(f"these results are of different benchmarks: {', '.join(sorted(benchmarks))}")
    return problems
