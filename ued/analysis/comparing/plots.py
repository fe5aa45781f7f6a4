"""Figures for a paper, drawn at the width at which they will be printed."""

import io
import math
import os
from collections.abc import Callable, Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ued.analysis.comparing import drawing
from ued.analysis.comparing.comparison import Comparison, compare, worst_case_rows
from ued.analysis.comparing.curves import History, curves_by_method
from ued.analysis.figures import LABELS, is_share, title_of
from ued.core import InputError
from ued.core.errors import unknown
from ued.io.atomic import write_atomically
from ued.io.paths import MAKER, check_replaceable, user_path

KINDS = ("curves", "scores", "worst")
COLUMN_WIDTH, _NARROWEST, _WIDEST = 3.25, 2, 20  # inches
_PANEL_WIDTH, _PANEL_HEIGHT = 2.2, 1.9
_LINE, _CHARACTER, _KEY = 0.16, 0.064, 0.36  # inches of the legend's text, and of the mark before a name
_MOST_PANELS = 24
# Without the date, the same runs give the same file.
_METADATA = {
    ".pdf": {"CreationDate": None, "Creator": MAKER},
    ".svg": {"Date": None, "Creator": MAKER},
    ".png": {"Software": MAKER},
}
_STYLE: dict[Any, Any] = {
    "font.size": 8,
    "axes.titlesize": 8,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "grid.color": "#e8e8e8",
    "legend.frameon": False,
    "legend.borderpad": 0,
    "legend.borderaxespad": 0.2,
    "legend.columnspacing": 1.2,
    "legend.handlelength": 1.6,
    "legend.handletextpad": 0.5,
    "savefig.dpi": 300,
    "pdf.fonttype": 42,  # conferences refuse Type 3
    "svg.fonttype": "none",
    "svg.hashsalt": "ued",
    "text.parse_math": False,  # users' names stay text
    "text.usetex": False,
}

Panel = Callable[[Axes], None]


class PaperFigure(Figure):
    """It keeps its fonts however it is saved, and shows itself in a notebook."""

    def savefig(self, *arguments: Any, **keys: Any) -> None:
        with matplotlib.rc_context(_STYLE):
            super().savefig(*arguments, **keys)

    def as_bytes(self, suffix: str) -> bytes:
        data = io.BytesIO()
        self.savefig(data, format=suffix[1:], metadata=_METADATA[suffix])
        return data.getvalue()

    def _repr_svg_(self) -> str:
        return self.as_bytes(".svg").decode()


def _curve_panels(comparison: Comparison, metrics: Sequence[str], suites: Sequence[str]) -> list[Panel]:
    histories = {method: list(map(History, runs)) for method, runs in comparison.methods.items()}
    everyone = [history for own in histories.values() for history in own]
    logged = {name for history in everyone for name in history.series}
    on_suites = list(dict.fromkeys(name for history in everyone for name in history.suites))
    for suite in set(suites) - {name.partition("/")[0] for name in on_suites}:
        raise InputError(
            f"these runs have no curve on {suite}. Add one with: ued eval RUN --suite {suite} --snapshots --save"
        )
    chosen = [name for name in on_suites if name.partition("/")[0] in suites]
    for metric in metrics:
        if not (found := [metric] if metric in logged else [name for name in on_suites if name.endswith(f"/{metric}")]):
            raise unknown("logged measure", metric, logged)
        chosen += found
    if not (chosen := chosen or on_suites or [name for name in ("return", "agreement") if name in logged]):
        raise InputError("these runs have logged no episode yet")

    def panel_of(name: str) -> Panel:
        def draw(axes: Axes) -> None:
            drawing.draw_curves(axes, curves_by_method(histories, name), list(histories), is_share(name))
            axes.set_ylabel(drawing.printable(title_of(name), 28))

        return draw

    return list(map(panel_of, dict.fromkeys(chosen)))


def _score_panels(comparison: Comparison, suites: Sequence[str]) -> list[Panel]:
    if not (evaluated := list(dict.fromkeys(row.suite for row in comparison.rows))):
        raise InputError("none of these runs has been evaluated. Use: ued eval DIR --save")
    for suite in set(suites) - set(evaluated):
        raise unknown("evaluated suite", suite, evaluated)

    def panel_of(suite: str) -> Panel:
        rows = [row for row in comparison.rows if row.suite == suite]

        def draw(axes: Axes) -> None:
            drawing.draw_scores(axes, rows, list(comparison.methods), is_share(rows[0].metric))
            axes.set_xlabel(drawing.printable(f"{rows[0].title}: {LABELS.get(rows[0].metric, rows[0].metric)}", 32))

        return draw

    return list(map(panel_of, suites or evaluated))


