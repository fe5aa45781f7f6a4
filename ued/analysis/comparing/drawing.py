"""Draws curves, final scores and worst cases on matplotlib's axes, so that they read in print and in grey."""

import re
import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import EngFormatter, MaxNLocator, NullLocator

from ued.analysis.comparing.curves import Curve
from ued.analysis.comparing.rows import Row
from ued.analysis.figures import colour
from ued.benchmarks.summary import SHARES

_MARKERS = "osD^vPX*<>h"
_MOST_MARKS = 8  # on a line


def style_of(index: int) -> dict[str, Any]:
    return {"color": colour(index), "marker": _MARKERS[index % len(_MARKERS)], "markersize": 3, "linewidth": 1.2}


def printable(text: str, width: int) -> str:
    """A file's name may not be UTF-8. A line may end after the dots and the equals sign of a key, as after a space."""
    marked = re.sub(r"(?<=[.=])(?=[a-z])", "\t", text.encode(errors="replace").decode())
    return textwrap.fill(marked, width, expand_tabs=False, replace_whitespace=False).replace("\t", "")


def _as_percent(share: float, _: float) -> str:
    return f"{round(100 * share, 6) + 0:g}%"


def _band(axes: Axes, index: int, x: Any, mean: Any, low: Any, high: Any) -> None:
    every = -(-len(x) // _MOST_MARKS)
    axes.plot(x, mean, markevery=(index % every, every), **style_of(index))
    if len(x) > 1:
        axes.fill_between(x, low, high, color=colour(index), alpha=0.15, linewidth=0)
    else:
        axes.vlines(x, low, high, color=colour(index), linewidth=1)


def draw_curves(axes: Axes, curves: Mapping[str, Curve], order: Sequence[str], is_share: bool) -> None:
    for method, curve in curves.items():
        _band(axes, order.index(method), curve.steps, curve.mean, curve.low, curve.high)
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 2.5, 5, 10]))
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.set_xlabel("training steps")
    axes.set_xlim(left=0)
    if is_share:
        axes.yaxis.set_major_formatter(_as_percent)


def draw_scores(axes: Axes, rows: Sequence[Row], order: Sequence[str], is_share: bool) -> None:
    """A line for each mean, in a band for its interval, and a dot for each run."""
    for place, row in enumerate(rows):
        shade = colour(order.index(row.method))
        if row.mean.interval:
            axes.barh(place, np.ptp(row.mean.interval), 0.6, row.mean.interval[0], color=shade, alpha=0.3)
        axes.plot([row.mean.value] * 2, [place - 0.3, place + 0.3], color=shade, linewidth=2, solid_capstyle="butt")
        axes.plot(row.per_run, [place] * len(row.per_run), "o", color=shade, markersize=2.5)
    axes.set_yticks(range(len(rows)), [printable(row.method, 22) for row in rows])
    axes.set_ylim(len(rows) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
    axes.grid(visible=False, axis="y")
    axes.use_sticky_edges = False
    axes.margins(x=0.06)
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    if is_share:
        axes.xaxis.set_major_formatter(_as_percent)


def draw_worst_cases(axes: Axes, rows: Mapping[str, Sequence[Row]], order: Sequence[str]) -> None:
    """`rows` holds each method's, one for each share."""
    percents = list(SHARES.values())
    for method, own in rows.items():
        low, high = np.array([row.mean.interval or (row.mean.value,) * 2 for row in own]).T
        _band(axes, order.index(method), percents, [row.mean.value for row in own], low, high)
    axes.set_xscale("log")
    axes.set_xticks(percents, [f"{percent}%" for percent in percents])
    axes.xaxis.set_minor_locator(NullLocator())
    axes.yaxis.set_major_formatter(_as_percent)
    axes.set(xlabel="worst share of random levels", ylabel="solved", ylim=(-0.03, 1.03))
