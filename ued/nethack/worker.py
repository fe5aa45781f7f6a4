"""A process that plays a share of a pool's games. It writes no file, so it can be killed at any time."""

import gc
import mmap
import os
import pickle
import resource
import select
import signal
import sys
import time
import traceback
from contextlib import suppress
from socket import socket
from typing import NamedTuple

import numpy as np

from ued.core import UedError
from ued.core.signals import STOP_SIGNALS
from ued.core.world import IDLE, RUNNING
from ued.nethack import channel
from ued.nethack.record import RECORD, StuckError
from ued.nethack.resources import explaining_shortages, reserve_descriptors
from ued.nethack.start import Start

NOBODY = -1  # in the cursor, between games
FATAL, STUCK = b"!", b"?"  # the first byte of a failure; success is an empty reply
_SPARE_DESCRIPTORS = 16
_AWAKE_SECONDS = 3e-4


class Setup(NamedTuple):
    records: int  # descriptor of the pool's records
    cursor: int  # descriptor of one int: the slot being played, which tells the parent whom to blame for a crash
    slots: range
    minihack_archive: int | None  # descriptor
    core: int | None  # the processor core to stay on
    keyboard: bool = False

    @property
    def descriptors(self) -> list[int]:
        return [file for file in (self.records, self.cursor, self.minihack_archive) if file is not None]


class Replay(NamedTuple):
    """Play these actions in one slot alone, after its start unless they continue the last replay."""

    slot: int
    start: Start | None
    actions: bytes


# A dict is a tick: start these slots, and play the action that each other record holds.
Order = dict[int, Start] | Replay


class _Player:
    def __init__(self, setup: Setup) -> None:
        # Imported here, since the parent reads this module too and needs neither.
        from ued.nethack.features import encode
        from ued.nethack.game import Game
        from ued.nethack.keyboard import KeyboardGame

        if setup.core is not None:
            with suppress(OSError):
                os.sched_setaffinity(0, {setup.core})
        reserve_descriptors(len(setup.slots) + _SPARE_DESCRIPTORS)
        self._encode, self._slots = encode, setup.slots
        self._records = np.frombuffer(mmap.mmap(setup.records, 0), RECORD)
        self._share, self._actions = self._records[setup.slots.start : setup.slots.stop], self._records["action"]
        self._cursor = memoryview(mmap.mmap(setup.cursor, 0)).cast("i")
        file = setup.minihack_archive
        archive = None if file is None else os.pread(file, os.fstat(file).st_size, 0)
        kind = KeyboardGame if setup.keyboard else Game
        self._games = {slot: kind(self._records[slot : slot + 1], archive) for slot in setup.slots}
        self._share["pending"] = False  # a lost worker may have left some half written
        encode(self._share)  # compiles, the first time

    def tick(self, starts: dict[int, Start]) -> None:
        games, cursor, actions = self._games, self._cursor, self._actions.tolist()
        self._slots = self._slots[::-1]  # the games that were played last are still in the processor's cache
        for slot in self._slots:
            if actions[slot] != IDLE:
                cursor[0] = slot
                games[slot].act(actions[slot])
        for slot, start in starts.items():
            cursor[0] = slot
            games[slot].start(start)
        cursor[0] = NOBODY
        self._encode(self._share)

    def replay(self, slot: int, start: Start | None, actions: bytes) -> None:
        game, record = self._games[slot], self._records[slot : slot + 1]
        self._cursor[0] = slot
        if start:
            game.start(start)
            self._encode(record)
        for action in actions:
            if record["end"][0] != RUNNING:
                raise UedError("a replayed game ended early, so it cannot be restored. Please report this.")
            self._actions[slot] = action
            game.act(action)
            self._encode(record)
        self._cursor[0] = NOBODY


def _stay_awake(orders: "select.poll") -> None:
    """An idle core is slow to wake, and the next order is often moments away. Any other process may go first."""
    until = time.perf_counter() + _AWAKE_SECONDS
    while not orders.poll(0) and time.perf_counter() < until:
        os.sched_yield()


def _serve(connection: socket) -> None:
    setup = pickle.loads(channel.receive(connection))
    player, orders = _Player(setup), select.poll()
    orders.register(connection, select.POLLIN)
    gc.freeze()  # collections then skip everything that was imported
    while True:
        channel.send(connection, b"")
        if setup.core is not None:
            _stay_awake(orders)
        message = channel.receive(connection)
        order = pickle.loads(message) if message else {}
        if isinstance(order, Replay):
            player.replay(*order)
        else:
            player.tick(order)


def _failure(error: Exception) -> bytes:
    if isinstance(error, StuckError):
        return STUCK + str(error).encode()
    return FATAL + (str(error) if isinstance(error, UedError) else traceback.format_exc()).encode()


def main() -> None:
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
