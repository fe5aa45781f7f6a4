"""Files that a user names as a command's output. One that the command did not write is never replaced."""

from collections.abc import Iterable
from pathlib import Path

from ued.core import InputError

MAKER = "ued-frontier"  # in the metadata of our pictures
_SEARCHED = 2**26  # bytes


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
