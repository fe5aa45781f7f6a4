"""Plays many levels, and prints the memory, descriptors and scratch size of the parent and its worker at intervals.

python experiments/leaks.py [--levels 100000]
"""

import argparse
import itertools
import os
import re
from contextlib import closing
from pathlib import Path

import numpy as np

from ued.core.world import IDLE
from ued.levels.minihack.dungeon import Dungeon
from ued.worlds.games import GameWorld
from ued.worlds.orders import GameRecipe

SLOTS, STEPS_PER_LEVEL = 32, 3
DISTINCT_LEVELS = 10_000  # more than the compiler remembers, so every level is compiled


def megabytes(process: int) -> float:
    """Resident memory, with each shared page divided among its users."""
    found = re.search(r"Pss:\s*(\d+)", Path(f"/proc/{process}/smaps_rollup").read_text())
    assert found
    return int(found[1]) / 1024


def report(world: GameWorld, played: int) -> None:
    processes = os.getpid(), *(worker.pid for worker in world.supervisor.workers)
    memory = " | ".join(f"{megabytes(process):.1f}" for process in processes)
    descriptors = " | ".join(str(len(os.listdir(f"/proc/{process}/fd"))) for process in processes)
    scratch = sum(path.lstat().st_size for path in world.supervisor.scratch.rglob("*"))
    print(f"| {played} | {memory} | {descriptors} | {scratch} | {world.supervisor.replaced} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--levels", type=int, default=100_000)
    total, rng, space = parser.parse_args().levels, np.random.default_rng(0), Dungeon()
    levels = itertools.cycle([space.sample(rng) for _ in range(min(total, DISTINCT_LEVELS))])
    interval = max(1, total // 10)
    print("| Levels | Parent, MB | Worker, MB | Parent's files | Worker's files | Scratch, bytes | Workers lost |")
    print("|---" * 7 + "|")
    with closing(GameWorld(GameRecipe(), SLOTS)) as world:
        for played in range(0, total, SLOTS):
            world.step(np.full(SLOTS, IDLE), {slot: (next(levels), played + slot) for slot in range(SLOTS)})
            for _ in range(STEPS_PER_LEVEL):
                world.step(rng.integers(8, size=SLOTS), {})
            if played == 0 or (played + SLOTS) % interval < SLOTS:
                report(world, played + SLOTS)


if __name__ == "__main__":
    main()
