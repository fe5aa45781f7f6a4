"""Scratch folders under TMPDIR. They may be deleted at any time, and those of dead runs are cleared."""

import fcntl
import os
import shutil
import socket
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from ued.core import UedError
from ued.io.resources import explaining_shortages

Result = TypeVar("Result")

_PREFIX, _MARK = "ued-", "owner.lock"
_ATTEMPTS = 10
_locks: dict[Path, int] = {}  # this process's folders, and the descriptors that mark them as live


def _signature(folder: Path) -> bytes:
    """A copy of the folder has another name, and another machine's lock may not be visible here."""
    return f"ued scratch folder {folder.name} on {socket.gethostname()}\n".encode()


def _mark(folder: Path) -> None:
    if folder in _locks:
        os.close(_locks.pop(folder))
    lock = _locks[folder] = os.open(folder / _MARK, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o600)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX)
    except OSError:  # a file system without locks: unsigned, the folder is never taken for a dead run's
        return
    os.write(lock, _signature(folder))  # only now, so that a signed folder without a lock is always dead


def _clear_if_dead(folder: Path) -> None:
    if folder.is_symlink() or folder.stat().st_uid != os.getuid() or not (folder / _MARK).is_file():
        return
    with open(folder / _MARK, "r+b") as mark:
        if mark.read(1024) == _signature(folder):
            fcntl.flock(mark, fcntl.LOCK_EX | fcntl.LOCK_NB)  # raises while its run lives
            shutil.rmtree(folder)


def _temporary_root() -> Path:
    try:
        root = Path(tempfile.gettempdir()).absolute()
    except FileNotFoundError:
        raise UedError("no temporary folder can be written to. Free some space, or set TMPDIR.") from None
    root.mkdir(parents=True, exist_ok=True)
    return root


def make_scratch() -> Path:
    """A folder that is this process's until `remove_scratch`."""
    root = _temporary_root()
    for other in root.glob(f"{_PREFIX}*"):
        with suppress(OSError):
            _clear_if_dead(other)
    folder = Path(tempfile.mkdtemp(prefix=_PREFIX, dir=root))
    try:
        _mark(folder)
    except OSError:
        remove_scratch(folder)
        raise
    return folder


def remove_scratch(folder: Path) -> None:
    if folder in _locks:
        os.close(_locks.pop(folder))
    shutil.rmtree(folder, ignore_errors=True)


def restore_scratch(folder: Path) -> Path:
    """Make it again if it was deleted."""
    folder.mkdir(0o700, parents=True, exist_ok=True)
    if folder in _locks and not (folder / _MARK).exists():
        _mark(folder)
    return folder


def in_scratch(scratch: Path | None, work: Callable[[Path], Result]) -> Result:
    """Do `work` in an empty folder inside `scratch` or TMPDIR, and again if it is interrupted or loses its files."""
    for _ in range(_ATTEMPTS):
        with explaining_shortages():
            try:
                parent = restore_scratch(scratch) if scratch else _temporary_root()
                with tempfile.TemporaryDirectory(dir=parent, ignore_cleanup_errors=True) as folder:
                    return work(Path(folder))
            except (FileNotFoundError, FileExistsError, InterruptedError) as error:
                lost = error
    raise UedError(f"scratch files keep vanishing ({lost}). Set TMPDIR to a folder that nothing cleans.")
