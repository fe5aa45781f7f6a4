"""One HTML file that works offline, for one run or a comparison. It holds no script."""

import functools
import os
import warnings
from collections import Counter
from pathlib import Path
from typing import Any

import jinja2
import numpy as np

from ued.analysis import charts, tables
from ued.analysis.audit_tables import audit_tables, describe_audit
from ued.analysis.comparison import Comparison, compare
from ued.analysis.figures import LABELS, calendar_table, figure, generalisation_gap, transfer_label
from ued.config.reading import dump_yaml
from ued.core import InputError
from ued.io.atomic import write_atomically
from ued.io.formats import read_side_file
from ued.io.paths import user_path
from ued.runs.folder import Run

_CURVES = {
    "solve_rate": "Solve rate, all levels played",
    "return": "Return",
    "agreement": "Agreement with the demonstrations",
    "bonus": "Novelty bonus of a step",
    "drift": "Divergence from the initial policy",
    "length": "Episode length",
    "path_length": "Path length, all levels played",
    "danger": "Danger, all levels played",
    "walls": "Walls, all levels played",
    "min_radius": "Radius of the tightest bend, all levels played",
    "boxes": "Boxes in the solution, all levels played",
    "replay/solve_rate": "Solve rate of replayed levels",
    "replay/path_length": "Path length of replayed levels",
    "replay/danger": "Danger of replayed levels",
}
_CAUSES_SHOWN = 12


def write_report(*folders: str | os.PathLike[str], out: str | os.PathLike[str]) -> Path:
    path = user_path(out)
    if path.suffix.lower() not in (".html", ".htm") or path.is_dir():
        raise InputError(f"the report is one file whose name ends in .html, and {path} is not")
    comparison = compare(*folders)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        write_atomically(path, _template().render(_contents(comparison)))
    return path


@functools.cache
def _template() -> jinja2.Template:
    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    environment = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.globals |= {"figure": figure, "tiles": charts.tiles, "colour": charts.colour, "labels": LABELS}
    environment.globals |= {"attention": charts.attention, "transfer_label": transfer_label}
    return environment.get_template("report.html.jinja")


def _contents(comparison: Comparison) -> dict[str, Any]:
    methods = comparison.methods
    runs = [run for members in methods.values() for run in members]
    colours = {method: index for index, method in enumerate(methods)}
    suites = dict.fromkeys((row.suite, row.metric) for row in comparison.rows)
    return {
        "title": runs[0].path.name if len(runs) == 1 else f"Comparison of {len(runs)} runs",
        "single": len(runs) == 1,
        "warnings": comparison.warnings,
        "comparison": {"header": tables.HEADER, "rows": tables.cells(comparison)},
        "intervals": [
            (suite, metric, charts.intervals([row for row in comparison.rows if row.suite == suite], colours))
            for suite, metric in (suites if len(runs) > 1 else ())
        ],
        "curves": _curves(methods),
        "methods": [_method(method, members) for method, members in methods.items()],
    }


def _curves(methods: dict[str, list[Run]]) -> list[tuple[str, str]]:
    logs = [[run.metrics for run in runs] for runs in methods.values()]
    validation = {key for runs in logs for log in runs for row in log for key in row if "-val/" in key}
    titles = {key: f"{key.split('/')[0]}: {LABELS.get(key.split('/')[1], key)}" for key in sorted(validation)}
    pictures = []
    for key, title in (titles | _CURVES).items():
        lines = {}
        for index, runs in enumerate(logs):
            points = [np.array([(row["steps"], row[key]) for row in log if key in row], float) for log in runs]
            if series := [(part[:, 0], part[:, 1]) for part in points if len(part)]:
                lines[index] = series
        if lines:
            pictures.append((title, charts.curves(lines, is_share=key.endswith(("solve_rate", "solved", "agreement")))))
    return pictures


def _method(name: str, runs: list[Run]) -> dict[str, Any]:
    """The details of a method are those of its first run, but causes of death are pooled."""
    run, causes = runs[0], Counter[str]()
    for evaluations in (each.evaluations for each in runs):
        causes.update(next((e["summary"]["causes"] for e in evaluations.values() if "causes" in e["summary"]), {}))
    evaluations, curriculum = run.evaluations, run.curriculum
    pictures = [level.get("glyphs", [[]]) for period in curriculum.get("gallery", ()) for level in period["levels"]]
    return {
        "name": name,
        "runs": [each.path.name for each in runs],
        "config": run.config,
        "config_text": dump_yaml(run.config),
        "last": next(reversed(run.metrics), None),
        "evaluations": evaluations,
        "gap": generalisation_gap(evaluations),
        "calendars": [calendar_table(e["summary"]) for e in evaluations.values() if "calendars" in e["summary"]],
        "causes": causes.most_common(_CAUSES_SHOWN),
        "deaths": causes.total(),
        "curriculum": curriculum,
        "attention": read_side_file("attention", run.attention_file).get("examples", ()),
        "audit": (describe_audit(audit), audit_tables(audit))
        if (audit := read_side_file("audit", run.audit_file))
        else None,
        "wide_levels": any(len(glyphs[0]) > 40 for glyphs in pictures),
    }
