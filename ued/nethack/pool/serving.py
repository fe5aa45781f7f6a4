"""The child's end of a worker process. It writes no file that matters, so it can be killed at any time."""

import gc
import os
import pickle
import pkgutil
import resource
import select
import signal
import sys
import time
import traceback
from contextlib import suppress
from socket import socket
from typing import Protocol

from ued.core import UedError
from ued.io.resources import explaining_shortages
from ued.io.signals import STOP_SIGNALS
from ued.nethack.pool import channel
from ued.nethack.record import StuckError

DONE, FATAL, STUCK = b".", b"!", b"?"  # the first byte of a reply. An order that returns nothing has an empty one.


class WorkerSetup(Protocol):
    """What a worker is started with. It is pickled, and so are its orders and replies, between our own processes."""

    @property
    def descriptors(self) -> list[int]:
        """The open files that the worker inherits."""

    @property
    def awake_seconds(self) -> float:
        """How long to wait for the next order without sleeping."""


def _stay_awake(orders: "select.poll", seconds: float) -> None:
    """An idle core is slow to wake, and the next order is often moments away. Any other process may go first."""
    until = time.perf_counter() + seconds
    while not orders.poll(0) and time.perf_counter() < until:
        os.sched_yield()


def _serve(connection: socket) -> None:
    opener, setup = pickle.loads(channel.receive(connection))
    carry_out, reply = pkgutil.resolve_name(opener)(setup), None
    orders = select.poll()
    orders.register(connection, select.POLLIN)
    gc.freeze()  # collections then skip everything that was imported
    gc.enable()
    while True:
        channel.send(connection, b"" if reply is None else DONE + pickle.dumps(reply))
        if setup.awake_seconds:
            _stay_awake(orders, setup.awake_seconds)
        message = channel.receive(connection)
        reply = carry_out(pickle.loads(message) if message else None)


def _failure(error: Exception) -> bytes:
    if isinstance(error, StuckError):
        return STUCK + str(error).encode()
    return FATAL + (str(error) if isinstance(error, UedError) else traceback.format_exc()).encode()


def main() -> None:
    gc.disable()  # imports make no garbage, and looking for some takes a fifth of their time
    for number in STOP_SIGNALS:  # a terminal or a scheduler sends them to every process, and the parent handles them
        signal.signal(number, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a crash is survived, and must not litter the user's folder
    with suppress(OSError):
        # A batch process does not push its parent off the core before that has woken the other workers.
        os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
    connection = socket(fileno=int(sys.argv[1]))
    try:
        with explaining_shortages():
            _serve(connection)
    except ConnectionError:
        pass
    except Exception as error:
        with suppress(ConnectionError):
            channel.send(connection, _failure(error))
    os._exit(0)  # unfinished games need no destructors
