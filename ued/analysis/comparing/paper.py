"""A figure for a paper: panels under one legend, drawn at the width at which they will be printed."""

import io
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from math import ceil
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ued.analysis.comparing.lettering import FONT_SIZE, height_of, width_of, wrapped
from ued.core import InputError
from ued.io.paths import MAKER

COLUMN_WIDTH = 3.25  # inches, as are all sizes here
_KEY = 0.38  # the mark before a name in the legend, and the gaps around it
_MARGIN = 0.1
_MOST_PANELS = 24
# Without the date, the same runs give the same file.
METADATA = {
    ".pdf": {"CreationDate": None, "Creator": MAKER},
    ".svg": {"Date": None, "Creator": MAKER},
    ".png": {"Software": MAKER},
}
_STYLE: dict[Any, Any] = {
    "font.size": FONT_SIZE,
    "axes.titlesize": FONT_SIZE,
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
    "legend.labelspacing": 0.25,
    "legend.handlelength": 1.6,
    "legend.handletextpad": 0.5,
    "savefig.dpi": 300,
    "pdf.fonttype": 42,  # conferences refuse Type 3
    "svg.fonttype": "none",
    "svg.hashsalt": "ued",
    "text.parse_math": False,  # users' names stay text, unless they ask
    "text.usetex": False,
}
_DASHES = ("--", ":", "-.", (0, (8, 2)))

LineStyle = Mapping[str, Any]


@dataclass(frozen=True)
class Panel:
    draw: Callable[[Axes, float], None]  # is also given the panel's width
    is_share: bool
    scores_run_across: bool = False  # and not upwards
    least_width: float = 2.2
    height_at: Callable[[float], float] = lambda width: 1.9


class PaperFigure(Figure):
    """It keeps its fonts however it is saved, and shows itself in a notebook."""

    def savefig(self, *arguments: Any, **keys: Any) -> None:
        with matplotlib.rc_context(_STYLE):
            super().savefig(*arguments, **keys)

    def as_bytes(self, suffix: str) -> bytes:
        data = io.BytesIO()
        self.savefig(data, format=suffix[1:], metadata=METADATA[suffix])
        return data.getvalue()

    def _repr_svg_(self) -> str:
        return self.as_bytes(".svg").decode()


def _legend_shape(names: Sequence[str], width: float, math: bool) -> tuple[int, float]:
    """The most columns that fit, and the height of the longest."""
    widths = np.array([_KEY + width_of(name, math) for name in names])
    heights = np.array([height_of(name) + 0.02 for name in names])
    fitting = (n for n in range(len(names), 1, -1) if sum(map(max, np.array_split(widths, n))) <= width)
    columns = next(fitting, 1)
    return columns, max(map(sum, np.array_split(heights, columns)))


def _add_legend(figure: Figure, names: Sequence[str], styles: Sequence[LineStyle], columns: int, math: bool) -> None:
    keys = [Line2D([], [], **style) for style in styles]
    legend = figure.legend(keys, ["-"] * len(keys), loc="outside upper center", ncols=columns)
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set(text=name, parse_math=math)  # given at once, a name that begins with _ would be dropped


def _check_references(references: Mapping[str, float], panels: Sequence[Panel]) -> None:
    for name, value in references.items():
        if len({panel.is_share for panel in panels}) > 1:
            raise InputError(f"the reference '{name}' cannot fit panels of different units. Choose one with --suite.")
        if panels[0].is_share and not 0 <= value <= 1:
            raise InputError(f"the reference '{name}' is {value:g}, and this axis is a share, as in 28% or 0.28")


def arrange(
    panels: Sequence[Panel],
    methods: Mapping[str, LineStyle],
    width: float,
    references: Mapping[str, float],
    math: bool,
) -> PaperFigure:
    """The legend names the `methods`, and the `references`, each of which is a line across every panel."""
    if len(panels) > _MOST_PANELS:
        raise InputError(f"this figure would have {len(panels)} panels, and the limit is {_MOST_PANELS}")
    _check_references(references, panels)
    rows = ceil(len(panels) / max(1, int(width / panels[0].least_width)))
    columns = ceil(len(panels) / rows)
    rules: list[LineStyle] = [
        {"color": "#555555", "linewidth": 0.8, "linestyle": _DASHES[index % len(_DASHES)]}
        for index in range(len(references))
    ]
    with matplotlib.rc_context(_STYLE):
        names = [wrapped(name, width - _KEY - _MARGIN, math) for name in (*methods, *references)]
        legend_columns, legend_height = _legend_shape(names, width, math) if names else (0, 0)
        height = rows * max(panel.height_at(width / columns) for panel in panels) + legend_height
        figure = PaperFigure((width, height), layout="constrained")
        for place, panel in enumerate(panels, start=1):
            axes = figure.add_subplot(rows, columns, place)
            panel.draw(axes, width / columns)
            for value, rule in zip(references.values(), rules, strict=True):
                (axes.axvline if panel.scores_run_across else axes.axhline)(value, **rule)
        if names:
            _add_legend(figure, names, [*methods.values(), *rules], legend_columns, math)
    return figure
