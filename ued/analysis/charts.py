"""The report's pictures, as data URIs so that the file needs nothing else."""

import base64
import io
import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Circle
from matplotlib.ticker import EngFormatter

from ued.analysis.comparison import Row

# Okabe and Ito's colours, which readers with colour blindness can tell apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#999999")
_POINTS = 40

Series = tuple[np.ndarray, np.ndarray]  # steps, values


def colour(index: int) -> str:
    return COLOURS[index % len(COLOURS)]


def _uri(kind: str, data: bytes) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"


def _axes(width: float, height: float, layout: Any = "constrained") -> Any:
    axes = Figure(figsize=(width, height), layout=layout).subplots()
    axes.spines[["top", "right"]].set_visible(False)
    axes.tick_params(labelsize=9)
    axes.grid(color="#e8e8e8")
    axes.set_axisbelow(True)
    return axes


def _svg(axes: Any) -> str:
    data = io.BytesIO()
    axes.figure.savefig(data, format="svg", metadata={"Date": None})
    return _uri("svg+xml", data.getvalue())


def tiles(glyphs: Sequence[Sequence[int]]) -> str:
    from ued.nethack.observe.pictures import as_image

    data = io.BytesIO()
    as_image(np.array(glyphs)).quantize(64).save(data, "PNG")
    return _uri("png", data.getvalue())


def attention(example: Mapping[str, Any], shown: Mapping[str, Any]) -> str:
    """One head's map over the board: rings for the attention that cells receive, and arrows for the strongest links."""
    from ued.levels.pictures import from_png

    board = from_png(example["png"])
    cell = board.shape[1] / example["columns"]
    received = np.array(shown["received"])
    figure = Figure(figsize=(3.2, 3.2))
    axes = figure.add_axes((0, 0, 1, 1))
    axes.imshow(board, extent=(-0.5, example["columns"] - 0.5, board.shape[0] / cell - 0.5, -0.5))
    for x, y, share in received[received[:, 2] > 0.01]:
        for shade, width in (("black", 3), ("white", 1.4)):
            axes.add_patch(Circle((x, y), 0.6 * np.sqrt(share / received[:, 2].max()), fill=False, ec=shade, lw=width))
    for x, y, to_x, to_y, weight in shown["links"]:
        style = {"arrowstyle": "-|>", "color": "#d55e00", "lw": 0.6 + 2.5 * weight, "shrinkA": 0, "shrinkB": 0}
        axes.annotate("", (to_x, to_y), (x, y), arrowprops=style)
    if example["columns"] > 40:  # a dungeon's map is mostly dark
        (left, top), (right, bottom) = received[:, :2].min(0) - 3, received[:, :2].max(0) + 3
        axes.set(xlim=(left, right), ylim=(bottom, top))
    axes.set_axis_off()
    data = io.BytesIO()
    figure.savefig(data, format="png", dpi=90, facecolor="black")
    return _uri("png", data.getvalue())


def _smooth(series: Series) -> Series:
    parts = np.array_split(np.arange(len(series[0])), min(_POINTS, len(series[0])))
    steps, values = (np.array([column[part].mean() for part in parts]) for column in series)
    return steps, values


def curves(lines: Mapping[int, Sequence[Series]], is_share: bool) -> str:
    """For each colour, the mean of its runs, in a band from the lowest run to the highest."""
    axes = _axes(3.7, 2.3, layout=None)  # fitting the margins would take longer than the drawing
    axes.set_position((0.17, 0.19, 0.79, 0.74))
    for index, runs in lines.items():
        smooth = [_smooth(series) for series in runs]
        steps = min((steps for steps, _ in smooth), key=max)
        values = np.array([np.interp(steps, *series) for series in smooth])
        axes.plot(steps, values.mean(0), color=colour(index), marker="o" if len(steps) < 12 else None, markersize=4)
        axes.fill_between(steps, values.min(0), values.max(0), color=colour(index), alpha=0.15, linewidth=0)
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.set_xlabel("steps played", fontsize=9)
    axes.set_xlim(left=0)
    if is_share:
        axes.set_ylim(-0.02, 1.02)
    return _svg(axes)


def intervals(rows: Sequence[Row], colours: Mapping[str, int]) -> str:
    names = [textwrap.fill(row.method.encode(errors="replace").decode(), 30) for row in rows]
    axes = _axes(5.4, 0.6 + len(rows) * max(0.45, *(0.19 * (name.count("\n") + 1) for name in names)))
    for place, row in enumerate(rows):
        shade = colour(colours[row.method])
        if row.mean.interval:
            axes.barh(place, np.ptp(row.mean.interval), left=row.mean.interval[0], height=0.55, color=shade, alpha=0.3)
        axes.plot([row.mean.value] * 2, [place - 0.28, place + 0.28], color=shade, linewidth=2.5)
        axes.plot(row.per_run, [place] * len(row.per_run), "o", color=shade, markersize=4)
    axes.set_yticks(range(len(rows)), names, parse_math=False)
    axes.set_ylim(len(rows) - 0.5, -0.5)
    axes.use_sticky_edges = False
    axes.margins(x=0.08)
    return _svg(axes)
