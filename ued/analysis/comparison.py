"""Compares methods. Runs whose configs differ only in their seed are one method."""

import json
import os
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ued.analysis.figures import RATES
from ued.benchmarks.intervals import improvement_interval, interquartile_interval, mean_interval
from ued.benchmarks.statistics import bootstrap_interval, interquartile_mean, mean, probability_of_improvement
from ued.config.components import component
from ued.config.plugins import SPACE
from ued.config.schema import StudentConfig
from ued.core import InputError
from ued.core.errors import unknown
from ued.core.rule_versions import FIRST_RULES
from ued.nethack.play.rewards import Reward
from ued.runs.folder import Run, is_same_suite

_NO_EFFECT = ("seed", "workers", "device", "checkpoint_every", "snapshots", "eval", "version")
_PROTOCOL = ("calendar", "character", "rules")
INTERVALS = ("t", "bootstrap")


@dataclass(frozen=True)
class Estimate:
    value: float
    interval: tuple[float, float] | None  # 95%, over training seeds; None with only one


@dataclass(frozen=True)
class Row:
    suite: str
    metric: str
    method: str
    per_run: tuple[float, ...]
    mean: Estimate
    interquartile_mean: Estimate
    baseline: str
    improvement: Estimate | None  # the probability of beating the baseline; None for the baseline itself


@dataclass(frozen=True)
class Comparison:
    methods: dict[str, list[Run]]
    rows: list[Row]
    warnings: list[str]


def find_runs(folders: Iterable[str | os.PathLike[str]]) -> list[Run]:
    """Each folder is a run, or holds runs at any depth."""
    paths = []
    for folder in map(Run, folders):
        found = [folder.config_file] if folder.config_file.is_file() else sorted(folder.path.rglob("config.yaml"))
        if not (found := [file.parent for file in found if (file.parent / "metrics.jsonl").exists()]):
            raise InputError(f"{folder.path} is not a run folder, and holds none")
        paths += found
    return [Run(path) for path in dict.fromkeys(paths)]


