"""Draws the README's picture from a finished `dungeon` run: one level's line of descent, and the curriculum over time.

python experiments/curriculum_picture.py RUN docs/curriculum.png
"""

import sys

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

import ued
from ued.analysis.figures import colour
from ued.nethack.glyphs import BLANK
from ued.nethack.observe.pictures import as_image
from ued.nethack.record import HEIGHT, WIDTH

MEASURES = {"path_length": "moves to the stairs", "hidden": "hidden doors and passages", "solve_rate": "share solved"}
TAGS = {"edit": "edited by the teacher", "new": "new levels"}
_SMOOTHING = 5  # rows


def full_screen(glyphs: list[list[int]]) -> np.ndarray:
    """So that every level is drawn to one scale."""
    spare = np.subtract((HEIGHT, WIDTH), np.shape(glyphs))
    return np.pad(glyphs, [(cells // 2, cells - cells // 2) for cells in spare], constant_values=BLANK)


def draw(run: ued.Run) -> Figure:
    figure = Figure(figsize=(11, 5.9), layout="constrained")
    maps, curves = figure.subfigures(2, height_ratios=(1.9, 1))
    ancestry = run.curriculum["ancestry"]
    for axes, place in zip(maps.subplots(2, 2).flat, np.linspace(0, len(ancestry) - 1, 4).round(), strict=True):
        level = ancestry[int(place)]
        axes.imshow(as_image(full_screen(level["glyphs"])))
        axes.set_title(f"generation {level['generation']}", fontsize=10)
        axes.axis("off")
    for axes, (measure, title) in zip(curves.subplots(1, len(MEASURES)), MEASURES.items(), strict=True):
        for index, (tag, label) in enumerate(TAGS.items()):
            rows = np.array([(row["steps"], row[key]) for row in run.metrics if (key := f"{tag}/{measure}") in row])
            parts = np.array_split(rows, max(1, len(rows) // _SMOOTHING))
            axes.plot(*np.transpose([part.mean(0) for part in parts]), color=colour(index), label=label)
        axes.set_title(title, fontsize=10)
        axes.set(xlabel="steps", ylim=(0, None))
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, fontsize=9)
    return figure


if __name__ == "__main__":
    folder, picture = sys.argv[1:]
    draw(ued.Run(folder)).savefig(picture, dpi=120)
