"""The geometry of the report's charts, which its template draws as SVG. matplotlib would take seconds for as many."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from matplotlib.ticker import EngFormatter, MaxNLocator

from ued.analysis.comparing.curves import Curve

WIDTH, HEIGHT = 360, 200
LEFT, RIGHT, TOP, BOTTOM = 48, 344, 8, 164
_FEW_POINTS = 12  # up to which each has a dot and an error bar
_MOST_BARS = 30

Tick = tuple[float, str]  # where it is, and its text


class Line(NamedTuple):
    name: str
    colour: str
    points: list[tuple[float, float, float, float]]  # x, and the heights of the mean and of its band
    is_sparse: bool


class Reference(NamedTuple):
    """A measure of random levels."""

    mean: float
    spread: float  # half of its 95% interval


class Bar(NamedTuple):
    x: float
    y: float
    width: float
    title: str


@dataclass(frozen=True)
class Chart:
    title: str
    x_title: str
    x_ticks: Sequence[Tick]
    y_ticks: Sequence[Tick]
    lines: Sequence[Line] = ()
    bars: Sequence[Bar] = ()
    reference: list[float] | None = None  # the heights of a dashed line for random levels, and of its band


class _Scale:
    """From values to pixels, with round ticks at both ends."""

    def __init__(self, low: float, high: float, start: int, end: int, whole: bool = False) -> None:
        if high - low <= 1e-9 * max(abs(low), abs(high), 1e-9):
            low, high = min(low, 0), max(high, 0) + (low == 0)
        self.values = np.asarray(MaxNLocator(5, steps=[1, 2, 5, 10], integer=whole).tick_values(low, high))
        self._pixels = start, end

    def __call__(self, value: float) -> float:
        return round(float(np.interp(value, self.values[[0, -1]], self._pixels)), 1)

    def ticks(self, is_share: bool = False) -> list[Tick]:
        def text(value: float) -> str:
            if is_share:
                return f"{100 * value:g}%"
            return EngFormatter(sep="")(value) if abs(self.values).max() >= 10_000 else f"{round(value, 12) + 0:g}"

        return [(self(value), text(value)) for value in self.values.tolist()]


def line_chart(
    title: str,
    curves: Mapping[str, Curve],
    colours: Mapping[str, str],
    is_share: bool,
    reference: Reference | None = None,
) -> Chart:
    means = np.concatenate([*(curve.mean for curve in curves.values()), [] if reference is None else [reference.mean]])
    # The band of two seeds may dwarf the curves, so it widens the chart by at most their own range.
    reach = np.ptp(means) or np.inf
    low = max(min(means.min(), *(curve.low.min() for curve in curves.values())), means.min() - reach)
    high = min(max(means.max(), *(curve.high.max() for curve in curves.values())), means.max() + reach)
    if means.min() >= 0 and low < high / 2:
        low = 0
    across = _Scale(0, max(curve.steps[-1] for curve in curves.values()), LEFT, RIGHT, whole=True)
    up = _Scale(low, high, BOTTOM, TOP)

    def line(name: str, curve: Curve) -> Line:
        columns = zip(curve.steps, curve.mean, curve.low, curve.high, strict=True)
        points = [(across(steps), up(mean), up(low), up(high)) for steps, mean, low, high in columns]
        return Line(name, colours[name], points, len(points) <= _FEW_POINTS)

    lines = [line(name, curve) for name, curve in curves.items()]
    height = reference and [up(reference.mean + side * reference.spread) for side in (0, -1, 1)]
    return Chart(title, "training steps", across.ticks(), up.ticks(is_share), lines, reference=height)


def histogram(title: str, x_title: str, values: Sequence[int]) -> Chart:
    """Of whole numbers, as shares of all games."""
    size = -(-max(*values, 1) // _MOST_BARS)
    counts = np.bincount([max(value - 1, 0) // size for value in values])
    width = (RIGHT - LEFT) / len(counts)
    up = _Scale(0, counts.max() / len(values), BOTTOM, TOP)
    names = [str(end) if size == 1 else f"{end - size + 1} to {end}" for end in size * (1 + np.arange(len(counts)))]
    bars = [
        Bar(round(LEFT + at * width + 0.5, 1), up(count / len(values)), round(width - 1, 1), f"{name}: {count} games")
        for at, (name, count) in enumerate(zip(names, counts.tolist(), strict=True))
    ]
    marked = _Scale(0, size * len(counts), LEFT, RIGHT, whole=True).values.astype(int).tolist()
    ends = range(1, len(counts) + 1) if size == 1 and len(counts) <= 16 else marked
    ticks = [(round(LEFT + (end - 0.5) / size * width, 1), str(end)) for end in ends if 0 < end <= size * len(counts)]
    return Chart(title, x_title, ticks, up.ticks(is_share=True), bars=bars)
