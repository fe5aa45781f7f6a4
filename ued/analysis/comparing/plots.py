"""Chooses the panels of each kind of figure, from a comparison."""

import os
from collections.abc import Mapping, Sequence
from math import isfinite

from matplotlib.figure import Figure

from ued.analysis.comparing import panels
from ued.analysis.comparing.comparison import Comparison, compare, worst_case_rows
from ued.analysis.comparing.curves import curves_by_method
from ued.analysis.comparing.paper import COLUMN_WIDTH, METADATA, Panel, PaperFigure, arrange
from ued.analysis.comparing.rows import Row
from ued.analysis.figures import is_share, title_of
from ued.benchmarks.skills import skill_in
from ued.benchmarks.suites import VALIDATION, built_in_name
from ued.core import InputError
from ued.core.errors import unknown
from ued.io.atomic import write_atomically
from ued.io.paths import check_replaceable, user_path

_MOST_METRICS = {"curves": None, "skills": 0, "scores": 1, "profiles": 1, "worst": 0}  # of each kind of figure
_NARROWEST, _WIDEST = 2, 20  # inches


def _on_suites(names: Sequence[str], suites: Sequence[str], what: str) -> list[str]:
    for suite in set(suites) - {name.partition("/")[0] for name in names}:
        raise InputError(
            f"these runs have no {what} on {suite}. Add one with: ued eval RUN --suite {suite} --snapshots --save"
        )
    return [name for name in names if name.partition("/")[0] in suites]


def _curve_panels(
    comparison: Comparison, metrics: Sequence[str], suites: Sequence[str], styles: panels.Styles
) -> list[Panel]:
    histories = comparison.histories()
    everyone = [history for own in histories.values() for history in own]
    logged = {name for history in everyone for name in history.series}
    on_suites = list(dict.fromkeys(name for history in everyone for name in history.suites))
    chosen = _on_suites(on_suites, suites, "curve")
    for metric in metrics:
        if not (found := [metric] if metric in logged else [name for name in on_suites if name.endswith(f"/{metric}")]):
            raise unknown("logged measure", metric, logged)
        chosen += found
    if not (chosen := chosen or on_suites or [name for name in ("return", "agreement") if name in logged]):
        raise InputError("these runs have logged no episode yet")
    return [
        panels.curve_panel(title_of(name), curves_by_method(histories, name), styles, is_share(name))
        for name in dict.fromkeys(chosen)
    ]


def _skill_panels(comparison: Comparison, suites: Sequence[str], styles: panels.Styles) -> list[Panel]:
    histories = comparison.histories()
    skills = list(dict.fromkeys(name for own in histories.values() for history in own for name in history.skills))
    if not suites:
        suites = [skills[0].partition("/")[0] if skills else "minihack-skills-val"]

    def games_of(name: str) -> str:
        suite = built_in_name(name.partition("/")[0].partition("@")[0])
        return "own levels" if suite is None else "validation" if suite.endswith(VALIDATION) else "test"

    return [
        panels.skill_panel(skill_in(name), games_of(name), curves_by_method(histories, name), styles)
        for name in _on_suites(skills, suites, "curve of each skill")
    ]


def _rows_by_suite(comparison: Comparison, suites: Sequence[str]) -> list[list[Row]]:
    if not (evaluated := comparison.rows_by_suite()):
        raise InputError("none of these runs has been evaluated. Use: ued eval DIR --save")
    for suite in set(suites) - set(evaluated):
        raise unknown("evaluated suite", suite, evaluated)
    return [evaluated[suite] for suite in suites or evaluated]


def _worst_panels(comparison: Comparison, suites: Sequence[str], styles: panels.Styles) -> list[Panel]:
    found = worst_case_rows(comparison)
    if lacking := [suite for suite in suites or list(found) or ["worst-case"] if suite not in found]:
        raise InputError(f"these runs have no worst cases on {lacking[0]}. Use: ued eval RUN --suite worst-case --save")
    return [panels.worst_case_panel(found[suite], styles) for suite in suites or found]


def figure_of(
    comparison: Comparison,
    kind: str,
    metrics: Sequence[str],
    suites: Sequence[str],
    width: float,
    references: Mapping[str, float] | None = None,
    math: bool = False,
) -> PaperFigure:
    styles = panels.styles_of(list(comparison.methods))
    if kind == "curves":
        chosen = _curve_panels(comparison, metrics, suites, styles)
    elif kind == "skills":
        chosen = _skill_panels(comparison, suites, styles)
    elif kind == "scores":
        chosen = [panels.score_panel(rows, styles, math) for rows in _rows_by_suite(comparison, suites)]
    elif kind == "profiles":
        chosen = [panels.profile_panel(rows, styles) for rows in _rows_by_suite(comparison, suites)]
    else:
        chosen = _worst_panels(comparison, suites, styles)
    return arrange(chosen, {} if kind == "scores" else styles, width, references or {}, math)


def _as_list(names: str | Sequence[str] | None) -> list[str]:
    return [names] if isinstance(names, str) else list(names or ())


def _reference_value(name: str, given: float | str) -> float:
    text = str(given).strip()
    try:
        value = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        value = float("nan")
    if not (isfinite(value) and name.strip()):
        raise InputError(f"a reference is a name and a number, as in random=1.11 or scripted=28%, not '{name}={given}'")
    return value


def plot(
    *folders: str | os.PathLike[str],
    out: str | os.PathLike[str] | None = None,
    kind: str = "curves",
    metric: str | Sequence[str] | None = None,
    suite: str | Sequence[str] | None = None,
    width: float = COLUMN_WIDTH,
    references: Mapping[str, float | str] | None = None,
    math: bool = False,
) -> Figure:
    """A matplotlib figure, which is written to `out` if that is given. Bands are 95% intervals.

    It shows "curves", those of the "skills", final "scores", their "profiles" or the "worst" cases. Each `metric` and
    each `suite` is a panel, and `width` is in inches. `references` are named lines, as in {"scripted": 6.69}.
    With `math`, their names and the methods' labels may hold formulas, as in $x^2$.
    """
    path = None if out is None else user_path(out)
    metrics = _as_list(metric)
    if path and (path.suffix.lower() not in METADATA or path.is_dir()):
        raise InputError(f"a figure is a file whose name ends in {', '.join(METADATA)}, and {path} is not")
    if path:
        check_replaceable(path)
    if kind not in _MOST_METRICS:
        raise unknown("kind of figure", kind, _MOST_METRICS)
    if not _NARROWEST <= width <= _WIDEST:
        raise InputError(f"the width is in inches, from {_NARROWEST} to {_WIDEST}, and is {width}")
    if (most := _MOST_METRICS[kind]) is not None and len(metrics) > most:
        raise InputError(f"a figure of the kind '{kind}' takes {'one' if most else 'no'} metric")
    lines = {name: _reference_value(name, given) for name, given in (references or {}).items()}
    comparison = compare(*folders, metric=metrics[0] if metrics and kind != "curves" else None)
    figure = figure_of(comparison, kind, metrics, _as_list(suite), width, lines, math)
    if path:
        write_atomically(path, figure.as_bytes(path.suffix.lower()))
    return figure
