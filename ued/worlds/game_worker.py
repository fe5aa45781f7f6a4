"""Inside a worker: its share of the games. It holds nothing that its next order cannot bring back."""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from itertools import cycle

import numpy as np

from ued.io.resources import read_memory_file, reserve_descriptors, shared_array
from ued.nethack.native.shared_library import SharedLibrary
from ued.nethack.play.controls import CONTROLS
from ued.nethack.play.game import Game
from ued.nethack.play.step import STEP, advance
from ued.nethack.record import RECORD
from ued.nethack.start import Start
from ued.workers.serving import GAMES, NOBODY, PROGRESS, SLOT
from ued.worlds.games import GameSetup

Starts = Mapping[int, tuple[Start, Sequence[int]]]  # by slot, each with the actions that it has had
_SPARE_DESCRIPTORS = 16
_REPLAYED_AT_ONCE = 500  # actions between two signs of life


class WorkerGames:
    """An `index` counts among the worker's own slots."""

    def __init__(
        self, records: np.ndarray, setup: GameSetup, cursor: np.ndarray, shared: SharedLibrary | None = None
    ) -> None:
        reserve_descriptors(len(records) + _SPARE_DESCRIPTORS)
        archive = None if setup.minihack_archive is None else read_memory_file(setup.minihack_archive)
        self.records = records
        self.controls = np.zeros(len(records), CONTROLS)
        self.cursor = cursor
        self.games = [
            Game(
                records[index, None],
                self.controls[index, None],
                archive,
                setup.interface,
                setup.reward,
                shared.seat(index) if shared else None,
            )
            for index in range(len(records))
        ]

    def point_at(self, index: int) -> None:
        self.cursor[SLOT] = index
        self.cursor[PROGRESS] += 1

    def start(self, index: int, start: Start, actions: Sequence[int]) -> None:
        """A game cannot be saved, but its start and its actions bring it back."""
        self.point_at(index)
        self.cursor[GAMES] += 1
        self.games[index].start(start)
        for first in range(0, len(actions), _REPLAYED_AT_ONCE):
            self.games[index].replay(actions[first : first + _REPLAYED_AT_ONCE])
            self.point_at(index)

    def step(self, indices: np.ndarray) -> None:
        """Play the action that each of these records holds."""
        while len(indices):
            indices = indices[advance(self.records, self.controls, STEP, indices, self.cursor) :]
            if self.cursor[SLOT] != NOBODY:
                self.games[self.cursor[SLOT]].tidy()


def open_ticks(setup: tuple[GameSetup, int, range, int | None], cursor: np.ndarray) -> Callable[[Starts | None], None]:
    """For a `GameWorld`, which gives the file of all its records, the worker's slots, and any core to stay on."""
    game_setup, records, slots, core = setup
    if core is not None:
        with suppress(OSError):
            os.sched_setaffinity(0, {core})
    games = WorkerGames(shared_array(records, RECORD)[slots.start : slots.stop], game_setup, cursor)
    # The games that were played last are still in the processor's cache, so they go first.
    orders = cycle([np.arange(len(slots))[::-1].copy(), np.arange(len(slots))])

    def tick(starts: Starts | None) -> None:
        games.step(next(orders))
        for slot, (start, actions) in (starts or {}).items():
            games.start(slot - slots.start, start, actions)

    return tick
