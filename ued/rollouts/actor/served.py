"""Inside an actor whose network is in a server. While one group's actions are inferred, it steps the other groups."""

import os
from collections import deque
from typing import Any

import numpy as np

from ued.core.kernels import kernel, without_dispatch
from ued.core.world import RUNNING
from ued.nethack.native.shared_library import SharedLibrary
from ued.nethack.record import PLACE
from ued.rollouts.actor.copying import copy_observation
from ued.rollouts.actor.games import ActorGames
from ued.rollouts.actor.shared import Order, Reply, Setup
from ued.workers.serving import NOBODY


@kernel()
def _write_states(records: Any, copies: Any, indices: Any, is_shown: Any, slots: Any, states: Any) -> None:
    """`records` are [index, byte], and `states` [slot, byte]."""
    for index in indices:
        if is_shown[index]:
            copy_observation(states[slots[index]], records[index], copies)
        else:
            states[slots[index]] = 0


class ServedActor(ActorGames):
    def __init__(self, setup: Setup, cursor: np.ndarray) -> None:
        if len(cores := sorted(os.sched_getaffinity(0))) > 2:
            os.sched_setaffinity(0, cores[:-1])  # the last is left to the server
        self._shared = SharedLibrary(len(setup.slots))
        self._is_rebased = False
        super().__init__(setup, cursor, self._shared)
        self._slots = np.array(setup.slots)
        self._groups = [np.flatnonzero(np.isin(self._slots, group.slots)) for group in setup.groups]
        self._is_playing = np.zeros(len(self._slots), bool)
        self._banks = setup.shared_banks()[..., None].view(np.uint8)
        self._sources = self.records[:, None].view(np.uint8), setup.copies()
        example = self._groups[0], self._is_playing, self._slots, self._banks[0, 0]
        self._write_states = without_dispatch(_write_states, *self._sources, *example)

    def __call__(self, order: Order) -> Reply:
        self._begin(order)
        self._states = self._banks[order.bank]
        self._waiting = [deque(enumerate(episodes)) for episodes in self._queues]
        self._is_playing[:] = False
        turns = list(zip(self._groups, (group.doorbells for group in self._setup.groups), strict=True))
        for indices, doorbells in turns:
            self._show(indices, 0)
            doorbells.ask()
        for time in range(self._rows):
            for indices, doorbells in turns:
                doorbells.wait_for_answer(time)
                self._show(indices, time + 1)
                doorbells.ask()
        if not self._is_rebased:
            self._shared.rebase()
            self._is_rebased = True
        self._watch.charge("games")
        return self._reply._replace(seconds=self._watch.take())

    def _show(self, indices: np.ndarray, time: int) -> None:
        """Bring these slots to row `time`, by a step or a start, and write their states there."""
        is_shown = self._is_playing.copy()
        is_acting = is_shown[indices]
        self._step(indices[is_acting], time - 1)
        for index in indices[~is_acting].tolist() if time < self._rows else ():
            is_shown[index] = self._start_next(index, time)
            self._chunk["rows"]["first"][index, time] = is_shown[index] and self.records["steps"][index] == 0
        self._write_states(*self._sources, indices, is_shown, self._slots, self._states[time])
        self.point_at(NOBODY)

    def _step(self, acting: np.ndarray, time: int) -> None:
        rows = self._chunk["rows"][:, time]
        records = self.records
        rows["acted"][acting] = True
        rows["turn"][acting] = self._chunk["turn"][acting]
        records["action"][acting] = rows["action"][acting]
        rows["place"][acting] = records["status"][acting[:, None], PLACE]
        self.step(acting)
        rows["reward"][acting] = records["reward"][acting]
        rows["end"][acting] = ends = records["end"][acting]
        for index in acting[ends != RUNNING].tolist():
            self._is_playing[index] = False
            self._note_end(index)

    def _start_next(self, index: int, time: int) -> bool:
        while self._waiting[index] and not self._is_playing[index]:
            self._watch.charge("games")
            self._is_playing[index] = self._seat(index, *self._waiting[index].popleft(), time)
        return bool(self._is_playing[index])
