"""How the levels that each teacher replays differ from new ones, in the second half of training.

python experiments/replayed_levels.py DIR > experiments/results/descent-replays.csv
DIR holds a sweep on `descent`. Only the training logs are read.
"""

import csv
import sys
from typing import Any

import numpy as np

import ued
from ued.analysis.comparing.methods import find_runs, group_into_methods


def second_half(run: ued.Run) -> list[dict[str, Any]]:
    rows = run.metrics
    return [row for row in rows if row["steps"] > rows[-1]["steps"] / 2]


def mean_of(measure: str, tag: str, runs: list[ued.Run]) -> float | None:
    """Over the episodes with that tag, if there were any."""
    rows = [row for run in runs for row in second_half(run) if row.get(f"{tag}/episodes")]
    if not rows:
        return None
    values, episodes = [row[f"{tag}/{measure}"] for row in rows], [row[f"{tag}/episodes"] for row in rows]
    return float(np.average(values, weights=episodes))


def replayed_against_new(measure: str, style: str, runs: list[ued.Run]) -> str:
    means = [mean_of(measure, tag, runs) for tag in ("replay", "new")]
    return " / ".join(format(mean, style) for mean in means if mean is not None)


def describe(method: str, runs: list[ued.Run]) -> dict[str, str]:
    ends = [run.metrics[-1] for run in runs]
    learned = np.mean([end["learned_steps"] / end["steps"] for end in ends])
    return {
        "Replayed / new": f"`{method}`",
        "Solved": replayed_against_new("solve_rate", ".0%", runs),
        "Steps of an episode": replayed_against_new("length", ".0f", runs),
        "Floors": replayed_against_new("floors", ".1f", runs),
        "Gates": replayed_against_new("gates", ".2f", runs),
        "Of all steps, learned from": f"{learned:.0%}",
    }


if __name__ == "__main__":
    methods = group_into_methods(find_runs(sys.argv[1:]))
    rows = [describe(method, runs) for method, runs in methods.items() if mean_of("length", "replay", runs)]
    table = csv.DictWriter(sys.stdout, list(rows[0]), lineterminator="\n")
    table.writeheader()
    table.writerows(rows)
