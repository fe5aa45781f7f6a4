"""Times training and the start of a game, in turns with another checkout.

git worktree add ../released 84f9a59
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
from typing import Any

import psutil

import ued

HERE = Path(__file__).parents[1]
SETUPS = {  # the preset, and busy neighbours
    "dungeon": ("dungeon", 0),
    "dungeon, beside a busy neighbour": ("dungeon", 1),
    "descent-tuned": ("descent-tuned", 0),
}
ONE_STEP_GAMES = "lava", "teacher.name=dr", "levels.max_steps=1", "workers=1"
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


def time_training(checkout: Path, preset: str, neighbours: int, last_step: int) -> tuple[float, float]:
    """Steps a second by the run's own log, and its memory. That is read at the end, since reading it takes time."""
    cores = sorted(os.sched_getaffinity(0))[:2]
    with ExitStack() as stack:
        run = ued.Run(Path(stack.enter_context(tempfile.TemporaryDirectory())) / "run")
        for _ in range(neighbours):
            stack.callback(start(["-c", "while True: pass"], cores).kill)
        command = ["-m", "ued", "train", preset, f"workers={len(cores)}", "--out", str(run.path)]
        training = start(command, cores, checkout)
        stack.callback(training.wait)
        stack.callback(training.kill)
        while not (rows := [row for row in run.metrics if row["steps"] >= FIRST_STEP]) or rows[-1]["steps"] < last_step:
            time.sleep(0.5)
            if training.poll() is not None:
                sys.exit(f"the run in {checkout} ended with status {training.returncode}")
        first, last = rows[0], next(row for row in rows if row["steps"] >= last_step)
        return (last["steps"] - first["steps"]) / (last["seconds"] - first["seconds"]), megabytes(training)


def time_start(checkout: Path) -> float:
    """Microseconds to compile and start a level of one room."""
    command = [sys.executable, "-m", "ued", "bench", *ONE_STEP_GAMES, "--rounds", "3", "--json"]
    parts = json.loads(subprocess.check_output(command, cwd=checkout))["step"]["microseconds"]
    return parts["starting"] + parts.get("compiling", 0)


def in_turns(theirs: list[float], ours: list[float]) -> dict[str, Any]:
    ratio = statistics.median(new / old for new, old in zip(ours, theirs, strict=True))
    return {"released": list(map(round, theirs)), "now": list(map(round, ours)), "ratio": round(ratio, 2)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("released", type=Path, help="the other checkout")
    parser.add_argument("--turns", type=int, default=3)
    parser.add_argument("--last-step", type=int, default=120_000, help="both are timed over the same steps")
    given, figures = parser.parse_args(), {}
    for setup, (preset, neighbours) in SETUPS.items():
        theirs, ours, peaks = [], [], []
        for _ in range(1 if neighbours else given.turns):
            theirs.append(time_training(given.released, preset, neighbours, given.last_step)[0])
            rate, peak = time_training(HERE, preset, neighbours, given.last_step)
            ours.append(rate)
            peaks.append(peak)
        figures[setup] = in_turns(theirs, ours) | {"megabytes": round(max(peaks))}
        print(setup, figures[setup], file=sys.stderr)
    starts = [(time_start(given.released), time_start(HERE)) for _ in range(given.turns)]
    print(json.dumps({"training": figures, "start": in_turns(*map(list, zip(*starts, strict=True)))}, indent=1))


if __name__ == "__main__":
    main()
