"""The panels of a paper's figure. They read in print and in grey."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import EngFormatter, MaxNLocator, NullLocator

from ued.analysis.comparing.curves import Curve
from ued.analysis.comparing.lettering import height_of, width_of, wrapped
from ued.analysis.comparing.paper import LineStyle, Panel
from ued.analysis.comparing.rows import Row
from ued.analysis.figures import colour
from ued.benchmarks.statistics import mean_interval
from ued.benchmarks.summary import SHARES

Styles = Mapping[str, LineStyle]  # of each method
_MARKERS = "osD^vPX*<>h"
_MOST_MARKS = 8  # on a line
_SHARE_LIMITS = (-0.03, 1.03)
_TICKS = 0.6  # inches of a panel's width that its upright axis takes
_UPRIGHT_LABEL = 1.6  # inches
_NAMES = 0.42  # of the width of a panel of scores
_BAND = 0.075  # inches to each side of a method's line of scores


def styles_of(methods: Sequence[str]) -> Styles:
    return {
        method: {"color": colour(index), "marker": _MARKERS[index % len(_MARKERS)], "markersize": 3, "linewidth": 1.2}
        for index, method in enumerate(methods)
    }


def _as_percent(share: float, _: float) -> str:
    return f"{round(100 * share, 6) + 0:g}%"


def _band(axes: Axes, styles: Styles, method: str, x: Any, mean: Any, ends: Any, in_steps: bool = False) -> None:
    style = styles[method]
    low, high = ends
    every = -(-len(x) // _MOST_MARKS)
    marks = list(styles).index(method) % every, every
    axes.plot(x, mean, markevery=marks, drawstyle="steps-post" if in_steps else "default", **style)
    if len(x) > 1:
        opacity = 0.15 if len(styles) <= 4 else 0.08
        axes.fill_between(
            x, low, high, step="post" if in_steps else None, color=style["color"], alpha=opacity, linewidth=0
        )
    else:
        axes.vlines(x, low, high, color=style["color"], linewidth=1)


def _draw_curves(axes: Axes, curves: Mapping[str, Curve], styles: Styles, is_share: bool, ticks: int) -> None:
    for method, curve in curves.items():
        _band(axes, styles, method, curve.steps, curve.mean, (curve.low, curve.high))
    axes.xaxis.set_major_locator(MaxNLocator(ticks, steps=[1, 2, 2.5, 5, 10]))
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.set_xlabel("training steps")
    axes.set_xlim(left=0)
    if is_share:
        axes.yaxis.set_major_formatter(_as_percent)


def curve_panel(title: str, curves: Mapping[str, Curve], styles: Styles, is_share: bool) -> Panel:
    def draw(axes: Axes, width: float) -> None:
        _draw_curves(axes, curves, styles, is_share, ticks=5)
        axes.set_ylabel(wrapped(title, _UPRIGHT_LABEL))

    return Panel(draw, is_share)


def skill_panel(skill: str, games: str, curves: Mapping[str, Curve], styles: Styles) -> Panel:
    def draw(axes: Axes, width: float) -> None:
        _draw_curves(axes, curves, styles, is_share=True, ticks=3)
        axes.set(title=wrapped(skill, width - _TICKS), ylabel=f"solved, {games}", ylim=_SHARE_LIMITS)

    return Panel(draw, True, least_width=1.6, height_at=lambda width: 1.45 + height_of(wrapped(skill, width - _TICKS)))


def _draw_scores(axes: Axes, row: Row, place: float, shade: str) -> None:
    """A line for the mean, in a band for its interval. Each run's dot has its own height, so that ties all show."""
    if row.mean.interval:
        axes.barh(place, np.ptp(row.mean.interval), 2 * _BAND, row.mean.interval[0], color=shade, alpha=0.3)
    axes.plot([row.mean.value] * 2, [place - _BAND, place + _BAND], color=shade, linewidth=1.5, solid_capstyle="butt")
    runs = len(row.per_run)
    heights = place + _BAND * ((2 * np.arange(runs) + 1) / runs - 1)
    size = float(np.clip(72 * 2 * _BAND / runs, 1.5, 3))
    axes.plot(row.per_run, heights, "o", color="black", markersize=size, markeredgecolor="white", markeredgewidth=0.25)


