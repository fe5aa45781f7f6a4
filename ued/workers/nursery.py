"""The parent's end of the process that forks its workers. Only the first then pays a second for its imports.

It is not `multiprocessing`'s fork server, which would import the user's script again and demand a __main__ guard.
"""

import fcntl
import itertools
import os
import pickle
import signal
import socket
import subprocess
import sys
import weakref
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

_COMMAND = "import sys; sys.path.insert(0, sys.argv[2]); from ued.workers.forking import main; main()"
FORK, REAP = "fork", "reap"

_tickets = itertools.count()
_lifelines: weakref.WeakSet[socket.socket] = weakref.WeakSet()


def new_lifeline() -> tuple[socket.socket, socket.socket]:
    """Our end, and the end for `die_with`."""
    ours, theirs = socket.socketpair()
    _lifelines.add(ours)
    return ours, theirs


def die_with(lifeline: int, process: int, number: int = signal.SIGKILL) -> None:
    """The kernel kills the process when the other end closes: however we die, and even if it hangs or is stopped."""
    fcntl.fcntl(lifeline, fcntl.F_SETOWN, process)
    fcntl.fcntl(lifeline, fcntl.F_SETSIG, number)
    fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)


class Nursery:
    """Each request is one message that brings its own socket for the answer, so threads need no lock."""

    def __init__(self) -> None:
        self._requests, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._lifeline, far_end = new_lifeline()
        with theirs, far_end:
            for end in (self._requests, theirs):
                end.setblocking(True)  # whatever default the user has set
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-c", _COMMAND, str(theirs.fileno()), str(Path(__file__).parents[2])],
                pass_fds=(theirs.fileno(), far_end.fileno()),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
            )
            die_with(far_end.fileno(), self.process.pid)

    def fork(self, connection: int, lifeline: int, inherited: Sequence[int]) -> int:
        """Returns the worker's ticket at once. It will have these descriptors under the same numbers."""
        ticket, descriptors = next(_tickets), [connection, lifeline, *inherited]
        self._ask((FORK, ticket, descriptors), descriptors)
        return ticket

    def reap(self, ticket: int, seconds: float) -> int | None:
        """Kill a worker, and wait this long for its exit status."""
        ours, theirs = socket.socketpair()
        with ours:
            with theirs:
                self._ask((REAP, ticket, []), [theirs.fileno()])
            ours.settimeout(seconds)
            with suppress(OSError, ValueError):
                return int(ours.recv(32))
        return None

    def _ask(self, request: tuple[str, int, list[int]], descriptors: list[int]) -> None:
        try:
            socket.send_fds(self._requests, [pickle.dumps(request)], descriptors)
        except ConnectionError:  # the socket for the answer is then found closed
            self.process.wait()  # it is dying, and the next request must go to another


_current: list[Nursery] = []


def nursery() -> Nursery:
    """This process's, and a new one if that has died."""
    if not _current or _current[0].process.poll() is not None:
        _current[:] = [Nursery()]
    return _current[0]


def _disown() -> None:
    """A forked child must neither use its parent's workers nor keep them alive."""
    _current.clear()
    for lifeline in _lifelines:
        lifeline.close()


os.register_at_fork(after_in_child=_disown)
