"""`make gpu-check`: the CUDA tests, each part's time, the JAX student, and a short training with its evaluation.

With a GPU it writes experiments/results/gpu.json, and ends within ten minutes.
Without one it takes the same path at a small size, and writes runs/gpu-check.json.
"""

import argparse
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import torch

import ued
from ued.config.layers import DEFAULT_PRESET
from ued.runs.metrics import SECONDS

ROOT = Path(__file__).parents[1]
SHIPPED = "pretrained", "pretrained-descent"  # one for each compiled action set
DEADLINE = 570  # seconds for the whole
FOR_GAMES = 150  # of those, kept from the training


class Size(NamedTuple):
    torch: list[str]
    maze: list[str]
    training_seconds: int
    games: int  # of each suite. A weak student plays NetHack to its limit, on one core
    workers: int


ON_A_GPU = Size(["device=cuda"], ["device=cuda"], 300, 58, len(os.sched_getaffinity(0)))
ON_A_CPU = Size(
    [
        "device=cpu",
        "student.capture=true",
        "student.slots=8",
        "student.rollout=16",
        "student.minibatch=64",
        "student.network_options.width=16",
        "student.network_options.memory_size=8",
    ],
    [
        "device=cpu",
        "student.slots=4",
        "student.rollout=16",
        "student.sequence=16",
        "student.epochs=1",
        "teacher.capacity=2",
    ],
    2,
    2,
    1,
)


def start(*arguments: object) -> subprocess.Popen[str]:
    command = [sys.executable, "-m", *map(str, arguments)]
    return subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def speed_of(run: ued.Run) -> dict[str, Any]:
    """Over the whole of it, with the microseconds that each part took of a step."""
    rows = run.metrics
    steps = rows[-1]["steps"]
    parts = [name for name in rows[-1] if name.startswith(SECONDS)]
    return {
        "steps": steps,
        "seconds": rows[-1]["seconds"],
        "steps_per_second": round(steps / rows[-1]["seconds"]),
        "microseconds": {
            name.removeprefix(SECONDS): round(1e6 * sum(row[name] for row in rows) / steps, 2) for name in parts
        },
    }


class Check:
    def __init__(self, size: Size, folder: Path) -> None:
        self._size, self._run, self._ends = size, ued.Run(folder / "run"), time.monotonic() + DEADLINE

    def _output(self, process: subprocess.Popen[str], expected: int = 0) -> str:
        try:
            output, errors = process.communicate(timeout=max(1, self._ends - time.monotonic()))
        finally:
            process.kill()
        if process.returncode != expected:
            raise RuntimeError((output + errors)[-3000:])
        return output

    def compiling(self) -> dict[str, Any]:
        """A new machine compiles the game first, which would otherwise count as a part's own time."""
        began = time.monotonic()
        jobs = [start("ued", "eval", agent, "--suite", "lava-val", "--episodes", 1) for agent in SHIPPED]
        jobs.append(start("ued", "level", "sample", "descent"))
        for job in jobs:
            self._output(job)
        return {"seconds": round(time.monotonic() - began)}

    def tests(self) -> dict[str, Any]:
        tests = self._output(start("pytest", "-q", "-m", "gpu", "tests/students/test_gpu_path.py"))
        return {"summary": tests.strip().splitlines()[-1]}

    def default_step(self) -> dict[str, Any]:
        """What `make run` gives anyone who has a card: Muon, items and `small`, with its update in a graph."""
        return self._bench(DEFAULT_PRESET, *self._size.torch)

    def maze(self) -> dict[str, Any]:
        """With a small buffer, so that replays begin at once."""
        return self._bench("maze-published", "teacher.capacity=64", *self._size.maze)

    def _bench(self, *config: str) -> dict[str, Any]:
        return json.loads(self._output(start("ued", "bench", *config, "--rounds", 3, "--json")))["step"]

    def training(self) -> dict[str, Any]:
        """The budget is what 90,000 steps a second would play, so that the learning rate anneals with it."""
        size = self._size
        budget = 90_000 * size.training_seconds
        process = start(
            "ued", "train", "frontier-gpu", *size.torch, f"steps={budget}", "eval.episodes=0", "--out", self._run
        )
        while not self._run.metrics_file.exists() and process.poll() is None and time.monotonic() < self._ends:
            time.sleep(0.1)
        with suppress(subprocess.TimeoutExpired):
            process.wait(min(size.training_seconds, self._ends - time.monotonic() - FOR_GAMES))
        while not self._run.metrics and process.poll() is None and time.monotonic() < self._ends:
            time.sleep(0.1)
        was_cut = process.poll() is None
        process.terminate()
        self._output(process, 128 + signal.SIGTERM if was_cut else 0)
        return {"budget": budget} | speed_of(self._run)

    def skills(self) -> dict[str, Any]:
        return self._evaluate("minihack-skills-val", "solved")

    def nethack(self) -> dict[str, Any]:
        return self._evaluate("nethack-val", "depth")

    def _evaluate(self, suite: str, figure: str) -> dict[str, Any]:
        arguments = "--suite", suite, "--episodes", self._size.games, "--workers", self._size.workers, "--json"
        summary = json.loads(self._output(start("ued", "eval", self._run, *arguments)))["summary"]
        return {key: summary[key] for key in ("episodes", figure, f"{figure}_ci95")}


def main() -> None:
    has_gpu = torch.cuda.is_available()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--out", type=Path, default=ROOT / ("experiments/results/gpu.json" if has_gpu else "runs/gpu-check.json")
    )
    size = ON_A_GPU if has_gpu else ON_A_CPU
    parser.add_argument("--training-seconds", type=int, default=size.training_seconds)
    given = parser.parse_args()
    out = given.out
    began = time.monotonic()
    figures: dict[str, Any] = {"device": torch.cuda.get_device_name() if has_gpu else "cpu", "torch": torch.__version__}
    figures["cores"] = len(os.sched_getaffinity(0))
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        check = Check(size._replace(training_seconds=given.training_seconds), Path(folder))
        # The training comes late, since it is what gives way when time is short.
        parts: list[Callable[[], dict[str, Any]]] = [check.compiling, check.tests, check.default_step]
        parts += [check.maze, check.training, check.skills, check.nethack]
        for part in parts:
            try:
                figures[part.__name__] = part()
            except Exception as error:  # the other parts are still worth the machine's time
                figures.setdefault("failed", {})[part.__name__] = str(error)
            out.write_text(json.dumps(figures | {"seconds": round(time.monotonic() - began)}, indent=1) + "\n")
    print(out.read_text())
    sys.exit("failed" in figures)


if __name__ == "__main__":
    main()
