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
import warnings
import weakref
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from ued.core import UedError
from ued.nethack.pool import channel
from ued.nethack.pool.serving import DONE, FATAL, WorkerSetup

START_UP_SECONDS = 300
MAX_LOSSES = 5  # in a row, with no game to blame and no ordinary order between them
GAMES_PER_WORKER = 25_000  # NetHack leaks a little with each game, so a worker is then exchanged for a new one
DESCRIPTORS_PER_WORKER, SPARE_DESCRIPTORS = 8, 12  # in the parent, with those of a compiler for each
# Not `multiprocessing`, which would import the user's script again and demand a __main__ guard.
_WORKER = "import sys; sys.path.insert(0, sys.argv[2]); from ued.nethack.pool.serving import main; main()"


class WorkerError(UedError):
    """A worker failed, and another would do no better."""


class WorkerLostError(Exception):
    """A worker crashed or hung, and is gone."""


def release(resources: ExitStack, owner: int) -> None:
    if os.getpid() == owner:  # a forked child must leave its parent's games alone
        resources.close()


def lost_too_often(loss: WorkerLostError) -> WorkerError:
    return WorkerError(f"a worker was lost {MAX_LOSSES} times in a row, with no game to blame: {loss}")


def warn_of_loss(reason: str) -> None:
    message = f"A worker is being replaced, and its games restored: {reason}. Later losses are only counted."
    warnings.warn(message, RuntimeWarning, stacklevel=1)


def shares_of(slots: int, workers: int) -> list[range]:
    """Nearly equal, and none empty."""
    count = min(slots, workers)
    return [range(slots * index // count, slots * (index + 1) // count) for index in range(count)]


class WorkerProcess:
    """Starts in the background. `send` never fails: what went wrong is raised by the `wait` that follows.

    `opener` is the "module:function" that is given `setup` there, and returns the function that carries out an order.
    It has hung if it is silent for `patience` seconds, and the number that `progress` gives has not changed in them.
    """

    def __init__(self, opener: str, setup: WorkerSetup, patience: float, progress: Callable[[], int] = int) -> None:
        self._patience, self._progress, self._ready = patience, progress, False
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
                    [sys.executable, "-P", "-c", _WORKER, str(theirs.fileno()), str(Path(__file__).parents[3])],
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
            channel.send(self._connection, pickle.dumps((opener, setup)))

    def wait_until_ready(self) -> None:
        if not self._ready:
            self._receive(START_UP_SECONDS)
            self._ready = True

    def send(self, order: Any) -> None:
        try:
            self.wait_until_ready()
            channel.send(self._connection, pickle.dumps(order) if order else b"")
        except WorkerLostError as loss:
            self._loss = loss
        except BlockingIOError:
            self._loss = self._hung(self._patience)
        except ConnectionError:
            self._loss = self._crashed()

    def wait(self) -> Any:
        """The reply to the last order."""
        if self._loss:
            raise self._loss
        return self._receive(self._patience)

    def _receive(self, seconds: float) -> Any:
        progress = self._progress()
        while not self._poll.poll(min(seconds, 1e6) * 1000):
            earlier, progress = progress, self._progress()
            if progress == earlier:
                raise self._hung(seconds)
        try:
            reply = channel.receive(self._connection)
        except ConnectionError:
            raise self._crashed() from None
        if not reply:
            return None
        if reply.startswith(DONE):
            return pickle.loads(reply[1:])
        self.close()
        raise (WorkerError if reply.startswith(FATAL) else WorkerLostError)(reply[1:].decode())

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
