"""Runs a sweep's runs on a Ray cluster. Files travel through Ray, so the nodes need no shared disk."""

import logging
import os
import signal
import socket
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ued.analysis.reporting.report import write_report
from ued.core import InputError
from ued.runs.checkpoints import KEPT
from ued.runs.folder import Run
from ued.runs.inputs import files_named_in
from ued.sweeps.local import Outcome
from ued.sweeps.node import News, pack, train_on_node, unpack

TRIES = 3  # of a run that is killed, or whose node dies
_FIRST_WITH_TOKENS = 2, 52
_RECORDED_SUFFIXES = (".npz", ".bz2", ".xlogfile")
_RECORDED_NAMES = ("student.safetensors", "fingerprints.safetensors", "recording.json")


def _inputs(config: Mapping[str, Any]) -> dict[str, list[Path]]:
    """The files of each plug-in, set of levels, student and folder of demonstrations that a config names."""
    named = files_named_in(config)
    for name in filter(os.path.exists, [*config["demonstrations"], config["student"]["init"] or ""]):
        inside = [
            f for f in Path(name).rglob("*") if f.suffix.lower() in _RECORDED_SUFFIXES or f.name in _RECORDED_NAMES
        ]
        named[name] = inside if os.path.isdir(name) else [Path(name)]
    return named


def _receive(news: News, run: Run) -> None:
    unpack(news.files, run.path)
    for old in sorted(run.checkpoints.glob("*.safetensors"))[:-KEPT]:
        old.unlink()
    if news.status == 0:
        write_report(run, out=run.report_file)


def _connect(address: str) -> Any:
    host, _, port = address.rpartition(":")
    if address != "auto":
        try:  # Ray itself would retry for many minutes
            socket.create_connection((host.strip("[]"), int(port)), timeout=10).close()
        except (OSError, ValueError, OverflowError) as error:
            raise InputError(f"no Ray cluster answers at '{address}' (expected HOST:PORT or auto): {error}") from None
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    if host in ("127.0.0.1", "localhost", "[::1]"):
        # Otherwise Ray swaps a loopback address for the machine's public one, and this process listens there.
        os.environ.setdefault("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
    try:
        import ray
    except ImportError:
        raise InputError("--ray needs Ray: install this package with its extra, as in pip install '.[ray]'") from None
    if tuple(map(int, ray.__version__.split(".")[:2])) < _FIRST_WITH_TOKENS:
        raise InputError(f"Ray {ray.__version__} has no authentication. Install 2.52 or later.")
    try:
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (ConnectionError, ray.exceptions.RayError) as error:
        raise InputError(f"cannot join the Ray cluster at '{address}': {error}") from None
    return ray


def run_on_ray(runs: Mapping[str, dict[str, Any]], out: Path, address: str, gpus_per_run: float) -> Iterator[Outcome]:
    ray = _connect(address)
    try:
        nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
        cpus = max(config["workers"] for config in runs.values())
        if not any(node.get("CPU", 0) >= cpus and node.get("GPU", 0) >= gpus_per_run for node in nodes):
            raise InputError(f"no node of the cluster has the {cpus} CPUs and {gpus_per_run} GPUs that a run asks for")
        yield from _run_all(ray, runs, out, gpus_per_run)
    finally:
        ray.shutdown()


def _run_all(ray: Any, runs: Mapping[str, dict[str, Any]], out: Path, gpus_per_run: float) -> Iterator[Outcome]:
    # Tries are counted here, since Ray's own would begin again from nothing, and have no limit where memory ran out.
    train = ray.remote(num_gpus=gpus_per_run, max_retries=0)(train_on_node)
    stored: dict[str, Any] = {}  # each input once, for all runs
    pending: dict[Any, str] = {}
    tries = Counter[str]()

    def submit(name: str) -> None:
        inputs = _inputs(runs[name])
        for path in inputs.keys() - stored.keys():
            stored[path] = ray.put({str(file): file.read_bytes() for file in inputs[path]})
        started = pack(out / name, {}) if Run(out / name).config_file.exists() else {}
        remote = train.options(num_cpus=runs[name]["workers"]).remote
        pending[remote(name, runs[name], {path: stored[path] for path in inputs}, started)] = name
        tries[name] += 1

    for name in runs:
        submit(name)
    while pending:
        (stream,), _ = ray.wait(list(pending))
        try:
            news = ray.get(next(stream))
        except ray.exceptions.RayError as error:
            news = News({}, -signal.SIGKILL, f"{type(error).__name__}: {str(error).strip().splitlines()[-1]}")
        _receive(news, Run(out / pending[stream]))
        if news.status is not None:
            name, was_stopped = pending.pop(stream), not 0 <= news.status < 128
            if was_stopped and tries[name] < TRIES:
                submit(name)
            else:
                yield name, f"{news.last_words} (status {news.status})" if news.status else None
