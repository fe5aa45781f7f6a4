"""Many games in worker processes, stepped together, with their observations in shared memory."""

import mmap
import os
import pickle
import select
import shutil
import socket
import subprocess
import sys
import tempfile
import weakref
from collections.abc import Mapping
from itertools import pairwise
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Self

import numpy as np

from ued.core import UedError
from ued.core.world import IDLE, RUNNING
from ued.nethack.actions import Action
from ued.nethack.compiler import build_minihack_data
from ued.nethack.record import OBSERVATION, RECORD, REFUSED
from ued.nethack.start import Start

START_UP_SECONDS = 300
# Not `multiprocessing`, which would import the user's script again and demand a __main__ guard.
_WORKER = "import sys; sys.path.insert(0, sys.argv[2]); from ued.nethack.worker import main; main()"


class WorkerError(UedError):
    """A worker crashed, hung or raised."""


class _Worker:
    def __init__(self, memory: int, share: slice, scratch: Path, minihack_data: Path | None) -> None:
        self.share = share
        ours, theirs = socket.socketpair()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", _WORKER, str(theirs.fileno()), str(Path(__file__).parents[2])],
                pass_fds=(theirs.fileno(), memory),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
            )
        self._connection = Connection(ours.detach())
        self._poll = select.poll()
        self._poll.register(self._connection, select.POLLIN)
        self.send((memory, share, str(scratch), minihack_data))

    def send(self, message: object) -> None:
        try:
            self._connection.send_bytes(pickle.dumps(message))  # `send` builds a pickler each time
        except ConnectionError:
            raise self._crashed() from None

    def wait(self, seconds: float) -> None:
        if not self._poll.poll(seconds * 1000):
            self._process.kill()
            raise WorkerError(f"the game hung for {seconds:g} seconds")
        try:
            failure = self._connection.recv_bytes()
        except (EOFError, ConnectionError):
            raise self._crashed() from None
        if failure:
            raise WorkerError(failure.decode())

    def _crashed(self) -> WorkerError:
        return WorkerError(f"the game crashed (its process ended with status {self._process.wait()})")

    def close(self) -> None:
        self._connection.close()
        try:
            self._process.wait(5)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()


def _release(workers: list[_Worker], scratch: Path, owner: int) -> None:
    if os.getpid() == owner:  # a forked child must leave its parent's games alone
        for worker in workers:
            worker.close()
        shutil.rmtree(scratch, ignore_errors=True)


class GamePool:
    """`slots` games of MiniHack or of NetHack. How they are shared among `workers` never changes a game."""

    def __init__(self, slots: int, workers: int, *, minihack: bool, patience: float = 60) -> None:
        self.slots, self._patience = slots, patience
        self.scratch = Path(tempfile.mkdtemp(prefix="ued-"))
        self._workers: list[_Worker] = []
        self._finalizer = weakref.finalize(self, _release, self._workers, self.scratch, os.getpid())
        # Memory with no name is freed with its last user, however that process ends.
        memory = os.memfd_create("ued-games")
        try:
            os.ftruncate(memory, slots * RECORD.itemsize)
            self.records = np.frombuffer(mmap.mmap(memory, 0), RECORD)
            self.records["end"] = REFUSED
            self.records["mask"] = True
            data = build_minihack_data(self.scratch / "data") if minihack else None
            for first, last in pairwise(np.linspace(0, slots, min(workers, slots) + 1).astype(int).tolist()):
                self._workers.append(_Worker(memory, slice(first, last), self.scratch, data))
            for worker in self._workers:
                worker.wait(START_UP_SECONDS)
        except BaseException:
            self.close()
            raise
        finally:
            os.close(memory)
        self.observation = {name: self.records[name].view(kind) for name, (_, kind) in OBSERVATION.items()}
        self.ends, self._actions = self.records["end"], self.records["action"]

    def step(self, actions: np.ndarray, starts: Mapping[int, Start]) -> None:
        """Start new games in the slots of `starts`, and act in the other slots that are playing and not IDLE."""
        if actions.min() < IDLE or actions.max() >= len(Action):
            raise ValueError(f"actions run from 0 to {len(Action) - 1}, and got {actions.min()} to {actions.max()}")
        self._actions[:] = np.where(self.ends == RUNNING, actions, IDLE)
        for slot in starts:
            self._actions[slot] = IDLE
        for worker in self._workers:
            first, last = worker.share.start, worker.share.stop
            worker.send({slot - first: start for slot, start in starts.items() if first <= slot < last})
        for worker in self._workers:
            worker.wait(self._patience)

    def cause(self, slot: int) -> str:
        """What killed the hero, or why the level was refused."""
        return self.records["cause"][slot].decode(errors="replace")

    def close(self) -> None:
        self._finalizer()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
