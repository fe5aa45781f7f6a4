"""Checkpoints: one safetensors file each, written atomically, with a version and a checksum."""

import hashlib
import json
import warnings
import zlib
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from ued.core import InputError
from ued.io.atomic import is_partial, write_atomically
from ued.io.formats import parse_versioned, versioned
from ued.io.state import load_state, save_state
from ued.runs.migrations import rearrange_format_1, retag_format_1

KEPT = 2


def _checksum(tensors: dict[str, np.ndarray]) -> np.ndarray:
    digest = hashlib.sha256()
    for name in sorted(tensors):
        digest.update(f"{name} {tensors[name].dtype} {tensors[name].shape}".encode() + tensors[name].tobytes())
    return np.frombuffer(digest.digest(), np.uint8)


def save_checkpoint(folder: Path, steps: int, state: dict[str, Any]) -> None:
    tree, arrays = save_state(state)
    document = zlib.compress(json.dumps(versioned("checkpoint", {"state": tree})).encode(), 1)
    tensors = {str(index): array for index, array in enumerate(arrays)} | {"json": np.frombuffer(document, np.uint8)}
    data = safetensors.numpy.save(tensors | {"sha256": _checksum(tensors)})
    write_atomically(folder / f"{steps:012d}.safetensors", data)
    for old in sorted(folder.glob("*.safetensors"))[:-KEPT] + list(filter(is_partial, folder.iterdir())):
        old.unlink()


def _restore(document: dict[str, Any], arrays: list[np.ndarray], teacher: Any) -> dict[str, Any]:
    is_format_1 = document["version"] == 1
    tree = retag_format_1(document["state"], arrays) if is_format_1 else document["state"]
    state: dict[str, Any] = load_state(tree, arrays, {"teacher": teacher})
    if type(state["teacher"]) is not type(teacher):
        stored, given = type(state["teacher"]).__name__, type(teacher).__name__
        raise InputError(f"the checkpoint holds the state of a {stored}, and the teacher is a {given}")
    return rearrange_format_1(state) if is_format_1 else state


def load_checkpoint(folder: Path, teacher: Any) -> dict[str, Any]:
    """The newest checkpoint that is whole. The teacher's state is poured into `teacher`."""
    damaged = []
    for path in sorted(folder.glob("*.safetensors"), reverse=True):
        try:
            tensors = safetensors.numpy.load(path.read_bytes())
            whole = np.array_equal(tensors.pop("sha256"), _checksum(tensors))
        except (safetensors.SafetensorError, KeyError, ValueError):
            whole = False
        if not whole:
            warnings.warn(f"{path} is damaged; trying the checkpoint before it", stacklevel=2)
            damaged.append(path)
            continue
        document = parse_versioned("checkpoint", zlib.decompress(tensors.pop("json").tobytes()), path)
        for file in damaged:  # or pruning would keep them in place of whole ones
            file.replace(file.with_suffix(".damaged"))
        arrays = [tensors[str(index)] for index in range(len(tensors))]
        return _restore(document, arrays, teacher)
    raise InputError(f"{folder} holds no whole checkpoint to resume from")
