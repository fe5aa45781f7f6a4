"""A worker that plays a share of a pool's games, a tick at a time."""

import os
from collections.abc import Callable
from contextlib import suppress
from itertools import cycle

import numpy as np

from ued.io.resources import read_memory_file, reserve_descriptors, shared_array
from ued.nethack.play.game import open_games
from ued.nethack.play.step import STEP, advance
from ued.nethack.pool.orders import Order, Replay, Setup
from ued.nethack.record import NOBODY, RECORD
from ued.nethack.start import Start

SPARE_DESCRIPTORS = 16


class _Worker:
    def __init__(self, setup: Setup) -> None:
        if setup.core is not None:
            with suppress(OSError):
                os.sched_setaffinity(0, {setup.core})
        reserve_descriptors(len(setup.slots) + SPARE_DESCRIPTORS)
        records = shared_array(setup.records, RECORD)[setup.slots.start : setup.slots.stop]
        archive = None if setup.minihack_archive is None else read_memory_file(setup.minihack_archive)
        self._games, controls = open_games(records, archive, setup.action_set, setup.reward)
        self._first_slot, order = setup.slots.start, np.arange(len(records))
        # The games that were played last are still in the processor's cache, so they go first.
        self._orders = cycle([order[::-1].copy(), order])
        cursor = shared_array(setup.cursor, np.int64)
        self._cursor = cursor.data  # as a memoryview, which is quicker for single numbers
        self._step = lambda slots: advance(records, controls, STEP, slots, cursor)

    def carry_out(self, order: Order) -> None:
        if isinstance(order, Replay):
            self._replay(*order)
        else:
            self._tick(order or {})
        self._cursor[0] = NOBODY

    def _tick(self, starts: dict[int, Start]) -> None:
        waiting = next(self._orders)
        done = self._step(waiting)
        while self._cursor[0] != NOBODY:
            self._games[self._cursor[0]].tidy()
            done = self._step(waiting := waiting[done:])
        for slot, start in starts.items():
            self._replay(slot, start, [])

    def _replay(self, slot: int, start: Start | None, actions: list[int]) -> None:
        self._cursor[0] = index = slot - self._first_slot
        if start:
            self._games[index].start(start)
        self._games[index].replay(actions)


def open_worker(setup: Setup) -> Callable[[Order], None]:
    return _Worker(setup).carry_out
