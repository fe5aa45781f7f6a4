"""Tunes `dr` and `relay` alike on nethack-val, and prints each factor's effect. Run it again to go on.

One run's depth is too noisy to rank settings by. So each round is a two-level fractional factorial design: every run
changes several factors, and an effect compares one half of the runs with the other. The teacher is the first factor.

python experiments/tuning.py runs/tuning
"""

import csv
import json
import sys
from itertools import product
from pathlib import Path

import numpy as np

import ued

COMMON = "steps=600k levels.favour=0.8 levels.mines=0.2 student.epochs=1 workers=1 eval.episodes=0"
TEACHERS = "teacher.name=dr", "teacher.name=relay"
GAMES = 192
# A round is its first seed, its fixed keys, each factor's two values, and which of them each run takes.
ROUNDS = [
    (
        100,
        "",
        [
            TEACHERS,
            ("reward.scout=0.0005", "reward.scout=0.002"),
            ("student.entropy=0.01", "student.entropy=0.025"),
            ("levels.secrecy=1", "levels.secrecy=2.5"),
            ("student.gae_lambda=0.9", "student.gae_lambda=0.75"),
            ("reward.death=-0.5 reward.wounds=-0.5", "reward.death=-0.1 reward.wounds=-0.2"),
            ("student.learning_rate=1.5e-3", "student.learning_rate=3e-3"),
            ("student.slots=64 student.minibatch=512", "student.slots=32 student.minibatch=256"),
        ],
        [(a, b, c, d, b ^ c ^ d, a ^ c ^ d, a ^ b ^ c, a ^ b ^ d) for d, c, b, a in product((0, 1), repeat=4)],
    ),
    (
        130,
        "levels.secrecy=2.5 reward.scout=0.002 student.learning_rate=1.5e-3 student.slots=32 student.minibatch=256",
        [
            TEACHERS,
            ("student.gae_lambda=0.9", "student.gae_lambda=0.96"),
            ("reward.experience=0.15", "reward.experience=0.5"),
            ("student.gamma=0.99", "student.gamma=0.98"),
        ],
        [(a, b, c, a ^ b ^ c) for c, b, a in product((0, 1), repeat=3)],
    ),
]


def validated_depth(out: Path, seed: int, keys: str) -> float:
    run, result = ued.Run(out / f"seed{seed}"), out / f"seed{seed}.json"
    if not result.exists():
        if run.config_file.exists():
            ued.resume(run)
        else:
            ued.train(
                Path(__file__).parent / "recipes" / "plain-dungeon.yaml",
                *COMMON.split(),
                *keys.split(),
                seed=seed,
                out=run,
            )
        result.write_text(json.dumps(ued.evaluate(run, "nethack-val", episodes=GAMES)))
    return json.loads(result.read_text())["summary"]["depth"]


def main(out: Path) -> None:
    rows = []
    for first_seed, fixed, factors, design in ROUNDS:
        for seed, choices in enumerate(design, start=first_seed):
            keys = " ".join([*(values[choice] for values, choice in zip(factors, choices, strict=True)), fixed]).strip()
            rows.append((seed, round(validated_depth(out, seed, keys), 3), keys))
        depths = np.array([depth for _, depth, _ in rows[-len(design) :]])
        for (low, high), is_high in zip(factors, np.array(design, bool).T, strict=True):
            print(f"{depths[is_high].mean() - depths[~is_high].mean():+.2f}  {high}, against {low}")
    with (out / "tuning.csv").open("w") as file:
        csv.writer(file, lineterminator="\n").writerows([("seed", "depth", "keys"), *rows])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
