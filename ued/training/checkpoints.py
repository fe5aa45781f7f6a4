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
from ued.snapshot import load_state, save_state
from ued.training.files import is_partial, write_atomically

FORMAT_VERSION = 1
KEPT = 2


def _checksum(tensors: dict[str, np.ndarray]) -> np.ndarray:
    digest = hashlib.sha256()
    for name in sorted(tensors):
        digest.update(f"{name} {tensors[name].dtype} {tensors[name].shape}".encode() + tensors[name].tobytes())
    return np.frombuffer(digest.digest(), np.uint8)


def save_checkpoint(folder: Path, steps: int, state: dict[str, Any]) -> None:
    tree, arrays = save_state(state)
    document = zlib.compress(json.dumps({"version": FORMAT_VERSION, "state": tree}).encode(), 1)
    tensors = {str(index): array for index, array in enumerate(arrays)} | {"json": np.frombuffer(document, np.uint8)}
    data = safetensors.numpy.save(tensors | {"sha256": _checksum(tensors)})
    write_atomically(folder / f"{steps:012d}.safetensors", data)
    for old in sorted(folder.glob("*.safetensors"))[:-KEPT] + list(filter(is_partial, folder.iterdir())):
        old.unlink()


def load_checkpoint(folder: Path, fresh: dict[str, Any]) -> dict[str, Any]:
    """The newest checkpoint that is whole."""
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
        document = json.loads(zlib.decompress(tensors.pop("json").tobytes()))
        if document["version"] > FORMAT_VERSION:
            raise InputError(f"{path} has format {document['version']}, from a later release. Upgrade ued.")
        for file in damaged:  # or pruning would keep them in place of whole ones
            file.replace(file.with_suffix(".damaged"))
        return load_state(document["state"], [tensors[str(index)] for index in range(len(tensors))], fresh)
    raise InputError(f"{folder} holds no whole checkpoint to resume from")
