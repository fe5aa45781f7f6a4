"""Each run's win rate in each scenario, beside random play and SMAX's script.

ued sweep experiments/skirmish.yaml --out DIR && python experiments/skirmish.py DIR
"""

import json
import sys
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import ued

SUITES = ("smax-3m", "smax", "smax-large", "skirmish-large")
RESULTS = Path(__file__).parent / "results" / "skirmish.json"


def win_rates(evaluations: Mapping[str, Any]) -> dict[str, float]:
    summaries = {suite: evaluations[suite]["summary"] for suite in SUITES}
    whole = {suite: summary["solved"] for suite, summary in summaries.items()}
    return whole | summaries["smax"]["tasks"] | summaries["smax-large"]["tasks"]


def main(folder: str) -> None:
    rates = defaultdict(list)
    for agent in ("random", "smax-script"):
        rates[agent].append(win_rates({suite: ued.evaluate(agent, suite) for suite in SUITES}))
    for config in sorted(Path(folder).glob("*/config.yaml")):
        run = ued.Run(config.parent)
        rates[f"{run.config['teacher']['name']} {run.config['student']['network']}"].append(win_rates(run.evaluations))
    table = {name: {key: [round(run[key], 4) for run in runs] for key in runs[0]} for name, runs in rates.items()}
    RESULTS.write_text(json.dumps(table) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
