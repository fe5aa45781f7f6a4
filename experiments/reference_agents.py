"""The agents that need no training, on the test suites.

python experiments/reference_agents.py > experiments/results/reference-agents.json
"""

import json

import ued

KEPT = ("episodes", "depth", "depth_ci95", "progression", "score", "solved", "tasks")


def summary(agent: str, suite: str) -> dict[str, object]:
    found = ued.evaluate(agent, suite)["summary"]
    return {key: found[key] for key in KEPT if key in found}


if __name__ == "__main__":
    agents, suites = ("random", "pretrained", "scripted"), ("nethack", "minihack")
    print(json.dumps({agent: {suite: summary(agent, suite) for suite in suites} for agent in agents}, indent=1))