def score_panel(rows: Sequence[Row], styles: Styles, math: bool) -> Panel:
    def names_at(width: float) -> list[str]:
        return [wrapped(row.method, _NAMES * width, math) for row in rows]

    def heights_at(width: float) -> np.ndarray:
        return np.array([0.08 + height_of(name) for name in names_at(width)])

    def label_at(width: float) -> str:
        return wrapped(rows[0].measure, width - max(width_of(name, math) for name in names_at(width)) - 0.25)

    def draw(axes: Axes, width: float) -> None:
        heights = heights_at(width)
        places = heights.cumsum() - heights / 2
        for row, place in zip(rows, places, strict=True):
            _draw_scores(axes, row, place, styles[row.method]["color"])
        axes.set_yticks(places, names_at(width), parse_math=math)
        axes.set(ylim=(heights.sum(), 0), xlabel=label_at(width))
        axes.tick_params(axis="y", length=0)
        axes.grid(visible=False, axis="y")
        axes.use_sticky_edges = False
        axes.margins(x=0.06)
        axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        if rows[0].mean.is_share:
            axes.xaxis.set_major_formatter(_as_percent)

    def height_at(width: float) -> float:
        return float(0.35 + heights_at(width).sum() + height_of(label_at(width)))

    return Panel(draw, rows[0].mean.is_share, scores_run_across=True, least_width=3.25, height_at=height_at)


def profile_panel(rows: Sequence[Row], styles: Styles) -> Panel:
    """The share of all runs, on all tasks, that score above each value (Agarwal et al., 2021)."""
    is_share = rows[0].mean.is_share
    scores = np.concatenate([row.scores.ravel() for row in rows])
    margin = 0.05 * (np.ptp(scores) or 1)
    thresholds = np.unique([*scores, *((0, 1) if is_share else (scores.min() - margin, scores.max() + margin))])

    def draw(axes: Axes, width: float) -> None:
        for row in rows:
            above = (row.scores > thresholds[:, None, None]).astype(float)
            shares = above.mean((1, 2))
            ends = np.transpose([mean_interval(each, each.size) for each in above]) if row.mean.interval else None
            _band(axes, styles, row.method, thresholds, shares, (shares, shares) if ends is None else ends, True)
        counted = "runs and tasks" if rows[0].tasks else "runs"
        axes.set(xlabel=wrapped(rows[0].measure, width - _TICKS), ylabel=f"{counted} above it", ylim=_SHARE_LIMITS)
        axes.yaxis.set_major_formatter(_as_percent)
        if is_share:
            axes.xaxis.set_major_formatter(_as_percent)

    return Panel(draw, is_share, scores_run_across=True)


def worst_case_panel(rows: Mapping[str, Sequence[Row]], styles: Styles) -> Panel:
    """`rows` holds each method's, one for each share."""
    percents = list(SHARES.values())

    def draw(axes: Axes, width: float) -> None:
        for method, own in rows.items():
            ends = np.transpose([row.mean.interval or (row.mean.value,) * 2 for row in own])
            _band(axes, styles, method, percents, [row.mean.value for row in own], ends)
        axes.set_xscale("log")
        axes.set_xticks(percents, [f"{percent}%" for percent in percents])
        axes.xaxis.set_minor_locator(NullLocator())
        axes.yaxis.set_major_formatter(_as_percent)
        axes.set(xlabel="worst share of random levels", ylabel="solved", ylim=_SHARE_LIMITS)
        axes.set_title(wrapped(next(iter(rows.values()))[0].title, width - _TICKS))

    return Panel(draw, is_share=True)
