"""What takes a student deeper into NetHack. Each study is a sweep, whose comparison is copied to results/.

python experiments/depth.py parts DIR       # the preset `frontier`, with one change at a time: two hours of one core
python experiments/depth.py teachers DIR    # `frontier`, `dr` and `descent-tuned` at 20M steps: six hours
"""

import argparse
import shutil
from pathlib import Path
from typing import Any

import yaml

import ued

HERE = Path(__file__).parent
PRESETS = Path(ued.__file__).with_name("presets")


def spaces_of(preset: str) -> list[dict[str, Any]]:
    return yaml.safe_load((PRESETS / f"{preset}.yaml").read_text())["levels"]["spaces"]


def parts() -> dict[str, Any]:
    """With a second space of floors, half the weight gives floors the same share of the steps."""
    scenes = HERE / "scenes.py"
    expeditions = {"label": "expeditions", "levels.spaces": spaces_of("frontier-gpu")}
    deaths = {"label": "scenes", "levels.spaces": [*spaces_of("frontier"), {"name": f"{scenes}:Scenes"}]}
    larger = {"label": "larger", "student.network_options.width": 384, "verbs": ["standard", "close"]}
    suites = ["nethack-val", "minihack-skills-val"]
    return {
        "preset": "frontier",
        "config": {"snapshots": 0, "eval": {"suites": suites, "episodes": 580, "curve_points": 0, "random": False}},
        "teachers": [
            {"name": "frontier", "plain_weight": 1.2, "config": {"label": "preset"}},
            {"name": "frontier", "plain_weight": 0.6, "config": expeditions},
            {"name": f"{scenes}:FromDeaths", "plain_weight": 1.2, "config": deaths},
            {"name": "frontier", "plain_weight": 1.2, "config": larger},
        ],
        "seeds": 3,
    }


def teachers() -> dict[str, Any]:
    suites = ["nethack", "minihack-skills"]
    evaluation = {"suites": suites, "episodes": 580, "curve_points": 0, "random": False}
    return {
        "preset": "frontier",
        "config": {"steps": 20_000_000, "snapshots": 0, "eval": evaluation},
        "teachers": [
            {"name": "frontier", "plain_weight": 1.2, "config": {"label": "frontier"}},
            {"name": "dr", "config": {"label": "dr"}},
            {"name": "dr", "config": {"label": "descent-tuned", "preset": "descent-tuned"}},
        ],
        "seeds": 3,
    }


STUDIES = {"parts": parts, "teachers": teachers}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("study", choices=STUDIES)
    parser.add_argument("out", type=Path)
    parser.add_argument("--parallel", type=int, default=1, help="runs at a time")
    given = parser.parse_args()
    if failures := ued.sweep(STUDIES[given.study](), out=given.out, parallel=given.parallel).failures:
        raise SystemExit(f"these runs failed: {', '.join(failures)}")
    shutil.copyfile(given.out / "comparison.csv", HERE / "results" / f"depth-{given.study}.csv")


if __name__ == "__main__":
    main()
