"""Writes results/frontier.json and the README's picture, from the runs of frontier.yaml.

python experiments/frontier.py DIR    # or some of its runs. The other methods keep their figures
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
from ued.benchmarks.statistics import mean_interval

HERE = Path(__file__).parent
FAMILIES = ("KeyRoom", "Locked", "Extreme", "River", "LavaCross", "WoD", "Quest")  # parts of their tasks' ids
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


def figures_of(run: ued.Run) -> dict[str, Any]:
    evaluations = run.evaluations
    skills = evaluations["minihack-skills"]["summary"]
    figures = {"seed": run.config["seed"], "skills": skills["solved"]}
    for family in FAMILIES:
        figures[family] = np.mean([rate for task, rate in skills["tasks"].items() if f"-{family}-" in task])
    if "nethack" in evaluations:
        figures["depth"] = evaluations["nethack"]["summary"]["depth"]
    return figures | (curriculum_figures(run) if run.discoveries else {})


def draw_teachers(axes: Axes, figures: dict[str, list[dict[str, Any]]]) -> None:
    rates = {name: np.array([[run["skills"]] for run in runs]) for name, runs in figures.items()}
    names = sorted((name for name in rates if "floors" not in name), key=lambda name: rates[name].mean())
    for row, name in enumerate(names):
        axes.barh(row, rates[name].mean(), color=colour(0) if name == "frontier" else "#c5cbd1")
        axes.plot(mean_interval(rates[name]), [row, row], color="black", linewidth=1)
        axes.plot(rates[name][:, 0], [row] * len(rates[name]), ".", color="black", markersize=4)
    axes.set_yticks(range(len(names)), names)
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.set(title="Skill tasks solved, on test games", xlabel="each seed, the mean and its 95% interval", xlim=(0, 1))


def draw_climbs(axes: Axes, run: ued.Run) -> None:
    by_obstacle = defaultdict(list)
    for each in sorted(run.discoveries, key=lambda each: (-(each["highest_rung"] or 0), -each["steps"])):
        if each["highest_rung"]:
            by_obstacle[each["family"]].append(each)
    skills = [each for found in by_obstacle.values() for each in found[:SHOWN_OF_AN_OBSTACLE]]
    skills.sort(key=lambda each: -min(steps for steps in each["mastered_at"] if steps is not None))
    shades = colormaps["Blues"](np.linspace(0.2, 1, len(skills[0]["mastered_at"])))
    end = run.config["steps"]
    for row, skill in enumerate(skills):
        for shade, steps in zip(shades, skill["mastered_at"], strict=True):
            if steps is not None:
                axes.barh(row, end - steps, left=steps, color=shade)
    axes.set_yticks(range(len(skills)), [f"{each['family']}: {each['variant'] or 'any item'}" for each in skills])
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.set(title="Some of what frontier found among 1,896 recipes, in its first seed", xlabel="steps", xlim=(0, end))
    patches = [Patch(color=shade, label=str(rung)) for rung, shade in enumerate(shades)]
    axes.legend(handles=patches, title="rung\nmastered", loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)


def main() -> None:
    methods = ued.compare(*sys.argv[1:]).methods
    file = HERE / "results" / "frontier.json"
    figures = json.loads(file.read_text())
    figures |= {name: [figures_of(run) for run in runs] for name, runs in methods.items()}
    file.write_text(json.dumps(figures, indent=1) + "\n")
    picture = Figure(figsize=(12, 4.2), layout="constrained")
    left, right = picture.subplots(1, 2, width_ratios=(2, 3))
    draw_teachers(left, figures)
    draw_climbs(right, min(methods["frontier"], key=lambda run: run.config["seed"]))
    for axes in (left, right):
        axes.spines[["top", "right"]].set_visible(False)
    picture.savefig(HERE.parent / "docs" / "skills.png", dpi=110)


if __name__ == "__main__":
    main()
