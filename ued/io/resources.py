"""Shared memory, descriptors and disk space, and what to tell a user who runs out of them."""

import errno
import mmap
import os
import resource
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from numpy.typing import DTypeLike

from ued.core import UedError

_LARGEST_KEPT = 31 * 2**20  # glibc's limit is 32 MB


def memory_file(content: bytes) -> int:
    """A descriptor of a file with no name, which is freed with its last user, however that process ends."""
    file, written = os.memfd_create("ued"), 0
    try:
        while written < len(content):
            written += os.pwrite(file, content[written:], written)
    except OSError:
        os.close(file)
        raise
    return file


def empty_memory_file(size: int) -> int:
    """Of zeros, which take no memory until they are written to."""
    file = memory_file(b"")
    os.ftruncate(file, size)
    return file


def keep_freed_memory() -> None:
    """glibc hands freed memory back to the system, so each gradient step would fault its megabytes in again, which
    takes a third of its time. Freeing one large block raises, to that block's size, how much it keeps.
    """
    np.empty(_LARGEST_KEPT, np.uint8)


def read_memory_file(file: int) -> bytes:
    return os.pread(file, os.fstat(file).st_size, 0)


def shared_array(file: int, dtype: DTypeLike) -> np.ndarray:
    """The whole of a file, as every process that maps it sees it."""
    return np.frombuffer(mmap.mmap(file, 0), dtype)


def _too_few_descriptors() -> UedError:
    limit = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return UedError(
        f"too few file descriptors: the limit is {limit}, and each game of a worker needs one. "
        "Raise it with `ulimit -n`, or use fewer student.slots."
    )


@contextmanager
def explaining_shortages() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno in (errno.EMFILE, errno.ENFILE):
            raise _too_few_descriptors() from None
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            folder = tempfile.tempdir or os.environ.get("TMPDIR", "/tmp")
            raise UedError(f"the disk of {folder} is full. Free some space, or set TMPDIR to another disk.") from None
        raise


def reserve_descriptors(count: int) -> None:
    """Make sure that this process may open `count` more files."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    try:
        needed = len(os.listdir("/proc/self/fd")) + count
    except OSError:  # not even one is left
        needed = soft + count
    if needed > soft:
        resource.setrlimit(resource.RLIMIT_NOFILE, (hard, hard))
    if needed > hard:
        raise _too_few_descriptors()


def share_the_gpu() -> None:
    """Call before JAX first runs. It would otherwise take three quarters of every card, used or not."""
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
