"""Writing a file so that a crash leaves either the old one or the new one."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ued.core import UedError
from ued.io.resources import explaining_shortages


def is_partial(path: Path) -> bool:
    """Whether it is only what a crash left of a file that was being written."""
    return path.name.startswith(".") and path.suffix == ".partial"


@contextmanager
def explaining_full_disk(folder: Path, then: str) -> Iterator[None]:
    """`then` says what to do once there is space."""
    with explaining_shortages():
        try:
            yield
        except OSError as error:
            if error.errno not in (errno.ENOSPC, errno.EDQUOT):
                raise
            raise UedError(f"the disk or the quota of {folder} is full. Free some space, and {then}") from None


def write_atomically(path: Path, data: bytes | str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    try:
        with partial.open("wb") as file:
            # The text may quote a file's name that is not UTF-8.
            file.write(data.encode(errors="backslashreplace") if isinstance(data, str) else data)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
