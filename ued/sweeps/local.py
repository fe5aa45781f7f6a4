"""Runs a sweep's runs as processes on this machine. Each stops when whoever started it has gone."""

import os
import queue
import signal
import subprocess
import sys
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path
from typing import Any, Self

from ued.config.reading import dump_yaml
from ued.core import InputError
from ued.io.atomic import write_atomically
from ued.runs.folder import Run
from ued.workers.nursery import die_with, new_lifeline

NO_GPU = {"CUDA_VISIBLE_DEVICES": "", "JAX_PLATFORMS": "cpu"}
Outcome = tuple[str, str | None]  # a run's name, and why it failed


def without_gpus(config: Mapping[str, Any]) -> dict[str, str]:
    """The environment of a run that was given none. One that names its device has been given that."""
    return {} if config["device"].startswith("cuda") else NO_GPU


class RunProcess:
    """Trains, or resumes what is in the folder already. Its config and its output are files in `logs`."""

    def __init__(self, run: Run, config: Mapping[str, Any], logs: Path, environment: Mapping[str, str]) -> None:
        config_file, self.log = logs / f"{run.path.name}.yaml", logs / f"{run.path.name}.log"
        write_atomically(config_file, dump_yaml(config))
        arguments = ["resume", run.path] if run.config_file.exists() else ["train", config_file, "--out", run.path]
        command: list[Any] = [sys.executable, "-P", "-m", "ued", *arguments]
        self._lifeline, far_end = new_lifeline()
        with far_end, self.log.open("wb") as log:
            self.process = subprocess.Popen(
                command, stdout=log, stderr=log, env={**os.environ, **environment}, pass_fds=[far_end.fileno()]
            )
            die_with(far_end.fileno(), self.process.pid, signal.SIGTERM)  # on which it saves first

    def last_words(self) -> str:
        return (self.log.read_text(errors="replace").strip().splitlines() or [""])[-1]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._lifeline.close()
        self.process.wait()


def _gpu_shares(gpus_per_run: float) -> list[str]:
    """The value of CUDA_VISIBLE_DEVICES for each run that fits at once."""
    import torch

    count = torch.cuda.device_count()
    visible = os.environ.get("CUDA_VISIBLE_DEVICES", ",".join(map(str, range(count)))).split(",")[:count]
    if gpus_per_run > count:
        raise InputError(f"gpus_per_run={gpus_per_run}, but torch finds {count} GPUs")
    if gpus_per_run < 1:
        return visible * int(1 / gpus_per_run)
    size = int(gpus_per_run)
    return [",".join(visible[first : first + size]) for first in range(0, count - size + 1, size)]


def run_locally(
    runs: Mapping[str, dict[str, Any]], out: Path, parallel: int | None, gpus_per_run: float
) -> Iterator[Outcome]:
    cores_per_run = max(config["workers"] for config in runs.values())
    parallel = parallel or max(1, len(os.sched_getaffinity(0)) // cores_per_run)
    places: queue.SimpleQueue[dict[str, str]] = queue.SimpleQueue()
    for place in [{"CUDA_VISIBLE_DEVICES": s} for s in _gpu_shares(gpus_per_run)] if gpus_per_run else [{}] * parallel:
        places.put(place)

    def execute(name: str) -> Outcome:
        place = places.get()
        try:
            with RunProcess(Run(out / name), runs[name], out / "logs", place or without_gpus(runs[name])) as training:
                status = training.process.wait()
        finally:
            places.put(place)
        return name, f"{training.last_words()} (status {status}, log in {training.log})" if status else None

    pool = ThreadPoolExecutor(parallel)
    try:
        for finished in as_completed([pool.submit(execute, name) for name in runs]):
            yield finished.result()
    finally:
        pool.shutdown(cancel_futures=True)
