"""Stores what the runs of frontier.yaml found, and draws the README's picture from that and the shipped baselines.

python experiments/frontier.py [DIR]    # without DIR, it only draws
"""

import json
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import EngFormatter, PercentFormatter

import ued
from ued.analysis.figures import colour

HERE = Path(__file__).parent
CLIMBS = HERE / "results" / "frontier-climbs.json"
TOOLS = {"levitation": "levitation", "cold": "wand of cold", "digging": "wand of digging", "death": "wand of death"}
PURE_LUCK = "scroll of teleportation"
SHOWN_OF_AN_OBSTACLE = 4


def curriculum_figures(run: ued.Run) -> dict[str, Any]:
    """Shares are of the steps in the second half of the run."""
    late_steps = run.metrics[-1]["steps"] - run.config["steps"] / 2
    singled_out = [each for each in run.discoveries if each["variant"]]
    mastered = [each["variant"] for each in singled_out if each["highest_rung"] is not None]
    lucky = [each for each in singled_out if each["highest_rung"] is None or each["variant"] == PURE_LUCK]
    hopeless = [each for each in run.discoveries if not each["variant"] and each["highest_rung"] is None]
    return {
        "found": [tool for tool, name in TOOLS.items() if any(name in variant for variant in mastered)],
        "luck": sum(each["late_steps"] for each in lucky) / late_steps,
        "searching": sum(each["late_steps"] for each in hopeless) / late_steps,
    }


def draw_teachers(axes: Axes) -> None:
    rows = sorted(ued.compare("baselines:skills").rows, key=lambda row: row.mean.value)
    names = [row.method for row in rows]
    for place, row in enumerate(rows):
        axes.barh(place, row.mean.value, color=colour(0) if row.method == "frontier" else "#c5cbd1")
        axes.plot(row.mean.interval, [place, place], color="black", linewidth=1)
        axes.plot(row.per_run, place + np.linspace(-0.25, 0.25, len(row.per_run)), ".", color="black", markersize=4)
    axes.set_yticks(range(len(names)), names)
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.set(
        title="Skill tasks solved, after puzzles alone", xlabel="each seed, the mean and its 95% interval", xlim=(0, 1)
    )


def climbs_of(run: ued.Run) -> dict[str, Any]:
    by_obstacle = defaultdict(list)
    for each in sorted(run.discoveries, key=lambda each: (-(each["highest_rung"] or 0), -each["steps"])):
        if each["highest_rung"]:
            by_obstacle[each["family"]].append(each)
    skills = [each for found in by_obstacle.values() for each in found[:SHOWN_OF_AN_OBSTACLE]]
    skills.sort(key=lambda each: -min(steps for steps in each["mastered_at"] if steps is not None))
    mastered_at = {f"{each['family']}: {each['variant'] or 'any item'}": each["mastered_at"] for each in skills}
    return {"steps": run.config["steps"], "mastered_at": mastered_at}


def draw_climbs(axes: Axes, climbs: dict[str, Any]) -> None:
    skills = climbs["mastered_at"]
    end = climbs["steps"]
    for row, mastered_at in enumerate(skills.values()):
        shades = colormaps["Blues"](np.linspace(0.2, 1, len(mastered_at)))
        for shade, steps in zip(shades, mastered_at, strict=True):
            if steps is not None:
                axes.barh(row, end - steps, left=steps, color=shade)
    axes.set_yticks(range(len(skills)), list(skills))
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.set(title="Some of what frontier found among 1,896 recipes, in its first seed", xlabel="steps", xlim=(0, end))
    patches = [Patch(color=shade, label=str(rung)) for rung, shade in enumerate(shades)]
    axes.legend(handles=patches, title="rung\nmastered", loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)


def store_findings(folders: list[str]) -> None:
    methods = ued.compare(*folders).methods
    figures = {name: list(map(curriculum_figures, runs)) for name, runs in methods.items() if runs[0].discoveries}
    (HERE / "results" / "frontier.json").write_text(json.dumps(figures, indent=1) + "\n")
    first_seed = min(methods["frontier"], key=lambda run: run.config["seed"])
    CLIMBS.write_text(json.dumps(climbs_of(first_seed)) + "\n")


def main() -> None:
    if folders := sys.argv[1:]:
        store_findings(folders)
    picture = Figure(figsize=(12, 4.6), layout="constrained")
    left, right = picture.subplots(1, 2, width_ratios=(2, 3))
    draw_teachers(left)
    draw_climbs(right, json.loads(CLIMBS.read_text()))
    for axes in (left, right):
        axes.spines[["top", "right"]].set_visible(False)
    picture.savefig(HERE.parent / "docs" / "skills.png", dpi=110)


if __name__ == "__main__":
    main()
