"""Inside an actor whose network is in a server. While one group's actions are inferred, it steps the other groups."""

import os
from collections import deque

import numpy as np

from ued.core.world import RUNNING
from ued.nethack.record import PLACE
from ued.rollouts.actor.games import ActorGames
from ued.rollouts.actor.shared import Order, Reply, Setup
from ued.workers.serving import NOBODY


class ServedActor(ActorGames):
    def __init__(self, setup: Setup, cursor: np.ndarray) -> None:
        if len(cores := sorted(os.sched_getaffinity(0))) > 2:
            os.sched_setaffinity(0, cores[:-1])  # the last is left to the server
        super().__init__(setup, cursor)
        own = np.array(setup.slots)
        self._groups = [np.flatnonzero(np.isin(own, group.slots)) for group in setup.groups]
        self._is_playing = np.zeros(len(own), bool)

    def __call__(self, order: Order) -> Reply:
        self._begin(order)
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
        self._watch.charge("games")
        return self._reply._replace(seconds=self._watch.take())

    def _show(self, indices: np.ndarray, time: int) -> None:
        """Bring these slots to row `time`, by a step or a start, and write their states there."""
        acting, idle = indices[self._is_playing[indices]], indices[~self._is_playing[indices]]
        self._step(acting, time - 1)
        started = [index for index in idle.tolist() if time < self._rows and self._start_next(index, time)]
        shown = np.append(acting, started).astype(np.int64)
        self._chunk["rows"]["first"][shown, time] = self.records["steps"][shown] == 0
        for key in self._setup.shape.keys:
            self._chunk["observations"][key][shown, time] = self._shown[key][shown]
        self.point_at(NOBODY)

    def _step(self, acting: np.ndarray, time: int) -> None:
        rows, records = self._chunk["rows"], self.records
        rows["acted"][acting, time], rows["turn"][acting, time] = True, self._chunk["turn"][acting]
        records["action"][acting] = rows["action"][acting, time]
        rows["place"][acting, time] = records["status"][acting[:, None], PLACE]
        self.step(acting)
        rows["reward"][acting, time], rows["end"][acting, time] = records["reward"][acting], records["end"][acting]
        for index in acting[records["end"][acting] != RUNNING].tolist():
            self._is_playing[index] = False
            self._note_end(index)

    def _start_next(self, index: int, time: int) -> bool:
        while self._waiting[index] and not self._is_playing[index]:
            self._watch.charge("games")
            self._is_playing[index] = self._seat(index, *self._waiting[index].popleft(), time)
        return bool(self._is_playing[index])
