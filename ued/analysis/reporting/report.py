"""One HTML file that works offline, for one run or a comparison. It holds no script."""

import functools
import os
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import jinja2

from ued.analysis.comparing.comparison import Comparison, compare, worst_case_rows
from ued.analysis.comparing.curves import History
from ued.analysis.comparing.rows import HEADER
from ued.analysis.evaluating.audit_tables import audit_tables, describe_audit
from ued.analysis.evaluating.evaluation import evaluate, read_evaluation
from ued.analysis.figures import LABELS, calendar_table, colour, describe_games, figure, generalisation_gap
from ued.analysis.reporting import charts, pictures
from ued.analysis.reporting.discoveries import discovery_table
from ued.analysis.reporting.endings import endings_of
from ued.analysis.reporting.report_curves import charts_by_method, charts_by_tag, random_measures_of, tag_colours
from ued.config.reading import dump_yaml
from ued.core import InputError
from ued.io.atomic import write_atomically
from ued.io.formats import read_side_file
from ued.io.paths import check_replaceable, user_path
from ued.io.progress import hints_needed
from ued.runs.folder import Run
from ued.students.headers import is_pretrained

SIGNATURE = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"  # every report has had this policy


def write_report(*folders: str | os.PathLike[str], out: str | os.PathLike[str] = "report.html") -> Path:
    path = user_path(out)
    if path.suffix.lower() not in (".html", ".htm") or path.is_dir():
        raise InputError(f"the report is one file whose name ends in .html, and {path} is not")
    check_replaceable(path, [SIGNATURE])
    if evaluation := _lone_evaluation(folders):
        template, contents = "evaluation", _contents_of_evaluation(os.fspath(folders[0]), evaluation)
    else:
        template, contents = "report", _contents(compare(*folders))
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        write_atomically(path, _templates().get_template(f"{template}.html.jinja").render(contents))
    return path


@functools.cache
def _templates() -> jinja2.Environment:
    loader = jinja2.FileSystemLoader(Path(__file__).parent / "templates")
    environment = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.globals |= {"figure": figure, "colour": colour, "labels": LABELS, "describe_games": describe_games}
    environment.globals |= {"level_picture": pictures.level_picture, "attention": pictures.attention, "frame": charts}
    environment.globals["hints_needed"] = hints_needed
    return environment


def _lone_evaluation(sources: Sequence[str | os.PathLike[str]]) -> dict[str, Any] | None:
    """That of a stored file, or of a shipped student, who plays its validation games now."""
    if len(sources) == 1 and is_pretrained(sources[0]):
        return evaluate(sources[0], progress=True)
    if len(sources) == 1 and os.fspath(sources[0]).lower().endswith(".json"):
        return read_evaluation(user_path(sources[0]))
    return None


def _contents_of_evaluation(source: str, evaluation: Mapping[str, Any]) -> dict[str, Any]:
    suite, summary = evaluation["suite"], evaluation["summary"]
    endings = endings_of(source, suite, evaluation, is_text="action_set" not in evaluation or "causes" in summary)
    method = {
        "evaluations": {suite: evaluation},
        "endings": [endings] * bool(endings),
        "calendars": [calendar_table(summary)] if "calendars" in summary else [],
    }
    return {"title": Path(source).name, "method": method}


def _contents(comparison: Comparison) -> dict[str, Any]:
    runs = [run for members in comparison.methods.values() for run in members]
    histories = comparison.histories()
    methods = [_method(name, members, histories[name]) for name, members in comparison.methods.items()]
    contents = {
        "title": runs[0].path.name if len(runs) == 1 else f"Comparison of {len(runs)} runs",
        "single": len(runs) == 1,
        "warnings": comparison.warnings,
        "methods": methods,
        "worst_cases": {
            suite: pictures.paper_figure(comparison, "worst", suite) for suite in worst_case_rows(comparison)
        },
    }
    if len(runs) == 1:
        return contents
    share_a_space = all(method["config"]["levels"] == methods[0]["config"]["levels"] for method in methods)
    suites = comparison.rows_by_suite()
    return contents | {
        "comparison": {"header": HEADER, "rows": [row.cells() for row in comparison.rows]},
        "scores": {suite: pictures.paper_figure(comparison, "scores", suite) for suite in suites},
        "charts": charts_by_method(histories, methods[0]["random_measures"] if share_a_space else {}),
        "method_colours": {method: colour(index) for index, method in enumerate(histories)},
    }


def _in_order(evaluations: Mapping[str, dict[str, Any]], config: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    """NetHack first, and then as the run lists its suites."""
    listed = ["nethack", "nethack-val", *config.get("eval", {}).get("suites", ())]
    return {name: evaluations[name] for name in dict.fromkeys([*listed, *evaluations]) if name in evaluations}


def _as_typed(run: Run) -> str:
    """Its path from the working folder, if it lies there."""
    return str(run.path.relative_to(Path.cwd()) if run.path.is_relative_to(Path.cwd()) else run.path)


def _method(name: str, runs: list[Run], histories: list[History]) -> dict[str, Any]:
    """Its curves are those of all its runs, and the rest is of the first."""
    run = runs[0]
    evaluations, curriculum = _in_order(run.evaluations, run.config), run.curriculum
    shown = [level for period in curriculum.get("gallery", ()) for level in period["levels"]]
    is_text = not any("png" in level for level in shown)
    endings = [endings_of(_as_typed(run), suite, evaluation, is_text) for suite, evaluation in evaluations.items()]
    random_measures = random_measures_of(curriculum)
    audits = [audit for file in run.audit_files if (audit := read_side_file("audit", file))]
    return {
        "name": name,
        "runs": [each.path.name for each in runs],
        "config": run.config,
        "config_text": dump_yaml(run.config),
        "last": next(reversed(run.metrics), None),
        "evaluations": evaluations,
        "endings": [each for each in endings if each],
        "gap": generalisation_gap(evaluations),
        "calendars": [calendar_table(e["summary"]) for e in evaluations.values() if "calendars" in e["summary"]],
        "charts": charts_by_tag(histories, random_measures),
        "tag_colours": tag_colours(histories),
        "random_measures": random_measures,
        "curriculum": curriculum,
        "discoveries": discovery_table(run.discoveries),
        "attention": read_side_file("attention", run.attention_file).get("examples", ()),
        "replays": read_side_file("replays", run.replays_file).get("games", ()),
        "audits": [(describe_audit(audit), audit_tables(audit)) for audit in audits],
        "wide_levels": any(len(level["glyphs"][0]) > 40 for level in shown if "glyphs" in level),
    }
