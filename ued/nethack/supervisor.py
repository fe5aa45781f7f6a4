"""Keeps one share of a pool's games alive: a lost worker is replaced, and its games are played again."""

import mmap
from collections import Counter
from collections.abc import Callable, Iterable

import numpy as np

from ued.nethack.history import History
from ued.nethack.process import WorkerError, WorkerLostError, WorkerProcess
from ued.nethack.resources import explaining_shortages
from ued.nethack.start import Start
from ued.nethack.worker import NOBODY, Replay, Setup

MAX_LOSSES = 5  # in a row, with no game to blame and no ordinary tick between them
_REPLAY_CHUNK = 500  # actions in one order, so that `patience` also suits a long game


class Supervisor:
    """A game is given up once it has failed `attempts` times at the same step."""

    def __init__(self, setup: Setup, steps: np.ndarray, history: History, patience: float, attempts: int) -> None:
        self.slots = setup.slots
        self._setup, self._steps, self._history = setup, steps, history
        self._patience, self._attempts = patience, attempts
        self._cursor = memoryview(mmap.mmap(setup.cursor, 0)).cast("i")
        self._losses = 0
        self._launch()

    def _launch(self) -> None:
        self._cursor[0], self.games_started = NOBODY, 0
        with explaining_shortages():
            self.process = WorkerProcess(self._setup, self._patience)

    def send(self, starts: dict[int, Start]) -> None:
        self.games_started += len(starts)
        self.process.send(starts)

    def wait(self) -> WorkerLostError | None:
        try:
            self.process.wait()
        except WorkerLostError as loss:
            return loss
        self._losses = 0
        return None

    def replace(
        self, live: Iterable[int], loss: WorkerLostError | None, on_loss: Callable[[str], None]
    ) -> dict[int, str]:
        """Bring the games of the `live` slots to a new worker. Returns the slots that were given up, and why."""
        games, given_up = list(live), {}
        failures: Counter[tuple[int, int]] = Counter()
        while True:
            self.process.close()
            if loss:
                on_loss(str(loss))
                self._losses += 1
                if (suspect := self._cursor[0]) in games:
                    games.remove(suspect)
                    failures[place := (suspect, int(self._steps[suspect]))] += 1
                    if failures[place] < self._attempts:
                        games.insert(0, suspect)  # if it fails again, no other replay was wasted
                    else:
                        given_up[suspect], self._losses = str(loss), 0
                if self._losses >= MAX_LOSSES:
                    raise WorkerError(f"a worker was lost {MAX_LOSSES} times in a row, with no game to blame: {loss}")
            self._launch()
            try:
                for slot in games:
                    self._replay(slot)
            except WorkerLostError as again:
                loss = again
            else:
                return given_up

    def _replay(self, slot: int) -> None:
        start, actions = self._history.starts[slot], self._history.actions(slot)
        for first in range(0, max(1, len(actions)), _REPLAY_CHUNK):
            self.process.send(Replay(slot, None if first else start, actions[first : first + _REPLAY_CHUNK]))
            self.process.wait()

    def close(self) -> None:
        self.process.close()
