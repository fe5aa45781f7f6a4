"""Runs a sweep's runs as processes on this machine."""

import os
import queue
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path
from typing import Any

from ued.core import InputError
from ued.runs.folder import Run
from ued.sweeps.processes import RunProcess, without_gpus

Outcome = tuple[str, str | None]  # a run's name, and why it failed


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
