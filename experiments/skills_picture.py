"""Draws the README's picture: when each family of MiniHack's tasks is learned, under each method.

python experiments/skills_picture.py RUN... docs/skills.png
It plays every snapshot of the runs on `minihack-skills-val`, and keeps the results in their folders.
"""

import sys

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, PercentFormatter

import ued
from ued.analysis.methods import find_runs, group_into_methods
from ued.analysis.palette import colour
from ued.runs.folder import save_evaluation

SUITE, EPISODES = "minihack-skills-val", 145  # five of each task
FAMILIES = {  # a part of their tasks' ids
    "locked doors": "-Locked-",
    "locked doors, with monsters and lava": "-Extreme-",
    "fetching a key": "-KeyRoom-",
    "quests": "-Quest-",
    "bridging a river": "-River-",
    "crossing lava": "-LavaCross-",
    "the wand of death": "-WoD-",
}


def rates_of(run: ued.Run) -> np.ndarray:
    """[snapshot, its steps and then each family's solve rate]"""
    if "snapshots" not in run.evaluations.get(SUITE, {}):
        save_evaluation(run, ued.evaluate(run, SUITE, episodes=EPISODES, snapshots=True))
    rows = []
    for snapshot in run.evaluations[SUITE]["snapshots"]:
        tasks = snapshot["summary"]["tasks"]
        rates = [np.mean([rate for task, rate in tasks.items() if part in task]) for part in FAMILIES.values()]
        rows.append([snapshot["steps"], *rates])
    return np.array(rows)


def draw(methods: dict[str, list[ued.Run]]) -> Figure:
    figure = Figure(figsize=(11, 3.6), layout="constrained")
    panels = figure.subplots(1, len(methods), sharey=True, squeeze=False)[0]
    for axes, (method, runs) in zip(panels, methods.items(), strict=True):
        steps, *families = np.mean([rates_of(run) for run in runs], 0).T
        for index, (family, rates) in enumerate(zip(FAMILIES, families, strict=True)):
            axes.plot(steps, rates, color=colour(index), label=family)
        axes.set(title=f"{method}, mean of {len(runs)} seeds", xlabel="steps", xlim=(0, None), ylim=(-0.02, 1.02))
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.spines[["top", "right"]].set_visible(False)
    panels[0].set_ylabel("tasks solved")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right upper", frameon=False)
    return figure


if __name__ == "__main__":
    *folders, picture = sys.argv[1:]
    draw(group_into_methods(find_runs(folders))).savefig(picture, dpi=120)
