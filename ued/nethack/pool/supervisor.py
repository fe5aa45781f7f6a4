"""Keeps one share of a pool's games alive: a lost worker is replaced, and its games are played again."""

from collections import Counter
from collections.abc import Callable, Iterable

import numpy as np

from ued.io.resources import explaining_shortages, shared_array
from ued.nethack.pool.action_log import ActionLog
from ued.nethack.pool.orders import OPEN_WORKER, Replay, Setup
from ued.nethack.pool.process import MAX_LOSSES, WorkerLostError, WorkerProcess, lost_too_often
from ued.nethack.record import NOBODY
from ued.nethack.start import Start

_REPLAY_CHUNK = 500  # actions in one order, so that `patience` also suits a long game


class Supervisor:
    """A game is given up once it has failed `attempts` times at the same step."""

    def __init__(self, setup: Setup, steps: np.ndarray, log: ActionLog, patience: float, attempts: int) -> None:
        self.slots = setup.slots
        self._setup, self._steps, self._log = setup, steps, log
        self._patience, self._attempts = patience, attempts
        self._cursor = shared_array(setup.cursor, np.int64)
        self._losses = 0
        self._launch()

    def _launch(self) -> None:
        self._cursor[0], self.games_started = NOBODY, 0
        with explaining_shortages():
            self.process = WorkerProcess(OPEN_WORKER, self._setup, self._patience)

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
                if self._cursor[0] != NOBODY and (suspect := self.slots[self._cursor[0]]) in games:
                    games.remove(suspect)
                    failures[place := (suspect, int(self._steps[suspect]))] += 1
                    if failures[place] < self._attempts:
                        games.insert(0, suspect)  # if it fails again, no other replay was wasted
                    else:
                        given_up[suspect], self._losses = str(loss), 0
                if self._losses >= MAX_LOSSES:
                    raise lost_too_often(loss)
            self._launch()
            try:
                for slot in games:
                    self._replay(slot)
            except WorkerLostError as again:
                loss = again
            else:
                return given_up

    def _replay(self, slot: int) -> None:
        start, actions = self._log.starts[slot], self._log.actions(slot)
        for first in range(0, max(1, len(actions)), _REPLAY_CHUNK):
            self.process.send(Replay(slot, None if first else start, actions[first : first + _REPLAY_CHUNK]))
            self.process.wait()

    def close(self) -> None:
        self.process.close()
