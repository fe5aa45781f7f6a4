"""Runs what a sweep still lacks, and ends in the comparison."""

import json
import os
import sys
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ued.analysis.comparing.comparison import Comparison, compare
from ued.analysis.comparing.methods import ORDER_FILE
from ued.analysis.comparing.tables import FORMATS, SIGNATURES, SUFFIXES
from ued.analysis.reporting.report import SIGNATURE, write_report
from ued.config.reading import dump_yaml
from ued.config.resuming import differs
from ued.core import InputError
from ued.io.atomic import write_atomically
from ued.io.formats import versioned
from ued.io.notebooks import html_table
from ued.io.paths import check_replaceable, unused_folder
from ued.runs.folder import Run, locked
from ued.runs.inputs import KeptInputs
from ued.sweeps.cluster import run_on_ray
from ued.sweeps.local import run_locally
from ued.sweeps.plan import Plan, read_plan
from ued.sweeps.progress import showing_progress


@dataclass(frozen=True)
class SweepResult:
    comparison: Comparison | None  # of the runs that finished
    failures: dict[str, str]  # run: why
    path: Path  # the folder of its runs

    def __fspath__(self) -> str:
        return str(self.path)

    def _repr_html_(self) -> str:
        failures = html_table("Failed runs", ("run", "why"), self.failures.items()) if self.failures else ""
        return (self.comparison._repr_html_() if self.comparison else "") + failures


def _check_outputs(folder: Run, runs: Mapping[str, Run]) -> None:
    check_replaceable(folder.path / ORDER_FILE, ['"runs": ['])
    check_replaceable(folder.report_file, [SIGNATURE])
    for suffix in SUFFIXES:
        check_replaceable(folder.path / f"comparison{suffix}", SIGNATURES)
    if not (folder.path / ORDER_FILE).exists():
        for name, run in runs.items():
            for suffix in () if run.config_file.exists() else (".log", ".yaml"):
                check_replaceable(folder.path / "logs" / f"{name}{suffix}", [])


def sweep(
    file: str | os.PathLike[str] | Mapping[str, Any],
    *,
    out: str | os.PathLike[str] | None = None,
    ray: str | None = None,
    parallel: int | None = None,
) -> SweepResult:
    """`file` is a sweep's YAML, or a dict of the same. By default `out` is a new folder under runs/.

    Finished runs are skipped, stopped ones are resumed, and a failed run does not stop the others.
    """
    plan = read_plan(file)
    folder = Run(unused_folder("sweep" if isinstance(file, Mapping) else file) if out is None else out)
    return run_plan(plan, folder, ray, parallel)


def _relisted(stored: Mapping[str, Any], planned: Mapping[str, Any]) -> dict[str, Any]:
    """A stored config, with the keys that a sweep may change in it: they change no weight."""
    return {**stored, "label": planned["label"], "eval": stored.get("eval", {}) | {"suites": planned["eval"]["suites"]}}


def _check_stored(run: Run, planned: Mapping[str, Any]) -> None:
    stored = _relisted(run.config, planned)
    if changed := [key for key in stored if key != "workers" and differs(stored[key], planned[key])]:
        raise InputError(f"{run.path} was run with another '{changed[0]}'. Choose another --out, or remove it.")
    if edited := KeptInputs(run).changed(stored):
        raise InputError(f"{edited[0]} has changed since {run.path} used it. Choose another --out.")


def _run_the_rest(plan: Plan, folder: Path, ray: str | None, parallel: int | None) -> dict[str, str]:
    """Returns why each failure failed."""
    todo = {name: config for name, config in plan.runs.items() if not Run(folder / name).is_finished}
    print(f"{len(plan.runs)} runs, of which {len(plan.runs) - len(todo)} are already finished", file=sys.stderr)
    if not todo:
        return {}
    gpus = plan.gpus_per_run
    outcomes = run_on_ray(todo, folder, ray, gpus) if ray else run_locally(todo, folder, parallel, gpus)
    failures = {}
    with showing_progress([Run(folder / name) for name in todo], [config["steps"] for config in todo.values()]):
        for number, (name, failure) in enumerate(outcomes, start=1):
            print(f"[{number}/{len(todo)}] {name} {f'failed: {failure}' if failure else 'finished'}", file=sys.stderr)
            if failure:
                failures[name] = failure
    return failures


def run_plan(plan: Plan, folder: Run, ray: str | None, parallel: int | None) -> SweepResult:
    if folder.config_file.exists():
        raise InputError(f"{folder.path} is a run's folder; a sweep needs one of its own")
    runs = {name: Run(folder.path / name) for name in plan.runs}
    begun = {name: run for name, run in runs.items() if run.config_file.exists()}
    for name, run in begun.items():
        _check_stored(run, plan.runs[name])
    _check_outputs(folder, runs)
    with locked(folder):
        write_atomically(folder.path / ORDER_FILE, json.dumps(versioned("sweep", {"runs": list(runs)}), indent=1))
        for name, run in begun.items():
            if (config := _relisted(run.config, plan.runs[name])) != {"label": None} | run.config:
                write_atomically(run.config_file, dump_yaml(config))
        failures = _run_the_rest(plan, folder.path, ray, parallel)
        if not (finished := [run for name, run in runs.items() if name not in failures]):
            return SweepResult(None, failures, folder.path)
        comparison = compare(*finished)
        with warnings.catch_warnings(action="ignore"):  # the comparison has just given them
            write_report(*finished, out=folder.report_file)
        for suffix, form in SUFFIXES.items():
            write_atomically(folder.path / f"comparison{suffix}", FORMATS[form](comparison))
    return SweepResult(comparison, failures, folder.path)
