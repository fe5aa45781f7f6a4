"""Times `ued train dungeon` in turns with another checkout, on two cores, on one, and beside a busy neighbour.

git worktree add ../released 0b7934e
python experiments/against_release.py ../released > experiments/results/training-speed.json
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil

import ued

HERE = Path(__file__).parents[1]
SETUPS = {"two cores": (2, 0), "one core": (1, 0), "two cores and a busy neighbour": (2, 1)}  # cores, neighbours
FIRST_STEP = 20_000  # those before are left out, with the start-up


def start(command: list[str], cores: list[int], folder: Path = HERE) -> psutil.Popen:
    """In `folder`, where Python finds that checkout's package first."""
    return psutil.Popen(
        [sys.executable, *command],
        cwd=folder,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        preexec_fn=lambda: os.sched_setaffinity(0, cores),
    )


def megabytes(process: psutil.Popen) -> float:
    """Of it and all its descendants, with each shared page counted once."""
    total = 0
    for each in (process, *process.children(recursive=True)):
        with suppress(psutil.Error):
            total += each.memory_full_info().pss
    return total / 1e6


def time_training(checkout: Path, cores: list[int], neighbours: int, last_step: int) -> tuple[float, float]:
    """Steps a second by the run's own log, and its memory. That is read at the end, since reading it takes time."""
    with ExitStack() as stack:
        run = ued.Run(Path(stack.enter_context(tempfile.TemporaryDirectory())) / "run")
        for _ in range(neighbours):
            stack.callback(start(["-c", "while True: pass"], cores).kill)
        command = ["-m", "ued", "train", "dungeon", f"workers={len(cores)}", "--out", str(run.path)]
        training = start(command, cores, checkout)
        stack.callback(training.wait)
        stack.callback(training.kill)
        while not (rows := [row for row in run.metrics if row["steps"] >= FIRST_STEP]) or rows[-1]["steps"] < last_step:
            time.sleep(0.5)
            if training.poll() is not None:
                sys.exit(f"the run in {checkout} ended with status {training.returncode}")
        first, last = rows[0], next(row for row in rows if row["steps"] >= last_step)
        return (last["steps"] - first["steps"]) / (last["seconds"] - first["seconds"]), megabytes(training)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("released", type=Path, help="the other checkout")
    parser.add_argument("--turns", type=int, default=3)
    parser.add_argument("--last-step", type=int, default=75_000, help="both are timed over the same steps")
    given, figures = parser.parse_args(), {}
    for setup, (count, neighbours) in SETUPS.items():
        cores = sorted(os.sched_getaffinity(0))[:count]
        theirs, ours, peaks = [], [], []
        for _ in range(1 if neighbours else given.turns):
            theirs.append(time_training(given.released, cores, neighbours, given.last_step)[0])
            rate, peak = time_training(HERE, cores, neighbours, given.last_step)
            ours.append(rate)
            peaks.append(peak)
        figures[setup] = {
            "released": [round(rate) for rate in theirs],
            "now": [round(rate) for rate in ours],
            "ratio": round(statistics.median(new / old for new, old in zip(ours, theirs, strict=True)), 2),
            "megabytes": round(max(peaks)),
        }
        print(setup, figures[setup], file=sys.stderr)
    print(json.dumps(figures, indent=1))


if __name__ == "__main__":
    main()
