"""The child's end of a worker process. It writes no file that matters, so it can be killed at any time."""

import os
import pickle
import pkgutil
import select
import sys
import time
import traceback
from contextlib import suppress
from socket import socket
from typing import NamedTuple

from ued.core.errors import StuckError, UedError
from ued.io.resources import explaining_shortages, shared_array

DONE, FATAL, STUCK = b".", b"!", b"?"  # the first byte of a reply. An order that returns nothing has an empty one.
# A worker's cursor: which of its slots is to blame for a crash, a count that shows it is alive, and its games so far.
SLOT, PROGRESS, GAMES = range(3)
NOBODY = -1  # in SLOT, between games
CURSOR = ("int64", 8)  # a line of the cache
_HEADER_SIZE = 4


class Job(NamedTuple):
    """What a worker is started with. It is pickled, and so are orders and replies, between our own processes."""

    opener: str  # the "module:function" that is given the setup and the cursor, and returns what carries out an order
    setup: bytes
    cursors: int  # descriptor
    number: int  # of its own among them
    awake_seconds: float  # how long to wait for the next order without sleeping
    surroundings: tuple[str, list[str], dict[str, str]] | None  # the folder, import path and environment of user code


def send(channel: socket, message: bytes) -> None:
    """A tick's message is usually empty, and `multiprocessing` takes far longer to frame it."""
    channel.sendall(len(message).to_bytes(_HEADER_SIZE) + message)


def receive(channel: socket) -> bytes:
    return _read(channel, int.from_bytes(_read(channel, _HEADER_SIZE)))


def _read(channel: socket, size: int) -> bytes:
    data = b""
    while len(data) < size:
        if not (more := channel.recv(size - len(data))):
            raise ConnectionResetError("the other process has gone")
        data += more
    return data


def _stay_awake(orders: "select.poll", seconds: float) -> None:
    """An idle core is slow to wake, and the next order is often moments away. Any other process may go first."""
    until = time.perf_counter() + seconds
    while not orders.poll(0) and time.perf_counter() < until:
        os.sched_yield()


def _carry_out_orders(connection: socket) -> None:
    """The first reply, which says that it is ready, is its process id."""
    job, cores = pickle.loads(receive(connection))
    os.sched_setaffinity(0, cores)
    if job.surroundings:
        folder, sys.path[:], environment = job.surroundings
        os.chdir(folder)
        os.environ.update(environment)
    cursor = shared_array(job.cursors, CURSOR)[job.number]
    carry_out = pkgutil.resolve_name(job.opener)(pickle.loads(job.setup), cursor)
    reply = os.getpid()
    orders = select.poll()
    orders.register(connection, select.POLLIN)
    while True:
        cursor[SLOT] = NOBODY
        send(connection, b"" if reply is None else DONE + pickle.dumps(reply))
        if job.awake_seconds:
            _stay_awake(orders, job.awake_seconds)
        message = receive(connection)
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
            send(connection, _failure(error))
