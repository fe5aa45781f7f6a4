"""The parent's end of one worker process."""

import functools
import os
import pickle
import select
import socket
import struct
import sys
import warnings
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from typing import Any

from ued.core import UedError
from ued.nethack.pool import channel
from ued.nethack.pool.nursery import new_lifeline, nursery
from ued.nethack.pool.serving import DONE, FATAL, WorkerSetup

START_UP_SECONDS = 300
_QUIET_SECONDS = 8  # a start that takes longer is compiling
_LONGEST_WAIT = 1e6
MAX_LOSSES = 5  # in a row, with no game to blame and no ordinary order between them
GAMES_PER_WORKER = 25_000  # NetHack leaks a little with each game, so a worker is then exchanged for a new one
DESCRIPTORS_PER_WORKER, SPARE_DESCRIPTORS = 8, 12  # in the parent, with those of a compiler for each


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


@functools.cache
def _say_it_compiles() -> None:
    print("Compiling the game for this machine. It takes a minute or two, and is kept.", file=sys.stderr, flush=True)


def shares_of(slots: int, workers: int) -> list[range]:
    """Nearly equal, and none empty."""
    count = min(slots, workers)
    return [range(slots * index // count, slots * (index + 1) // count) for index in range(count)]


def groups_of(slots: int, groups: int) -> list[range]:
    """The same sizes, but from the last share to the first."""
    return [range(slots - share.stop, slots - share.start) for share in reversed(shares_of(slots, groups))]


class WorkerProcess:
    """Starts in the background. `send` never fails: what went wrong is raised by the `wait` that follows.

    `opener` is the "module:function" that is given `setup` there, and returns the function that carries out an order.
    It has hung if it is silent for `patience` seconds, and the number that `progress` gives has not changed in them.
    """

    def __init__(self, opener: str, setup: WorkerSetup, patience: float, progress: Callable[[], int] = int) -> None:
        self._patience, self._progress = min(patience, _LONGEST_WAIT), progress
        self._loss: WorkerLostError | None = None
        self._pid = 0  # until it is ready
        self._nursery = nursery()
        self._connection, theirs = socket.socketpair()
        self._lifeline, far_end = new_lifeline()
        with theirs, far_end:
            for end in (self._connection, theirs):
                end.setblocking(True)  # whatever default the user has set
            self._ticket: int | None = self._nursery.fork(theirs.fileno(), far_end.fileno(), setup.descriptors)
        # A stopped worker reads nothing, so sending must time out too.
        timeout = struct.pack("ll", *divmod(max(1, int(self._patience * 1e6)), 10**6))
        self._connection.setsockopt(socket.SOL_SOCKET, socket.SO_SNDTIMEO, timeout)
        self._poll = select.poll()
        self._poll.register(self._connection, select.POLLIN)
        with suppress(ConnectionError):
            channel.send(self._connection, pickle.dumps((opener, setup, os.sched_getaffinity(0))))

    @property
    def pid(self) -> int:
        self.wait_until_ready()
        return self._pid

    def wait_until_ready(self) -> None:
        if not self._pid and not self._poll.poll(_QUIET_SECONDS * 1000):
            _say_it_compiles()
        self._pid = self._pid or self._receive(START_UP_SECONDS)

    def keep_to(self, cores: set[int]) -> None:
        if self._pid and self._ticket is not None:
            with suppress(OSError):
                os.sched_setaffinity(self._pid, cores)

    def send(self, order: Any) -> None:
        try:
            self.wait_until_ready()
            channel.send(self._connection, pickle.dumps(order) if order else b"")
        except WorkerLostError as loss:
            self._loss = loss
        except BlockingIOError:
            self._loss = self.hung(self._patience)
        except ConnectionError:
            self._loss = self._crashed()

    def wait(self) -> Any:
        """The reply to the last order."""
        if self._loss:
            raise self._loss
        return self._receive(self._patience)

    def _receive(self, seconds: float) -> Any:
        progress = self._progress()
        while not self._poll.poll(seconds * 1000):
            earlier, progress = progress, self._progress()
            if progress == earlier:
                raise self.hung(seconds)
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

    def hung(self, seconds: float) -> WorkerLostError:
        self.close()
        return WorkerLostError(f"the game hung for {seconds:g} seconds")

    def _crashed(self) -> WorkerLostError:
        status = self.close()
        return WorkerLostError(f"the game crashed (its process ended with status {status or 'unknown'})")

    def close(self) -> int | None:
        """Returns its exit status, if it had begun."""
        ticket, self._ticket = self._ticket, None
        self._lifeline.close()
        self._connection.close()
        return None if ticket is None else self._nursery.reap(ticket, self._patience if self._pid else 0)


def first_to_answer(processes: Sequence[WorkerProcess], seconds: float) -> WorkerProcess | None:
    """One whose `wait` would not block, if there is any within `seconds`."""
    if lost := [process for process in processes if process._loss]:
        return lost[0]
    by_file, poll = {process._connection.fileno(): process for process in processes}, select.poll()
    for file in by_file:
        poll.register(file, select.POLLIN)
    return next((by_file[file] for file, _ in poll.poll(1000 * min(seconds, _LONGEST_WAIT))), None)
