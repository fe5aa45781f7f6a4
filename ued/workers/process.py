"""The parent's end of one worker, which outlasts the processes that are lost."""

import functools
import os
import pickle
import select
import socket
import struct
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from ued.core import UedError
from ued.io.resources import explaining_shortages, shared_array
from ued.workers.nursery import new_lifeline, nursery
from ued.workers.serving import CURSOR, DONE, FATAL, GAMES, NOBODY, PROGRESS, SLOT, Job, receive, send

_START_UP_SECONDS = 300
_QUIET_SECONDS = 8  # a start that takes longer is compiling


class WorkerError(UedError):
    """A worker failed, and another would do no better."""


class WorkerLostError(Exception):
    """A worker crashed or hung, and is gone."""


@functools.cache
def _say_it_compiles() -> None:
    print("Compiling the game for this machine. It takes a minute or two, and is kept.", file=sys.stderr, flush=True)


class Worker:
    """Starts in the background. `send` never fails: what went wrong is raised by the `wait` that follows.

    It inherits the open `files`. It has hung if it shows no sign of life for `patience` seconds.
    """

    def __init__(self, job: Job, slots: range, files: Sequence[int], patience: float) -> None:
        self.slots = slots
        self.cursor = shared_array(job.cursors, CURSOR)[job.number]
        self._job = job
        self._files = files
        self._patience = patience
        self.launch()

    @explaining_shortages()
    def launch(self) -> None:
        self.cursor[SLOT] = NOBODY
        self.cursor[GAMES] = 0
        self.holds_games = False  # those of its last order
        self.loss: WorkerLostError | None = None  # that `send` met
        self._pid = 0  # until it is ready
        self._nursery = nursery()
        self.connection, theirs = socket.socketpair()
        self._lifeline, far_end = new_lifeline()
        with theirs, far_end:
            for end in (self.connection, theirs):
                end.setblocking(True)  # whatever default the user has set
            self._ticket: int | None = self._nursery.fork(theirs.fileno(), far_end.fileno(), self._files)
        # A stopped worker reads nothing, so sending must time out too.
        timeout = struct.pack("ll", *divmod(max(1, int(self._patience * 1e6)), 10**6))
        self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_SNDTIMEO, timeout)
        self._poll = select.poll()
        self._poll.register(self.connection, select.POLLIN)
        with suppress(ConnectionError):
            send(self.connection, pickle.dumps((self._job, os.sched_getaffinity(0))))

    @property
    def pid(self) -> int:
        self.wait_until_ready()
        return self._pid

    def wait_until_ready(self) -> None:
        if not self._pid and not self._poll.poll(_QUIET_SECONDS * 1000):
            _say_it_compiles()
        self._pid = self._pid or self._receive(_START_UP_SECONDS)

    def keep_to(self, cores: set[int]) -> None:
        if self._pid and self._ticket is not None:
            with suppress(OSError):
                os.sched_setaffinity(self._pid, cores)

    def send(self, order: Any) -> None:
        try:
            self.wait_until_ready()
            send(self.connection, pickle.dumps(order) if order else b"")
        except WorkerLostError as loss:
            self.loss = loss
        except BlockingIOError:
            self.loss = self.hung(self._patience)
        except ConnectionError:
            self.loss = self._crashed()

    def wait(self) -> Any:
        """The reply to the last order."""
        if self.loss:
            raise self.loss
        return self._receive(self._patience)

    def _receive(self, seconds: float) -> Any:
        progress = self.cursor[PROGRESS]
        while not self._poll.poll(seconds * 1000):
            if progress == (progress := self.cursor[PROGRESS]):
                raise self.hung(seconds)
        try:
            reply = receive(self.connection)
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
        self.connection.close()
        return None if ticket is None else self._nursery.reap(ticket, self._patience if self._pid else 0)
