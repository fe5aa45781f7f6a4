"""The child's end of a worker process. It writes no file that matters, so it can be killed at any time."""

import os
import pickle
import pkgutil
import select
import time
import traceback
from contextlib import suppress
from socket import socket
from typing import Protocol

from ued.core import UedError
from ued.io.resources import explaining_shortages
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


def _carry_out_orders(connection: socket) -> None:
    """The first reply, which says that it is ready, is its process id."""
    opener, setup, cores = pickle.loads(channel.receive(connection))
    os.sched_setaffinity(0, cores)
    carry_out, reply = pkgutil.resolve_name(opener)(setup), os.getpid()
    orders = select.poll()
    orders.register(connection, select.POLLIN)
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


def serve(connection: socket) -> None:
    """Until the parent has gone, or an order has failed."""
    with suppress(OSError):
        # A batch process does not push its parent off the core before that has woken the other workers.
        os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
    try:
        with explaining_shortages():
            _carry_out_orders(connection)
    except ConnectionError:
        pass
    except Exception as error:
        with suppress(ConnectionError):
            channel.send(connection, _failure(error))
