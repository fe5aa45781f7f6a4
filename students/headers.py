"""Finding a stored student, and reading what it says of itself."""

import functools
import hashlib
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from ued.core import InputError
from ued.io.formats import parse_versioned
from ued.io.paths import user_path

TASK = "task "  # begins the id of a registered task, among what a student was trained on
PRETRAINED = ("pretrained", "pretrained-descent", "pretrained-frontier")  # each is a folder beside this file


def is_pretrained(name: object) -> bool:
    """A user's own folder of that name comes first."""
    return isinstance(name, str) and name.lower() in PRETRAINED and not os.path.exists(name)


def student_file(name: str | os.PathLike[str]) -> Path:
    """`name` is a run folder, a student's file, or the name of a student that ships with the library."""
    path = Path(__file__).parent / str(name).lower() if is_pretrained(name) else user_path(name)
    return path / "student.safetensors" if path.is_dir() else path


def digest_of(weights: Mapping[str, np.ndarray]) -> str:
    """What an evaluation knows its student by."""
    digest = hashlib.blake2b(digest_size=8)
    for name in sorted(weights):
        digest.update(name.encode() + weights[name].tobytes())
    return digest.hexdigest()


def weights_digest(path: Path) -> str | None:
    """None if there is no student in that file."""
    try:
        status = path.stat()
        return _digest_of_file(path, status.st_ino, status.st_mtime_ns)
    except (OSError, safetensors.SafetensorError):
        return None


@functools.lru_cache(1024)
def _digest_of_file(path: Path, *version: int) -> str:
    return digest_of(safetensors.numpy.load_file(path))


def read_header(path: Path) -> dict[str, Any]:
    try:
        with safetensors.safe_open(path, "numpy") as file:
            header = parse_versioned("student", file.metadata()["ued"], path)
        header["network"]["name"], header["spec"]["observation"], header["trained_on"]
    except (OSError, safetensors.SafetensorError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"cannot read a student from {path}: {error}") from None
    return header
