"""Runs a sweep's runs on a Ray cluster. Files travel through Ray, so the nodes need no shared disk."""

import logging
import os
import socket
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ued.config.reading import dump_yaml
from ued.core import InputError, UedError
from ued.io.atomic import write_atomically
from ued.levels.sources import EVERY_SUFFIX
from ued.runs.folder import Run
from ued.sweeps.local import Outcome

RETRIES = 3  # of a run whose node dies
_SENT_SUFFIXES = (*EVERY_SUFFIX, ".npz", ".bz2", ".xlogfile")
_SENT_NAMES = ("student.safetensors", "fingerprints.safetensors", "recording.json")
Files = dict[str, bytes]


def _pack(folder: Path) -> Files:
    return {str(file.relative_to(folder)): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def _unpack(files: Files, folder: Path) -> None:
    # The report marks a run as finished, so it goes last.
    for name in sorted(files, key=lambda name: name == "report.html"):
        if not (folder / name).resolve().is_relative_to(folder.resolve()):
            raise UedError(f"a node sent the file {name}, which lies outside the run")
        write_atomically(folder / name, files[name])


def _inputs(value: Any) -> Files:
    """The plug-ins, levels, students and demonstrations that a config names, by their absolute paths."""
    if isinstance(value, dict | list):
        parts = map(_inputs, value.values() if isinstance(value, dict) else value)
        return {name: data for part in parts for name, data in part.items()}
    if not (isinstance(value, str) and value.startswith("/")):
        return {}
    path = Path(value.rpartition(":")[0] if ".py:" in value else value)
    files = [path]
    if os.path.isdir(path):
        files = [file for file in path.rglob("*") if file.suffix.lower() in _SENT_SUFFIXES or file.name in _SENT_NAMES]
    return {str(file): file.read_bytes() for file in files if os.path.isfile(file)}


def _relocate(value: Any, inputs: Files, root: Path) -> Any:
    if isinstance(value, dict):
        return {key: _relocate(item, inputs, root) for key, item in value.items()}
    if isinstance(value, list):
        return [_relocate(item, inputs, root) for item in value]
    sent = isinstance(value, str) and value.startswith("/") and any(n.startswith(value.split(":")[0]) for n in inputs)
    return f"{root}{value}" if sent else value


def _train_on_node(name: str, config: dict[str, Any], inputs: Files, started: Files) -> Files | str:
    """The run folder's files, or why the run failed."""
    from ued.analysis.report import write_report
    from ued.training.launch import resume, train

    with tempfile.TemporaryDirectory(prefix="ued-run-") as scratch:
        run, root = Run(Path(scratch, "runs", name)), Path(scratch, "inputs")
        _unpack({path.lstrip("/"): data for path, data in inputs.items()}, root)
        _unpack(started, run.path)
        here = run.config_file if started else Path(scratch, "config.yaml")
        write_atomically(here, dump_yaml(_relocate(config, inputs, root)))
        try:
            resume(run, progress=False) if started else train(here, out=run, progress=False)
        except Exception as error:
            return f"{type(error).__name__}: {error}"
        if inputs:  # name the user's own paths again, not this node's copies
            for file in (run.config_file, *run.path.glob("eval/*.json")):
                write_atomically(file, file.read_text(encoding="utf-8").replace(str(root), ""))
            write_report(run, out=run.report_file)
        return _pack(run.path)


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
        train = ray.remote(num_gpus=gpus_per_run, max_retries=RETRIES, max_calls=1)(_train_on_node)
        pending = {}
        for name, config in runs.items():
            started = _pack(out / name) if Run(out / name).config_file.exists() else {}
            pending[train.options(num_cpus=config["workers"]).remote(name, config, _inputs(config), started)] = name
        while pending:
            (done,), _ = ray.wait(list(pending))
            name = pending.pop(done)
            try:
                files = ray.get(done)
            except ray.exceptions.RayError as error:
                files = f"{type(error).__name__}: {str(error).strip().splitlines()[-1]}"
            if not isinstance(files, str):
                _unpack(files, out / name)
            yield name, files if isinstance(files, str) else None
    finally:
        ray.shutdown()