def _worst_panels(comparison: Comparison, suites: Sequence[str]) -> list[Panel]:
    found = worst_case_rows(comparison)
    if lacking := [suite for suite in suites or list(found) or ["worst-case"] if suite not in found]:
        raise InputError(f"these runs have no worst cases on {lacking[0]}. Use: ued eval RUN --suite worst-case --save")

    def panel_of(suite: str) -> Panel:
        def draw(axes: Axes) -> None:
            drawing.draw_worst_cases(axes, found[suite], list(comparison.methods))
            axes.set_title(next(iter(found[suite].values()))[0].title)

        return draw

    return list(map(panel_of, suites or found))


def _legend_shape(names: Sequence[str], width: float) -> tuple[int, int]:
    """The most columns that fit, and the lines of text in the longest."""
    for count in range(len(names), 0, -1):
        columns = ["\n".join(part).split("\n") for part in np.array_split(names, count)]
        if sum(_KEY + _CHARACTER * max(map(len, lines)) for lines in columns) <= width:
            break
    return count, max(map(len, columns))


def _add_legend(figure: Figure, names: Sequence[str], columns: int) -> None:
    keys = [Line2D([], [], **drawing.style_of(index)) for index in range(len(names))]
    legend = figure.legend(keys, ["-"] * len(keys), loc="outside upper center", ncols=columns)
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set_text(name)  # given at once, a name that begins with _ would be dropped


def figure_of(
    comparison: Comparison, kind: str, metrics: Sequence[str], suites: Sequence[str], width: float
) -> PaperFigure:
    methods = list(comparison.methods)
    if kind == "scores":
        panels, names = _score_panels(comparison, suites), []
        lines = max(drawing.printable(method, 22).count("\n") + 1 for method in methods)
        panel_height, columns = 0.55 + len(methods) * (0.08 + 0.13 * lines), int(width / COLUMN_WIDTH)
    else:
        panels = _curve_panels(comparison, metrics, suites) if kind == "curves" else _worst_panels(comparison, suites)
        names = [drawing.printable(method, int((width - 0.6) / _CHARACTER)) for method in methods]
        panel_height, columns = _PANEL_HEIGHT, int(width / _PANEL_WIDTH)
    if len(panels) > _MOST_PANELS:
        raise InputError(f"this figure would have {len(panels)} panels, and the limit is {_MOST_PANELS}")
    columns = max(1, min(columns, len(panels)))
    rows = math.ceil(len(panels) / columns)
    legend_columns, legend_lines = _legend_shape(names, width) if names else (0, 0)
    with matplotlib.rc_context(_STYLE):
        figure = PaperFigure((width, rows * panel_height + _LINE * legend_lines), layout="constrained")
        for place, draw in enumerate(panels, start=1):
            draw(figure.add_subplot(rows, columns, place))
        if names:
            _add_legend(figure, names, legend_columns)
    return figure


def _as_list(names: str | Sequence[str] | None) -> list[str]:
    return [names] if isinstance(names, str) else list(names or ())


def plot(
    *folders: str | os.PathLike[str],
    out: str | os.PathLike[str] | None = None,
    kind: str = "curves",
    metric: str | Sequence[str] | None = None,
    suite: str | Sequence[str] | None = None,
    width: float = COLUMN_WIDTH,
) -> Figure:
    """A matplotlib figure of "curves", final "scores" or the "worst" cases, written to `out` if that is given.

    Each `metric` and each `suite` is a panel. Bands are 95% intervals. `width` is in inches.
    """
    path, metrics = None if out is None else user_path(out), _as_list(metric)
    if path and (path.suffix.lower() not in _METADATA or path.is_dir()):
        raise InputError(f"a figure is a file whose name ends in {', '.join(_METADATA)}, and {path} is not")
    if path:
        check_replaceable(path)
    if kind not in KINDS:
        raise unknown("kind of figure", kind, KINDS)
    if not _NARROWEST <= width <= _WIDEST:
        raise InputError(f"the width is in inches, from {_NARROWEST} to {_WIDEST}, and is {width}")
    if len(metrics) > {"scores": 1, "worst": 0}.get(kind, len(metrics)):
        raise InputError("a figure of scores takes one metric, and one of the worst cases takes none")
    comparison = compare(*folders, metric=metrics[0] if metrics and kind == "scores" else None)
    figure = figure_of(comparison, kind, metrics, _as_list(suite), width)
    if path:
        write_atomically(path, figure.as_bytes(path.suffix.lower()))
    return figure
