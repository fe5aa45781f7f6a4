"""Writing a file so that a crash leaves either the old one or the new one."""

import errno
import os
import secrets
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
            if error.errno == errno.EFBIG:
                name = error.filename or f"a file of {folder}"
                raise UedError(f"{name} is larger than this process may write. Raise `ulimit -f`, and {then}") from None
            if error.errno not in (errno.ENOSPC, errno.EDQUOT):
                raise
            raise UedError(f"the disk or the quota of {folder} is full. Free some space, and {then}") from None


@contextmanager
def _written_beside(path: Path, data: bytes | str, mark: str = "") -> Iterator[Path]:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}{mark}.partial")
    try:
        with partial.open("wb") as file:
            # The text may quote a file's name that is not UTF-8.
            file.write(data.encode(errors="backslashreplace") if isinstance(data, str) else data)
            file.flush()
            os.fsync(file.fileno())
        yield partial
    except OSError as error:
        raise type(error)(error.errno, error.strerror, str(path)) from None
    finally:
        partial.unlink(missing_ok=True)


def write_atomically(path: Path, data: bytes | str) -> None:
    with _written_beside(path, data) as partial:
        partial.replace(path)


def write_new(path: Path, data: bytes | str) -> bool:
    """Returns False, and changes nothing, if the name is taken, even by another process at this moment."""
    with _written_beside(path, data, secrets.token_hex(4)) as partial:
        try:
            path.touch(exist_ok=False)
        except FileExistsError:
            return False
        partial.replace(path)
    return True
