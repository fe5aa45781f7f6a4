"""The speed of a run of `frontier-gpu`, and the depth of each of its snapshots on `nethack-val`.

python experiments/gpu_run.py RUN

It writes results/gpu-run.json and docs/depth.png.
"""

import json
import sys
from pathlib import Path
from typing import Any

from gpu_check import speed_of
from matplotlib.figure import Figure

import ued

ROOT = Path(__file__).parents[1]


def depth_of(file: Path, steps: int) -> dict[str, Any]:
    summary = ued.evaluate(file, "nethack-val", workers=1)["summary"]
    return {"steps": steps} | {key: summary[key] for key in ("episodes", "depth", "depth_ci95")}


def draw(curve: list[dict[str, Any]]) -> None:
    figure = Figure((5, 3), layout="constrained")
    axes = figure.subplots()
    millions = [point["steps"] / 1e6 for point in curve]
    axes.errorbar(millions, *([point[key] for point in curve] for key in ("depth", "depth_ci95")), marker="o")
    axes.set(xlabel="millions of steps, none of them in NetHack", ylabel="deepest level on nethack-val", xlim=(0, None))
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(ROOT / "docs" / "depth.png", dpi=110)


def main() -> None:
    run = ued.Run(sys.argv[1])
    files = {int(file.stem): file for file in sorted(run.snapshots.glob("*.safetensors"))}
    files[run.metrics[-1]["steps"]] = run.student_file
    curve = [depth_of(file, steps) for steps, file in files.items()]
    (ROOT / "experiments" / "results" / "gpu-run.json").write_text(
        json.dumps(speed_of(run) | {"curve": curve}, indent=1) + "\n"
    )
    draw(curve)


if __name__ == "__main__":
    main()
