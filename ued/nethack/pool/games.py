"""Many games in worker processes, stepped together, with their observations in shared memory."""

import os
import weakref
from collections.abc import Mapping
from contextlib import ExitStack
from typing import NamedTuple, Self

import numpy as np

from ued.core import LevelError
from ued.core.world import IDLE, RUNNING, Step
from ued.io.resources import explaining_shortages, memory_file, reserve_descriptors, shared_array
from ued.io.scratch import make_scratch, remove_scratch
from ued.nethack.actions import ActionSet
from ued.nethack.native.compiler import minihack_archive
from ued.nethack.play.rewards import Reward
from ued.nethack.pool.action_log import ActionLog
from ued.nethack.pool.orders import Setup
from ued.nethack.pool.process import (
    DESCRIPTORS_PER_WORKER,
    GAMES_PER_WORKER,
    SPARE_DESCRIPTORS,
    WorkerError,
    WorkerLostError,
    release,
    shares_of,
    warn_of_loss,
)
from ued.nethack.pool.supervisor import Supervisor
from ued.nethack.record import RECORD, REFUSED, SPECS, field_of
from ued.nethack.start import Start

__all__ = ["GamePool", "SetAside", "WorkerError"]


class SetAside(NamedTuple):
    """A game that crashed or hung its worker each time it was played."""

    slot: int
    start: Start
    actions: list[int]
    reason: str


