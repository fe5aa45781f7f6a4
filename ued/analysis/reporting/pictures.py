"""The report's pictures, as data URIs so that the file needs nothing else."""

import base64
import io
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from ued.analysis.comparing.comparison import Comparison
from ued.levels.pictures import from_png

_PANEL_WIDTH = 3.4  # inches


class LevelPicture(NamedTuple):
    uri: str
    width: int  # in the units of its marks
    height: int


def _uri(kind: str, data: bytes) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"


def level_picture(shown: Mapping[str, Any]) -> LevelPicture:
    """`shown` is a level of curriculum.json."""
    if "png" in shown:
        height, width, _ = from_png(shown["png"]).shape
        return LevelPicture(f"data:image/png;base64,{shown['png']}", width, height)
    from ued.nethack.observe.pictures import as_image

    data, glyphs = io.BytesIO(), np.array(shown["glyphs"])
    as_image(glyphs).quantize(64).save(data, "PNG")
    return LevelPicture(_uri("png", data.getvalue()), glyphs.shape[1], glyphs.shape[0])


def paper_figure(comparison: Comparison, kind: str, suite: str) -> str:
    from ued.analysis.comparing.plots import figure_of

    return _uri("svg+xml", figure_of(comparison, kind, [], [suite], _PANEL_WIDTH).as_bytes(".svg"))


def attention(example: Mapping[str, Any], shown: Mapping[str, Any]) -> str:
    """One head's map over the board: rings for the attention that cells receive, and arrows for the strongest links."""
    from matplotlib.figure import Figure
    from matplotlib.patches import Circle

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
        style = {"arrowstyle": "-|>", "color": "#ff3dbb", "lw": 0.6 + 2.5 * weight, "shrinkA": 0, "shrinkB": 0}
        axes.annotate("", (to_x, to_y), (x, y), arrowprops=style)
    if example["columns"] > 40:  # a dungeon's map is mostly dark
        (left, top), (right, bottom) = received[:, :2].min(0) - 3, received[:, :2].max(0) + 3
        axes.set(xlim=(left, right), ylim=(bottom, top))
    if example.get("close_up"):  # and a battlefield is mostly empty
        places = received[received[:, 2] > 0, :2]
        (x, y), reach = (places.min(0) + places.max(0)) / 2, np.ptp(places, axis=0).max() / 2 + 1.2
        axes.set(xlim=(x - reach, x + reach), ylim=(y + reach, y - reach))
    axes.set_axis_off()
    data = io.BytesIO()
    figure.savefig(data, format="png", dpi=90, facecolor="black")
    return _uri("png", data.getvalue())
