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
from ued.sweeps.plan import read_plan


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
    plan, folder = (
        read_plan(file),
        Run(unused_folder("sweep" if isinstance(file, Mapping) else file) if out is None else out),
    )
    if folder.config_file.exists():
        raise InputError(f"{folder.path} is a run's folder; a sweep needs one of its own")
    runs = {name: Run(folder.path / name) for name in plan.runs}
    for name, run in runs.items():
        stored = run.config if run.config_file.exists() else {}
        if changed := [
            key for key in stored if key not in ("workers", "label") and differs(stored[key], plan.runs[name][key])
        ]:
            raise InputError(f"{run.path} was run with another '{changed[0]}'. Choose another --out, or remove it.")
        if edited := KeptInputs(run).changed(stored):
            raise InputError(f"{edited[0]} has changed since {run.path} used it. Choose another --out.")
    _check_outputs(folder, runs)
    todo = {name: plan.runs[name] for name, run in runs.items() if not run.is_finished}
    print(f"{len(runs)} runs, of which {len(runs) - len(todo)} are already finished", file=sys.stderr)
    failures = {}
    with locked(folder):
        write_atomically(folder.path / ORDER_FILE, json.dumps(versioned("sweep", {"runs": list(runs)}), indent=1))
        for name, run in runs.items():
            if run.config_file.exists() and run.config.get("label") != (label := plan.runs[name]["label"]):
                write_atomically(run.config_file, dump_yaml(run.config | {"label": label}))
        if todo:
            gpus, path = plan.gpus_per_run, folder.path
            outcomes = run_on_ray(todo, path, ray, gpus) if ray else run_locally(todo, path, parallel, gpus)
            for number, (name, failure) in enumerate(outcomes, start=1):
                print(
                    f"[{number}/{len(todo)}] {name} {f'failed: {failure}' if failure else 'finished'}", file=sys.stderr
                )
                if failure:
                    failures[name] = failure
        if not (finished := [run for name, run in runs.items() if name not in failures]):
            return SweepResult(None, failures, folder.path)
        comparison = compare(*finished)
        with warnings.catch_warnings(action="ignore"):  # the comparison has just given them
            write_report(*finished, out=folder.report_file)
        for suffix, form in SUFFIXES.items():
            write_atomically(folder.path / f"comparison{suffix}", FORMATS[form](comparison))
    return SweepResult(comparison, failures, folder.path)
