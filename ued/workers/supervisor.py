"""Starts a set of workers, replaces those that are lost, blames the game that did it, and frees all that they held."""

import os
import pickle
import select
import sys
import warnings
import weakref
from collections.abc import Hashable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple, Protocol

import numpy as np

from ued.io.resources import empty_memory_file, explaining_shortages, reserve_descriptors
from ued.io.scratch import make_scratch, remove_scratch
from ued.workers.process import Worker, WorkerError, WorkerLostError
from ued.workers.serving import CURSOR, GAMES, NOBODY, PROGRESS, SLOT, Job

_MAX_LOSSES = 5  # in one order, with no game to blame
_DESCRIPTORS_PER_WORKER, _SPARE_DESCRIPTORS = 8, 12  # in the parent, with those of a compiler for each
_IDLE_PATIENCE = 10  # times as long for a worker that is in no game, since it may be compiling


class Limits(NamedTuple):
    patience: float = 60  # seconds with no sign of life, after which a worker has hung
    attempts: int = 2  # at the same step, after which a game is given up. With 1, failures are expected and not told.
    games_per_worker: int = 25_000  # NetHack leaks a little with each game, so a worker is then exchanged


class Employer(Protocol):
    """Whoever gives the orders, and so knows the games."""

    def step_of(self, slot: int) -> Hashable:
        """How far this slot's game had come."""

    def give_up(self, slot: int, reason: str) -> None: ...

    def send_orders(self, workers: Sequence[Worker]) -> None:
        """The present order of each. One that is a new process does not hold its games."""


def shares_of(slots: int, workers: int) -> list[range]:
    """Nearly equal, and none empty."""
    count = min(slots, workers)
    return [range(slots * index // count, slots * (index + 1) // count) for index in range(count)]


def groups_of(slots: int, groups: int) -> list[range]:
    """The same sizes, but from the last share to the first."""
    return [range(slots - share.stop, slots - share.start) for share in reversed(shares_of(slots, groups))]


def _release(resources: ExitStack, owner: int) -> None:
    if os.getpid() == owner:  # a forked child must leave its parent's games alone
        resources.close()


class Supervisor:
    """Of at most `count` workers. Those that wait for one another, `in_lockstep`, are all replaced when one is lost."""

    def __init__(self, count: int, limits: Limits, in_lockstep: bool = False) -> None:
        self.workers: list[Worker] = []
        self.replaced = 0  # workers that crashed or hung
        self._limits = limits
        self._in_lockstep = in_lockstep
        self._files: list[int] = []
        self._resources = ExitStack()
        self.close = weakref.finalize(self, _release, self._resources, os.getpid())
        with self.closing_on_error():
            reserve_descriptors(count * _DESCRIPTORS_PER_WORKER + _SPARE_DESCRIPTORS)
            self.scratch = make_scratch()
            self._resources.callback(remove_scratch, self.scratch)
            self._cursors = self.share(empty_memory_file(count * np.dtype(CURSOR).itemsize))

    @contextmanager
    def closing_on_error(self) -> Iterator[None]:
        try:
            with explaining_shortages():
                yield
        except BaseException:
            self.close()
            raise

    def share(self, file: int) -> int:
        """The workers that start from now on inherit this descriptor."""
        self._resources.callback(os.close, file)
        self._files.append(file)
        return file

    def start(self, opener: str, setup: Any, slots: range, awake_seconds: float = 0, is_users: bool = False) -> None:
        """`opener` is a name, so that the parent imports no compiled code. `is_users` if it runs a user's modules."""
        surroundings = (os.getcwd(), sys.path, dict(os.environ)) if is_users else None
        job = Job(opener, pickle.dumps(setup), self._cursors, len(self.workers), awake_seconds, surroundings)
        self.workers.append(Worker(job, slots, self._files, self._limits.patience))
        self._resources.callback(self.workers[-1].close)

    def wait_until_ready(self) -> None:
        try:
            for worker in self.workers:
                worker.wait_until_ready()
        except WorkerLostError as loss:
            raise WorkerError(f"a worker could not start: {loss}") from None

    def check_open(self) -> None:
        if not self.close.alive:
            raise WorkerError("these games have been closed")

    def gather(self, employer: Employer) -> list[Any]:
        """Each worker's reply to the order that it has been sent."""
        try:
            replies = self._replies(employer)
        except BaseException:
            self.close()  # the games are part way through an order
            raise
        for worker in self.workers:
            worker.holds_games = True
        for worker in self._worn_out():
            worker.close()
            worker.launch()
        return replies

    def _worn_out(self) -> list[Worker]:
        """In lockstep all wait while one restores its games, so all that play any are exchanged together."""
        worn = [worker for worker in self.workers if worker.cursor[GAMES] >= self._limits.games_per_worker]
        return [worker for worker in self.workers if worker.cursor[GAMES]] if worn and self._in_lockstep else worn

    def _replies(self, employer: Employer) -> list[Any]:
        replies: dict[Worker, Any] = {}
        failures: list[Hashable] = []
        while awaited := [worker for worker in self.workers if worker not in replies]:
            worker = self._next_of(awaited) if self._in_lockstep else awaited[0]
            try:
                replies[worker] = worker.wait()
            except WorkerLostError as loss:
                self._note_loss(worker, str(loss), employer, failures)
                lost = self.workers if self._in_lockstep else [worker]
                for each in lost:
                    each.close()
                    each.launch()
                    replies.pop(each, None)
                employer.send_orders(lost)
        return [replies[worker] for worker in self.workers]

    def _note_loss(self, worker: Worker, reason: str, employer: Employer, failures: list[Hashable]) -> None:
        """`failures` holds the workers that were lost since a game was last given up, and their steps."""
        self.replaced += 1
        if self.replaced == 1 and self._limits.attempts > 1:
            message = f"A worker is being replaced, and its games restored: {reason}. Later losses are only counted."
            warnings.warn(message, RuntimeWarning, stacklevel=1)
        failures.append(worker)
        if worker.cursor[SLOT] != NOBODY:
            slot = worker.slots[worker.cursor[SLOT]]
            failures.append(step := (slot, employer.step_of(slot)))
            if failures.count(step) >= self._limits.attempts:
                employer.give_up(slot, reason)
                failures.clear()
        if failures.count(worker) >= _MAX_LOSSES:
            raise WorkerError(f"a worker was lost {_MAX_LOSSES} times in a row, with no game to blame: {reason}")

    def _next_of(self, awaited: list[Worker]) -> Worker:
        """The next to answer, or else the one that holds the rest up."""
        poll = select.poll()
        for worker in awaited:
            if worker.loss:
                return worker
            poll.register(worker.connection, select.POLLIN)
        silences = 0
        while True:
            progress = [worker.cursor[PROGRESS] for worker in self.workers]
            for file, _ in poll.poll(1000 * self._limits.patience):
                return next(worker for worker in awaited if worker.connection.fileno() == file)
            silences = silences + 1 if progress == [worker.cursor[PROGRESS] for worker in self.workers] else 0
            in_a_game = [worker for worker in awaited if worker.cursor[SLOT] != NOBODY]
            if silences >= (1 if in_a_game else _IDLE_PATIENCE):
                worker = (in_a_game or awaited)[-1]
                worker.loss = worker.hung(self._limits.patience)
                return worker
