"""One run of a sweep as a process, which stops when whoever started it has gone."""

import os
import signal
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

from ued.config.reading import dump_yaml
from ued.io.atomic import write_atomically
from ued.nethack.pool.nursery import die_with, new_lifeline
from ued.runs.folder import Run

NO_GPU = {"CUDA_VISIBLE_DEVICES": "", "JAX_PLATFORMS": "cpu"}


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
