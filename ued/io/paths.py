"""Paths that a user typed, or that are made up for them. A file that we did not write is never replaced."""

import itertools
import os
from collections.abc import Iterable
from pathlib import Path

from ued.core import InputError

_LONGEST_NAME, _LONGEST_PATH = 255, 4000  # bytes
MAKER = "ued-frontier"  # in the metadata of our pictures
_SEARCHED = 2**26  # bytes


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


def check_replaceable(path: Path, signatures: Iterable[str] = (MAKER,)) -> None:
    """Whatever the command writes holds one of its `signatures`."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file.")
    if not path.exists():
        return
    with path.open("rb") as file:
        content = file.read(_SEARCHED) if path.is_file() else b"not a plain file"
    if content and not any(signature.encode() in content for signature in signatures):
        raise InputError(f"{path} exists, and this command did not write it. Choose another name, or remove it.")
