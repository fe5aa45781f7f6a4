"""Which score picks the trials that teach? Prints results/trials-audit.json.

A student of randomisation is trained further on each score's top tenth of the levels, and plays `trials-val`.
"""

import json
import tempfile

import ued

SEEDS, LEVELS, TRAIN_STEPS = range(3), 600, 80_000


def solved_after(seed: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        keys = "teacher.name=dr", "eval.episodes=0", "snapshots=0"
        ued.train("trials", *keys, seed=seed, out=folder, progress=False)
        audit = ued.audit(folder, count=LEVELS, episodes=8, truth_episodes=2, train_steps=TRAIN_STEPS)
    return audit["learning"]["after"]


if __name__ == "__main__":
    print(json.dumps([solved_after(seed) for seed in SEEDS], indent=1))
