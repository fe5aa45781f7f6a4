"""A process that plays a share of a pool's games. It ends when its parent closes the connection or dies."""

import mmap
import os
import signal
import sys
import tempfile
import traceback
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path

import numpy as np

from ued.core import UedError
from ued.core.world import IDLE
from ued.nethack.record import RECORD


def serve(connection: Connection, memory: int, share: slice, scratch: str, minihack_data: Path | None) -> None:
    from ued.nethack.features import encode
    from ued.nethack.game import Game

    os.chdir(scratch)  # NetHack would read a .nethackrc in the user's folder
    tempfile.tempdir = scratch
    records = np.frombuffer(mmap.mmap(memory, 0), RECORD)[share]
    actions = records["action"]
    games: list[Game] = []
    try:
        games.extend(Game(records[slot : slot + 1], minihack_data) for slot in range(len(records)))
        encode(records)  # compiles, the first time
        while True:
            connection.send_bytes(b"")
            for slot, start in connection.recv().items():
                games[slot].start(start)
            for game, action in zip(games, actions.tolist(), strict=True):
                if action != IDLE:
                    game.act(action)
            encode(records)
    finally:
        for game in games:
            game.close()


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    with suppress(OSError):
        # A batch process does not push its parent off the core before that has woken the other workers.
        os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
    connection = Connection(int(sys.argv[1]))
    try:
        serve(connection, *connection.recv())
    except (EOFError, ConnectionError):
        pass
    except Exception as error:
        with suppress(ConnectionError):
            connection.send_bytes((str(error) if isinstance(error, UedError) else traceback.format_exc()).encode())
