"""The parent's end of one worker process."""

import fcntl
import os
import pickle
import select
import signal
import socket
import struct
import subprocess
import sys
import weakref
from contextlib import suppress
from pathlib import Path

from ued.core import UedError
from ued.nethack import channel
from ued.nethack.worker import FATAL, Order, Setup

START_UP_SECONDS = 300
# Not `multiprocessing`, which would import the user's script again and demand a __main__ guard.
_WORKER = "import sys; sys.path.insert(0, sys.argv[2]); from ued.nethack.worker import main; main()"


class WorkerError(UedError):
    """A worker failed, and another would do no better."""


class WorkerLostError(Exception):
    """A worker crashed or hung, and is gone."""


class WorkerProcess:
    """Starts in the background. `send` never fails: what went wrong is raised by the `wait` that follows."""

    def __init__(self, setup: Setup, patience: float) -> None:
        self._patience, self._ready = patience, False
        self._loss: WorkerLostError | None = None
        ours, theirs = socket.socketpair()
        with ours, theirs:
            theirs.setblocking(True)
            # A stopped worker reads nothing, so sending must time out too.
            timeout = struct.pack("ll", *divmod(max(1, int(min(patience, 1e6) * 1e6)), 10**6))
            ours.setsockopt(socket.SOL_SOCKET, socket.SO_SNDTIMEO, timeout)
            self._lifeline, far_end = socket.socketpair()
            with far_end:
                self._process = subprocess.Popen(
                    [sys.executable, "-P", "-c", _WORKER, str(theirs.fileno()), str(Path(__file__).parents[2])],
                    pass_fds=(theirs.fileno(), far_end.fileno(), *setup.descriptors),
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                    env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
                )
                # The kernel kills the worker when our end closes: however we die, and even if it hangs or is stopped.
                fcntl.fcntl(far_end, fcntl.F_SETOWN, self._process.pid)
                fcntl.fcntl(far_end, fcntl.F_SETSIG, signal.SIGKILL)
                fcntl.fcntl(far_end, fcntl.F_SETFL, os.O_ASYNC)
            self._connection = socket.socket(fileno=ours.detach())
        self._connection.setblocking(True)  # whatever default the user has set
        _lifelines.add(self._lifeline)
        self.pid = self._process.pid
        self._poll = select.poll()
        self._poll.register(self._connection, select.POLLIN)
        with suppress(ConnectionError):
            channel.send(self._connection, pickle.dumps(setup))

    def wait_until_ready(self) -> None:
        if not self._ready:
            self._receive(START_UP_SECONDS)
            self._ready = True

    def send(self, order: Order) -> None:
        try:
            self.wait_until_ready()
            channel.send(self._connection, pickle.dumps(order) if order else b"")
        except WorkerLostError as loss:
            self._loss = loss
        except BlockingIOError:
            self._loss = self._hung(self._patience)
        except ConnectionError:
            self._loss = self._crashed()

    def wait(self) -> None:
        if self._loss:
            raise self._loss
        self._receive(self._patience)

    def _receive(self, seconds: float) -> None:
        if not self._poll.poll(min(seconds, 1e6) * 1000):
            raise self._hung(seconds)
        try:
            failure = channel.receive(self._connection)
        except ConnectionError:
            raise self._crashed() from None
        if failure:
            self.close()
            raise (WorkerError if failure.startswith(FATAL) else WorkerLostError)(failure[1:].decode())

    def _hung(self, seconds: float) -> WorkerLostError:
        self.close()
        return WorkerLostError(f"the game hung for {seconds:g} seconds")

    def _crashed(self) -> WorkerLostError:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(self._patience)  # for its own status, not that of our signal
        self.close()
        return WorkerLostError(f"the game crashed (its process ended with status {self._process.returncode})")

    def close(self) -> None:
        self._process.kill()  # it holds nothing that needs tidying
        self._process.wait()
        self._connection.close()
        self._lifeline.close()


_lifelines: weakref.WeakSet[socket.socket] = weakref.WeakSet()


def _drop_lifelines() -> None:
    """A forked child must not keep its parent's workers alive."""
    for lifeline in _lifelines:
        lifeline.close()


os.register_at_fork(after_in_child=_drop_lifelines)
