"""Runs one teacher under a benchmark's fixed protocol, and ranks it among the shipped baselines."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ued.analysis.comparing.comparison import compare_runs
from ued.analysis.comparing.lettering import width_of
from ued.analysis.comparing.methods import ORDER_FILE
from ued.analysis.comparing.ranking import SIGNATURE, Ranking
from ued.benchmarks.protocols import BenchmarkProtocol, find_protocol
from ued.benchmarks.suites import VALIDATION, find_suite
from ued.config import Config, load_config
from ued.config.layers import expand, merge, parse_overrides
from ued.config.resuming import flatten
from ued.config.spaces import make_space
from ued.core import Context, InputError, UedError
from ued.io.atomic import write_atomically
from ued.io.formats import read_side_file
from ued.io.paths import MAKER, check_replaceable, unused_folder
from ued.runs import records
from ued.runs.folder import Run
from ued.runs.trained_levels import TrainedLevels
from ued.sweeps.plan import Plan, read_plan
from ued.sweeps.sweep import run_plan

RESULTS_FILE = "results.json"
_LONGEST_LABEL = 60


@dataclass(frozen=True)
class BenchmarkResult:
    ranking: Ranking
    path: Path  # the folder of its runs and its tables

    def __fspath__(self) -> str:
        return str(self.path)

    def _repr_html_(self) -> str:
        return self.ranking._repr_html_()


def _teacher_in(protocol: BenchmarkProtocol, keys: Mapping[str, Any]) -> dict[str, Any]:
    """Its section of the config, as it was given."""
    fixed = f"is fixed by the benchmark {protocol.name}, where only the teacher and its keys may differ"
    for key in flatten({key: value for key, value in keys.items() if key != "teacher"}):
        hint = "Name your teacher with --label." if key == "label" else "For other settings, use ued sweep."
        raise InputError(f"'{key}' {fixed}. {hint}")
    teacher = dict(keys.get("teacher", {}))
    if _names_a_space(teacher):
        raise InputError(f"a teacher in teacher.teachers has its own levels, and the level space {fixed}")
    return teacher


def _names_a_space(teacher: Mapping[str, Any]) -> bool:
    members = teacher.get("teachers")
    sections = [each for each in members if isinstance(each, Mapping)] if isinstance(members, list | tuple) else []
    return any("levels" in section or _names_a_space(section) for section in sections)


def _as_text(config: Config, teacher: Mapping[str, Any]) -> dict[str, Any]:
    """Its name, and the keys that were given."""
    settings = config.make_teacher.settings
    return dict(records.without_folders({key: settings[key] for key in ("name", *teacher)}))


def _label_of(teacher: Mapping[str, Any]) -> str:
    """Its name, and its keys if they are few."""
    name = str(teacher["name"]).rpartition(":")[2]
    keys = flatten({key: value for key, value in teacher.items() if key != "name"})
    label = " ".join([name, *(f"{key}={value}" for key, value in keys.items())])
    return label if len(label) <= _LONGEST_LABEL and label.isprintable() else name


def plan_of(protocol: BenchmarkProtocol, teacher: Mapping[str, Any], label: str) -> Plan:
    """The runs' names hold the version, so that those of another are never taken for them."""
    plan = read_plan(protocol.sweep_of(teacher, label))
    runs = {f"{protocol.name}-{protocol.version}-seed{config['seed']}": config for config in plan.runs.values()}
    return replace(plan, runs=runs)


def _check_that_it_starts(protocol: BenchmarkProtocol, config: Config, folder: Run) -> None:
    """Once and here, where each run would otherwise fail in its own log."""
    space = make_space(config)
    config.teacher_for(space, Context(config.steps), config.seed)
    for suite in protocol.suites:
        find_suite(suite, TrainedLevels(folder, space=space), interface=config.interface)


def _check_folder(folder: Run, plan: Plan, stem: Path) -> None:
    listed = read_side_file("sweep", folder.path / ORDER_FILE).get("runs", [])
    if other := next((name for name in listed if name not in plan.runs), None):
        raise InputError(f"{folder.path} holds other runs, such as {other}. Choose another --out.")
    check_replaceable(folder.path / RESULTS_FILE, [records.SIGNATURE])
    for suffix in (".txt", ".tex", ".pdf"):
        check_replaceable(stem.with_suffix(suffix), [SIGNATURE, MAKER])


def benchmark(
    name: str,
    /,
    *overrides: str,
    out: str | os.PathLike[str] | None = None,
    label: str | None = None,
    math: bool = False,
    ray: str | None = None,
    parallel: int | None = None,
    **keys: Any,
) -> BenchmarkResult:
    """`name` is "skills", "nethack" or "mazes", or for tuning "skills-val" and so on.

    The teacher follows as "teacher.name=plr", or as `teacher={"name": "plr"}`. No other key may be given.
    `label` names it in tables and figures, and with `math` may hold formulas. A second call resumes the first.
    """
    protocol = find_protocol(name)
    teacher = _teacher_in(protocol, merge(parse_overrides(overrides), expand(keys)))
    config = load_config(protocol.preset, **protocol.keys, teacher=teacher)
    described = _as_text(config, teacher)
    label = _label_of(described) if label is None else label.strip()
    plan = plan_of(protocol, teacher, label)
    width_of(label, math)  # refuses a faulty formula now, and not after the runs
    folder = Run(unused_folder(protocol.name) if out is None else out)
    stem = folder.path / f"ranking{VALIDATION * protocol.is_validation}"
    _check_folder(folder, plan, stem)
    _check_that_it_starts(protocol, config, folder)
    if failures := run_plan(plan, folder, ray, parallel).failures:
        first = next(iter(failures.values()))
        raise UedError(f"{len(failures)} of the {len(plan.runs)} runs failed, the first with: {first}")
    runs = [Run(folder.path / name) for name in plan.runs]
    record = records.record_of(protocol, runs, described)
    write_atomically(folder.path / RESULTS_FILE, json.dumps(record) + "\n")
    own = records.runs_in_record(folder.path / RESULTS_FILE, protocol.suites)
    comparison = compare_runs([*own, *records.baselines_of(protocol)])
    ranking = Ranking(protocol.title, next(iter(comparison.methods)), comparison)
    write_atomically(stem.with_suffix(".txt"), ranking.text())
    write_atomically(stem.with_suffix(".tex"), ranking.latex(math))
    write_atomically(stem.with_suffix(".pdf"), ranking.figure(math=math).as_bytes(".pdf"))
    return BenchmarkResult(ranking, folder.path)
