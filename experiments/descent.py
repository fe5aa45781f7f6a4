"""The figures of `descent` and `actions=items`. Each part adds its own to results/descent.json.

python experiments/descent.py agent NAME [AGENT] [--characters ...]   # depth, progression and deaths on `nethack`
python experiments/descent.py verbs AGENT                              # each group of verbs masked, on `nethack-val`
python experiments/descent.py skills AGENT                             # solves on `minihack-skills`
python experiments/descent.py speed                                    # steps a second, in turns with `dungeon`
"""

import argparse
import json
import statistics
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

import ued
from ued.analysis.evaluating.post_mortems import kind_of_death
from ued.benchmarks.statistics import mean_interval
from ued.nethack.start import VALKYRIE
from ued.nethack.verbs import STANDARD_VERBS

FILE = Path(__file__).with_name("results") / "descent.json"
GROUPS = {
    "armour and weapons": ("wear", "take-off", "wield", "put-on"),
    "eating": ("eat",),
    "potions, scrolls, wands and missiles": ("quaff", "read", "zap", "throw"),
    "tools, with digging": ("apply",),
    "Elbereth": ("engrave",),
    "prayer": ("pray",),
    "resting and climbing": ("rest", "climb"),
}
_TURNS, _TIMED_STEPS, _WARM_UP_STEPS = 3, 120_000, 30_000


def on_nethack(agent: str, character: str) -> dict[str, Any]:
    played = ued.evaluate(agent, "nethack", character=character)
    deaths = Counter(
        kind_of_death(game["cause"], game["status"]["hunger"]) for game in played["games"] if game["cause"]
    )
    figures = {key: played["summary"][key] for key in ("episodes", "depth", "depth_ci95", "progression")}
    return figures | {"deaths": dict(deaths.most_common())}


def verbs_masked(agent: str, character: str, episodes: int) -> dict[str, Any]:
    """The change in depth on the same dungeons, and its interval."""

    def depths(masked: tuple[str, ...]) -> np.ndarray:
        verbs = [name for name in STANDARD_VERBS if name not in masked]
        games = ued.evaluate(agent, "nethack-val", character=character, episodes=episodes, verbs=verbs)["games"]
        return np.array([[game["depth"]] for game in games], float)

    whole = depths(())
    changes = {group: depths(verbs) - whole for group, verbs in GROUPS.items()}
    return {
        "episodes": episodes,
        "depth": whole.mean(),
        "changes": {group: [change.mean(), *mean_interval(change)] for group, change in changes.items()},
    }


def steps_per_second(preset: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        rows = ued.train(preset, "eval.episodes=0", steps=_TIMED_STEPS, out=folder, progress=False).metrics
    first, last = next(row for row in rows if row["steps"] >= _WARM_UP_STEPS), rows[-1]
    return (last["steps"] - first["steps"]) / (last["seconds"] - first["seconds"])


def speed() -> dict[str, Any]:
    turns = [{preset: steps_per_second(preset) for preset in ("dungeon", "descent")} for _ in range(_TURNS)]
    return {"turns": turns, "ratio": statistics.median(turn["descent"] / turn["dungeon"] for turn in turns)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=["agent", "verbs", "skills", "speed"])
    parser.add_argument("names", nargs="*")
    parser.add_argument("--characters", nargs="+", default=[VALKYRIE, "archeologist", "random"])
    parser.add_argument("--episodes", type=int, default=128, help="for each group of verbs")
    given = parser.parse_args()
    if given.part == "speed":
        key, found = "speed", speed()
    elif given.part == "skills":
        key, found = "skills", {given.names[0]: ued.evaluate(given.names[0], "minihack-skills")["summary"]["solved"]}
    elif given.part == "verbs":
        key, found = "verbs", {each: verbs_masked(given.names[0], each, given.episodes) for each in given.characters}
    else:
        key, found = "agents", {given.names[0]: {each: on_nethack(given.names[-1], each) for each in given.characters}}
    figures = json.loads(FILE.read_text()) if FILE.exists() else {}
    figures[key] = figures.get(key, {}) | found
    FILE.write_text(json.dumps(figures, indent=1) + "\n")


if __name__ == "__main__":
    main()
