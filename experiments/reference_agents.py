"""The agents that need no training, on the test suites.

python experiments/reference_agents.py [AGENT:SUITE ...]    # by default all six, which it writes to its results file
"""

import json
import sys
from pathlib import Path

import ued

FILE = Path(__file__).with_name("results") / "reference-agents.json"
KEPT = ("episodes", "depth", "depth_ci95", "progression", "score", "solved", "tasks")


def summary(agent: str, suite: str) -> dict[str, object]:
    evaluation = ued.evaluate(agent, suite)
    return {"rules": evaluation["rules"]} | {key: value for key, value in evaluation["summary"].items() if key in KEPT}


if __name__ == "__main__":
    every = [f"{agent}:{suite}" for agent in ("random", "pretrained", "scripted") for suite in ("nethack", "minihack")]
    figures = json.loads(FILE.read_text())
    for agent, suite in (pair.split(":") for pair in sys.argv[1:] or every):
        figures[agent][suite] = summary(agent, suite)
        FILE.write_text(json.dumps(figures, indent=1) + "\n")
