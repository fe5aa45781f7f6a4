"""Trains on other packages' environments, one at a time: python experiments/other_packages.py DIR"""

import json
import sys
import time
from pathlib import Path
from typing import Any

import ued

COMMANDS = (
    "gymnax levels.env=Breakout-MinAtar",
    "gymnax levels.env=Pendulum-v1",
    "jaxued steps=2M",
    "gymnasium levels.env=Pendulum-v1 steps=200k workers=1",
)
RESULTS = Path(__file__).parent / "results" / "other-packages.json"


def measure(command: str, out: Path) -> dict[str, Any]:
    began = time.perf_counter()
    unseen = ued.train(*command.split(), "eval.suites=[unseen]", out=out, progress=False).evaluations["unseen"]
    summaries = {"student": unseen["summary"], "random": unseen["random"]}
    returns = {who: [round(each[key], 3) for key in ("return", "return_ci95")] for who, each in summaries.items()}
    return returns | {"seconds": round(time.perf_counter() - began)}


if __name__ == "__main__":
    figures = {command: measure(command, Path(sys.argv[1], str(index))) for index, command in enumerate(COMMANDS)}
    RESULTS.write_text(json.dumps(figures) + "\n")
