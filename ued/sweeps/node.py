"""One run on a node of a Ray cluster, which need share no disk with the machine that asked for it."""

import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from ued.config.reading import dump_yaml
from ued.core import UedError
from ued.io.atomic import is_partial, write_atomically
from ued.runs.folder import Run
from ued.runs.inputs import replace_paths
from ued.sweeps.local import RunProcess, without_gpus

Files = dict[str, bytes]
_SECONDS_BETWEEN_LOOKS = 1


class News(NamedTuple):
    files: Files  # of the run folder, that are new or have changed
    status: int | None = None  # once the run has ended
    last_words: str = ""


def pack(folder: Path, sent: dict[Path, int]) -> Files:
    """What has changed since the times in `sent`. Checkpoints are read first, so no log is older than they are."""
    files = {}
    for file in sorted(folder.rglob("*"), key=lambda file: file.parent.name != "checkpoints"):
        with suppress(FileNotFoundError):  # the run goes on meanwhile
            if file.is_file() and not is_partial(file) and sent.get(file) != (time := file.stat().st_mtime_ns):
                files[str(file.relative_to(folder))], sent[file] = file.read_bytes(), time
    return files


def unpack(files: Files, folder: Path) -> None:
    for name in sorted(files, key=lambda name: name.startswith("checkpoints/")):
        if not (folder / name).resolve().is_relative_to(folder.resolve()):
            raise UedError(f"a node sent the file {name}, which lies outside the run")
        write_atomically(folder / name, files[name])


def _with_paths(files: Files, old: str, new: str) -> Files:
    """A node's copy of an input lies under its own root, and the user's files name the user's paths."""
    naming = [name for name in files if name == "inputs.json" or name.startswith("eval/")]
    return files | {name: files[name].replace(f'"{old}/'.encode(), f'"{new}/'.encode()) for name in naming}


def train_on_node(name: str, config: dict[str, Any], inputs: Mapping[str, Any], started: Files) -> Iterator[News]:
    """`inputs` gives Ray's reference to the files of each path in the config. News follows every checkpoint."""
    import ray

    with tempfile.TemporaryDirectory(prefix="ued-run-") as scratch:
        run, root = Run(Path(scratch, "runs", name)), f"{scratch}/inputs"
        for files in ray.get(list(inputs.values())):
            unpack({path.lstrip("/"): data for path, data in files.items()}, Path(root))
        here = replace_paths(config, {path: f"{root}{path}" for path in inputs})
        if started:
            unpack(_with_paths(started, "", root) | {"config.yaml": dump_yaml(here).encode()}, run.path)
        sent: dict[Path, int] = {}
        pack(run.path, sent)

        def news(status: int | None = None, last_words: str = "") -> News:
            files = _with_paths(pack(run.path, sent), root, "")
            files.pop(run.report_file.name, None)  # it names this node's paths, so it is written again
            own = {"config.yaml": dump_yaml(config).encode()} if "config.yaml" in files else {}
            return News(files | own, status, last_words)

        environment = {} if ray.get_gpu_ids() else without_gpus(config)
        with RunProcess(run, here, Path(scratch), environment) as training:
            while training.process.returncode is None:
                if set(run.checkpoints.glob("*.safetensors")) - set(sent):
                    yield news()
                with suppress(subprocess.TimeoutExpired):
                    training.process.wait(_SECONDS_BETWEEN_LOOKS)
            yield news(training.process.returncode, training.last_words())
