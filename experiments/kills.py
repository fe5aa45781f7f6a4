"""Kills a run at random moments, resumes it each time, and compares the result with that of an unbroken run.

python experiments/kills.py dungeon steps=150k checkpoint_every=2k --out runs/kills [--kills 20] [--workers-only]
"""

import argparse
import random
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

import ued


def launch(*arguments: object) -> psutil.Popen:
    command = [sys.executable, "-P", "-m", "ued", *map(str, arguments)]
    return psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def wait_for_training(process: psutil.Popen, run: ued.Run) -> None:
    """Until the log grows. Most random moments would otherwise fall among the imports and the compiling."""
    fewest = len(run.metrics)
    while (rows := len(run.metrics)) <= fewest:
        fewest = rows  # a resumed run first drops the rows after its checkpoint
        if process.poll() is not None:
            sys.exit(f"the run ended early, with status {process.returncode}. Give it more steps.")
        time.sleep(0.02)


def kill_the_run(config: list[str], run: ued.Run, kills: int, seconds: float, rng: random.Random) -> psutil.Popen:
    process = launch("train", *config, "--out", run.path)
    for kill in range(1, kills + 1):
        wait_for_training(process, run)
        time.sleep(rng.uniform(0, seconds))
        children = process.children(recursive=True)
        if process.poll() is not None:
            sys.exit("the run ended early. Give it more steps.")
        process.kill()
        process.wait()
        _, alive = psutil.wait_procs(children, timeout=3)
        left = sum(child.status() != psutil.STATUS_ZOMBIE for child in alive)
        print(f"kill {kill}: {(run.metrics or [{'steps': 0}])[-1]['steps']:,} steps logged, {left} processes left")
        process = launch("resume", run.path)
    return process


def kill_workers(config: list[str], run: ued.Run, kills: int, seconds: float, rng: random.Random) -> psutil.Popen:
    process, killed = launch("train", *config, "--out", run.path), 0
    while killed < kills:
        wait_for_training(process, run)
        time.sleep(rng.uniform(0, seconds))
        with suppress(psutil.Error, IndexError):
            rng.choice([worker for nursery in process.children() for worker in nursery.children()]).kill()
            print(f"worker {(killed := killed + 1)}: {run.metrics[-1]['steps']:,} steps logged")
    return process


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("config", nargs="+", help="a preset and overrides")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--seconds", type=float, default=3, help="the longest wait before a kill")
    parser.add_argument("--workers-only", action="store_true")
    given = parser.parse_args()
    config, unbroken = [*given.config, "eval.episodes=0"], ued.Run(given.out / "unbroken")
    broken = ued.Run(given.out / ("workers-killed" if given.workers_only else "killed"))
    if not unbroken.report_file.exists():
        ued.train(*config, out=unbroken, progress=False)
    kill = kill_workers if given.workers_only else kill_the_run
    kill(config, broken, given.kills, given.seconds, random.Random(0)).wait()
    same_weights = broken.student_file.read_bytes() == unbroken.student_file.read_bytes()
    first, second = (
        [{key: value for key, value in row.items() if "second" not in key} for row in run.metrics]
        for run in (broken, unbroken)
    )
    print(f"the same student, byte for byte: {same_weights}. The same {len(second)} rows: {first == second}")
    sys.exit(not (same_weights and first == second))


if __name__ == "__main__":
    main()
