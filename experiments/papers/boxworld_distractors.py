"""How often the students of boxworld.yaml win the `unseen` games that have a distractor and do not time out.

python experiments/papers/boxworld_distractors.py DIR > experiments/results/boxworld-distractors.csv
Each such level has one fork, so a student that opens either box wins half.
"""

import sys

import numpy as np

import ued
from ued.analysis.comparing.methods import find_runs, group_into_methods
from ued.config.layers import load_stored_config
from ued.core.seeds import stream


def avoids_distractors(run: ued.Run) -> float:
    space = load_stored_config(run.config).make_space()
    games = run.evaluations["unseen"]["games"]
    forked = [game for game in games if space.sample(stream(game["seed"], "unseen")).distractors]
    assert not any(game["end"] == "died" for game in games if game not in forked), "these are not the suite's levels"
    return float(np.mean([game["solved"] for game in forked if game["end"] != "timed_out"]))


def main() -> None:
    print("suite,method,per_run")
    for method, runs in group_into_methods(find_runs(sys.argv[1:])).items():
        print("unseen", method, " ".join(f"{avoids_distractors(run):.4f}" for run in runs), sep=",")


if __name__ == "__main__":
    main()