class GamePool:
    """`slots` games of MiniHack or of NetHack. Neither the number of `workers` nor their loss ever changes a game.

    A worker that is silent for `patience` seconds has hung. Without `retry`, a game is set aside at its first failure
    and nothing is warned of, which suits a caller that expects failures.
    """

    def __init__(
        self,
        slots: int,
        workers: int,
        *,
        minihack: bool,
        action_set: ActionSet = "compact",
        reward: Reward | None = None,
        patience: float = 60,
        retry: bool = True,
        games_per_worker: int = GAMES_PER_WORKER,
    ) -> None:
        self.slots, self._retry, self._games_per_worker = slots, retry, games_per_worker
        self.spec, self._action_set = SPECS[action_set], action_set
        self._allowed = frozenset([IDLE, *range(self.spec.actions)])
        self.replaced = 0  # workers that crashed or hung
        self.set_aside: list[SetAside] = []
        self._played = [IDLE] * slots  # in the last step
        self._live = [False] * slots  # the slots whose records the step under way may touch or need
        self._submitted: dict[int, Start] | None = None  # the starts of the step under way
        self._refused: dict[int, str] = {}
        self._banned: dict[bytes | Start, str] = {}
        self._log = ActionLog(slots)
        self._supervisors: list[Supervisor] = []
        self._resources = ExitStack()
        self._finalizer = weakref.finalize(self, release, self._resources, os.getpid())
        try:
            with explaining_shortages():
                self._open(min(workers, slots), minihack, reward or Reward(), patience)
        except BaseException:
            self.close()
            raise
        self.observation = {
            name: self.records[field_of(action_set, name)].view(kind)
            for name, (_, kind) in self.spec.observation.items()
        }
        self.ends, self._actions, self._rewards = (self.records[field] for field in ("end", "action", "reward"))

    def _open(self, workers: int, minihack: bool, reward: Reward, patience: float) -> None:
        reserve_descriptors(workers * DESCRIPTORS_PER_WORKER + SPARE_DESCRIPTORS)
        self.scratch = make_scratch()
        self._resources.callback(remove_scratch, self.scratch)
        memory = self._share(bytes(self.slots * RECORD.itemsize))
        self.records = shared_array(memory, RECORD)
        self.records["end"] = REFUSED
        self.records[field_of(self._action_set, "mask")] = True
        archive = self._share(minihack_archive()) if minihack else None
        # With no core to spare, the scheduler often queues two workers on one, so each is given its own.
        cores = sorted(os.sched_getaffinity(0))
        for index, share in enumerate(shares_of(self.slots, workers)):
            core = cores[index] if workers == len(cores) else None
            setup = Setup(memory, self._share(bytes(8)), share, archive, core, self._action_set, reward)
            supervisor = Supervisor(setup, self.records["steps"], self._log, patience, 1 + self._retry)
            self._resources.callback(supervisor.close)
            self._supervisors.append(supervisor)
        try:
            for supervisor in self._supervisors:
                supervisor.process.wait_until_ready()
        except WorkerLostError as loss:
            raise WorkerError(f"a worker could not start: {loss}") from None

    def _share(self, content: bytes) -> int:
        file = memory_file(content)
        self._resources.callback(os.close, file)
        return file

    @property
    def worker_ids(self) -> list[int]:
        """The process ids of the present workers."""
        return [supervisor.process.pid for supervisor in self._supervisors]

    def step(self, actions: np.ndarray, starts: Mapping[int, Start | LevelError]) -> Step:
        """Start new games in the slots of `starts`, and act in the other slots that are playing and not IDLE.

        A LevelError in place of a start refuses that slot.
        """
        self.submit(actions, starts)
        return self.collect()

    def submit(self, actions: np.ndarray, starts: Mapping[int, Start | LevelError]) -> None:
        """Begin a step and return. The observations must not be read until `collect`."""
        if not self._finalizer.alive:
            raise WorkerError("these games have been closed")
        if self._submitted is not None:
            raise RuntimeError("collect the last step before submitting another")
        # Each kind of NumPy call is slow once the games have emptied the cache, so a usual tick makes few.
        if not self._allowed.issuperset(chosen := actions.tolist()):
            raise ValueError(f"actions run from 0 to {self.spec.actions - 1}, not {actions.min()} to {actions.max()}")
        self._live = [end == RUNNING for end in self.ends.tolist()]
        played = [action if is_live else IDLE for action, is_live in zip(chosen, self._live, strict=True)]
        self._refused, games = {}, {}
        for slot, start in starts.items():
            played[slot] = IDLE
            if isinstance(start, LevelError):
                self._refuse(slot, str(start))
            elif self._banned and (reason := self._banned.get(start.culprit)):
                self._refuse(slot, reason)
            else:
                games[slot], self._live[slot] = start, True
                self._log.begin(slot, start)
        self._actions[:] = self._played = played
        self._submitted = games
        for supervisor in self._supervisors:
            supervisor.send(games and {slot: start for slot, start in games.items() if slot in supervisor.slots})
        self._log.add(played)

    def collect(self) -> Step:
        """Wait for the step that `submit` began. A slot whose game was set aside comes back as refused."""
        if self._submitted is None:
            raise RuntimeError("submit a step before collecting it")
        try:
            for supervisor in self._supervisors:
                loss = supervisor.wait()
                if loss or supervisor.games_started >= self._games_per_worker:
                    live = [slot for slot in supervisor.slots if self._live[slot]]
                    for slot, reason in supervisor.replace(live, loss, self._note_loss).items():
                        self._put_aside(slot, reason)
        except BaseException:
            self.close()  # the games are part way through a step
            raise
        started, self._submitted = self._submitted, None
        for slot in started:
            if self.ends[slot] == REFUSED:
                self._refused.setdefault(slot, self.cause(slot))
        rewards, ends = self._rewards.copy(), self.ends.copy()
        for slot, action in enumerate(self._played):
            if action == IDLE:
                rewards[slot] = ends[slot] = 0
        return Step(rewards, ends, self._refused)

    def _note_loss(self, reason: str) -> None:
        self.replaced += 1
        if self.replaced == 1 and self._retry:
            warn_of_loss(reason)

    def _put_aside(self, slot: int, reason: str) -> None:
        start = self._log.starts[slot]
        self.set_aside.append(SetAside(slot, start, self._log.actions(slot), reason))
        self.ban(start.culprit, reason)
        self._refuse(slot, reason)

    def ban(self, what: bytes | Start, reason: str) -> None:
        """Refuse this compiled level, or this game, from now on."""
        self._banned[what] = reason

    def _refuse(self, slot: int, reason: str) -> None:
        """Whatever was played there must not go on."""
        self._refused[slot], self.ends[slot], self.records["cause"][slot] = reason, REFUSED, reason.encode()
        self._played[slot], self._live[slot] = IDLE, False

    def cause(self, slot: int) -> str:
        """What killed the hero, or why the level was refused."""
        return self.records["cause"][slot].decode(errors="replace")

    def close(self) -> None:
        self._finalizer()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