def flatten(config: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in config.items():
        flat |= flatten(value, f"{prefix}{key}.") if isinstance(value, Mapping) else {f"{prefix}{key}": value}
    return flat


def _settings(config: Mapping[str, Any]) -> dict[str, Any]:
    """A run from an earlier release lacks the keys that came later, and behaves as their defaults do."""
    defaults: dict[str, Any] = {
        "student": vars(StudentConfig()),
        "reward": vars(Reward()),
        "actions": "compact",
        "demonstrations": [],
    }
    defaults["rules"] = FIRST_RULES
    if config["levels"]["name"] == "dungeon":
        defaults["levels"] = component(SPACE, {"name": "dungeon"}, "levels").settings
    return flatten(defaults) | flatten({key: value for key, value in config.items() if key not in _NO_EFFECT})


def _group(runs: list[Run]) -> dict[str, list[Run]]:
    """A method is named by its teacher, and by the keys that tell it from the others."""
    groups: dict[str, tuple[dict[str, Any], list[Run]]] = {}
    for run in runs:
        settings = _settings(run.config)
        groups.setdefault(json.dumps(settings, sort_keys=True), (settings, []))[1].append(run)
    named = {}
    for settings, members in groups.values():
        teacher = settings["teacher.name"]
        differing = [
            f"{key}={value}"
            for key, value in settings.items()
            if any(
                other.get(key) != value and (other["teacher.name"] == teacher or not key.startswith("teacher."))
                for other, _ in groups.values()
            )
        ]
        short = "imitation" if settings["demonstrations"] else teacher.rpartition("/")[2]
        if any(evaluation.get("zero_shot") is False for evaluation in members[0].evaluations.values()):
            differing.append("(not zero-shot)")
        clashes = any(
            o["teacher.name"] != teacher and o["teacher.name"].endswith(f"/{short}") for o, _ in groups.values()
        )
        named[" ".join([teacher if clashes else short, *differing])] = members
    return named


def _estimate(aggregate: Any, interval: Any, intervals: str, *scores: np.ndarray) -> Estimate:
    if any(len(method) < 2 for method in scores):
        return Estimate(float(aggregate(*scores)), None)
    found = bootstrap_interval(aggregate, *scores) if intervals == "bootstrap" else interval(*scores)
    return Estimate(float(aggregate(*scores)), found)


def _by_suite(runs: list[Run]) -> dict[Run, dict[str, dict[str, Any]]]:
    """Each run's evaluations, under names that two suites share only if they hold the same levels."""
    stored = {run: run.evaluations for run in runs}
    kinds: dict[str, list[dict[str, Any]]] = {}

    def kind_of(name: str, evaluation: dict[str, Any]) -> tuple[str, dict[str, Any]]:
        name = name.removesuffix(f"#{evaluation.get('content')}")
        known = kinds.setdefault(name, [])
        if not any(is_same_suite(other, evaluation) for other in known):
            known.append(evaluation)
        return name, next(other for other in known if is_same_suite(other, evaluation))

    def label(name: str, kind: dict[str, Any]) -> str:
        if len(kinds[name]) == 1:
            return name
        shares_path = sum(other["source"] == kind["source"] for other in kinds[name]) > 1
        return f"{name} ({kind.get('content') if shares_path else kind['source']})"

    found = {run: [(kind_of(name, each), each) for name, each in own.items()] for run, own in stored.items()}
    return {run: {label(*kind): evaluation for kind, evaluation in own} for run, own in found.items()}


def _suite_rows(
    suite: str, played: dict[str, list[dict[str, Any]]], metric: str | None, baseline: str, intervals: str
) -> list[Row]:
    everything = [evaluation for evaluations in played.values() for evaluation in evaluations]
    metric = metric if metric in everything[0]["summary"] else everything[0]["headline"]
    tasks = [list(evaluation["summary"].get("tasks", ())) for evaluation in everything]
    by_task = metric == "solved" and tasks[0] and all(names == tasks[0] for names in tasks)
    scores = {
        method: np.array([list(e["summary"]["tasks"].values()) if by_task else [e["summary"][metric]] for e in own])
        for method, own in played.items()
    }
    baseline = baseline if baseline in scores else next(iter(scores))
    games = {method: sum(e["summary"]["episodes"] for e in own) for method, own in played.items() if metric in RATES}
    return [
        Row(
            suite,
            str(metric),
            method,
            tuple(own.mean(1).tolist()),
            _estimate(mean, partial(mean_interval, games=games.get(method)), intervals, own),
            _estimate(interquartile_mean, partial(interquartile_interval, games=games.get(method)), intervals, own),
            baseline,
            None
            if method == baseline
            else _estimate(probability_of_improvement, improvement_interval, intervals, own, scores[baseline]),
        )
        for method, own in scores.items()
    ]


def compare(
    *folders: str | os.PathLike[str], metric: str | None = None, baseline: str | None = None, intervals: str = "t"
) -> Comparison:
    """Mean, interquartile mean and probability of improvement on each suite, with intervals over training seeds.

    `metric` replaces the headline figure on the suites that have it. The baseline is `dr`, or else the first method.
    `intervals="bootstrap"` gives rliable's, which are too narrow with few seeds.
    """
    if intervals not in INTERVALS:
        raise unknown("kind of intervals", intervals, INTERVALS)
    methods = _group(find_runs(folders))
    if baseline is not None and baseline not in methods:
        raise InputError(f"the baseline '{baseline}' is none of: {', '.join(methods)}")
    baseline = baseline or next((name for name in methods if name.split()[0] == "dr"), next(iter(methods)))
    by_suite = _by_suite([run for runs in methods.values() for run in runs])
    evaluations = {method: [by_suite[run] for run in runs] for method, runs in methods.items()}
    rows, problems = [], _unequal_training(methods)
    for suite in dict.fromkeys(name for runs in evaluations.values() for run in runs for name in run):
        played = {method: [run[suite] for run in runs if suite in run] for method, runs in evaluations.items()}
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
        budgets.add(budget := runs[0].config["steps"])
        if len(set(seeds)) < len(seeds):
            problems.append(f"{method} has the same seed twice, so its runs are not independent")
        if stopped := [run.path.name for run in runs if (run.metrics or [{"steps": 0}])[-1]["steps"] < budget]:
            problems.append(f"{', '.join(stopped)} stopped before the budget of {budget:,} steps")
    if len(methods) > 1 and (few := sum(len(runs) < 3 for runs in methods.values())):
        problems.append(f"{few} of the {len(methods)} methods have fewer than three seeds, too few to compare")
    if len(budgets) > 1:
        problems.append(f"the budgets differ: {' and '.join(f'{budget:,}' for budget in sorted(budgets))} steps")
    return problems
