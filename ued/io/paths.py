"""The one place where a path that a user typed becomes a `Path`, and where one is made up for them."""

import itertools
import os
from pathlib import Path

from ued.core.errors import InputError

_LONGEST_NAME, _LONGEST_PATH = 255, 4000  # bytes


def user_path(name: str | os.PathLike[str]) -> Path:
    """With ~ expanded, where it names a home folder."""
    try:
        path = Path(os.path.expanduser(name))
        encoded = os.fsencode(path)
    except ValueError:
        encoded = b"\0"
    if b"\0" in encoded or len(encoded) > _LONGEST_PATH or max(map(len, encoded.split(b"/"))) > _LONGEST_NAME:
        raise InputError(f"{os.fspath(name)[:60]!r} cannot be the path of a file")
    return path


def unused_folder(name: str | os.PathLike[str]) -> Path:
    """As in runs/maze-3."""
    folders = (Path("runs") / f"{Path(name).stem}-{number}" for number in itertools.count(1))
    return next(folder for folder in folders if not folder.exists())
