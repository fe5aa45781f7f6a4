"""MiniHack and NetHack as a world: real games in worker processes, with their observations in shared memory."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from ued.core import LevelError
from ued.core.world import IDLE, RUNNING, Step
from ued.io.resources import empty_memory_file, memory_file, shared_array
from ued.nethack.endings import game_statistics
from ued.nethack.goals import Reward
from ued.nethack.interface import Interface
from ued.nethack.native.compiler import Compiler, minihack_archive
from ued.nethack.record import PLACE, RECORD, REFUSED
from ued.nethack.start import Start
from ued.workers.process import Worker
from ued.workers.supervisor import Limits, Supervisor, shares_of
from ued.worlds.orders import GameRecipe, compiled, describe_crash, order_for, why_set_aside
from ued.worlds.traits import GameOrder, game_of

_AWAKE_SECONDS = 3e-4


class GameSetup(NamedTuple):
    """What all of a worker's games share."""

    minihack_archive: int | None  # descriptor; None for NetHack's own dungeon
    interface: Interface
    reward: Reward

    @classmethod
    def of(cls, recipe: GameRecipe, supervisor: Supervisor) -> Self:
        archive = None if recipe.abilities.plays_nethack else supervisor.share(memory_file(minihack_archive()))
        return cls(archive, recipe.interface, recipe.reward)


class _Game(NamedTuple):
    """All that it takes to play a slot's game again."""

    level: Any
    order: GameOrder
    start: Start
    actions: list[int]


class GameWorld:
    """Neither the number of `workers` nor their loss ever changes a game."""

    def __init__(self, recipe: GameRecipe, slots: int, workers: int = 1, limits: Limits = Limits()) -> None:
        self.slots = slots
        self.spec = recipe.interface.spec
        self.set_aside: list[dict[str, Any]] = []  # games that crashed or hung, with all it takes to repeat them
        self._recipe = recipe
        self._allowed = frozenset([IDLE, *range(self.spec.actions)])
        self._games: dict[int, _Game] = {}  # those that the step under way may touch or need
        self._played = [IDLE] * slots  # in the last step
        self._started: list[int] | None = None  # the slots, while a step is under way
        self._refused: dict[int, str] = {}
        shares = shares_of(slots, workers)
        self.supervisor = Supervisor(len(shares), limits)
        self._compiler = Compiler(self.supervisor.scratch, processes=len(shares))
        with self.supervisor.closing_on_error():
            memory = self.supervisor.share(empty_memory_file(slots * RECORD.itemsize))
            self._start_workers(memory, shares)
        self.records = shared_array(memory, RECORD)
        self.records["end"] = REFUSED
        self.records[recipe.interface.field_of("mask")] = True
        self.observation = recipe.interface.shown(self.records)
        self.ends, self._actions, self._rewards = (self.records[field] for field in ("end", "action", "reward"))

    def _start_workers(self, memory: int, shares: list[range]) -> None:
        setup = GameSetup.of(self._recipe, self.supervisor)
        cores = sorted(os.sched_getaffinity(0))
        for index, share in enumerate(shares):
            # With no core to spare, the scheduler often queues two workers on one, so each is given its own.
            core = cores[index] if len(shares) == len(cores) else None
            awake_seconds = 0 if core is None else _AWAKE_SECONDS
            self.supervisor.start(
                "ued.worlds.game_worker:open_ticks", (setup, memory, share, core), share, awake_seconds
            )
        self.supervisor.wait_until_ready()

    def prepare(self, levels: Sequence[Any]) -> None:
        self._compiler.prepare(text for level in levels for text in game_of(level, 0).uncompiled)

    def step(self, actions: np.ndarray, starts: Mapping[int, tuple[Any, int]]) -> Step:
        self.submit(actions, starts)
        return self.collect()

    def submit(self, actions: np.ndarray, starts: Mapping[int, tuple[Any, int]]) -> None:
        self.supervisor.check_open()
        if self._started is not None:
            raise RuntimeError("collect the last step before submitting another")
        # Each kind of NumPy call is slow once the games have emptied the cache, so a usual tick makes few.
        if not self._allowed.issuperset(played := actions.tolist()):
            raise ValueError(f"actions run from 0 to {self.spec.actions - 1}, not {actions.min()} to {actions.max()}")
        orders = {slot: order_for(level, seed, self._recipe) for slot, (level, seed) in starts.items()}
        if orders:
            self._compiler.prepare(text for order in orders.values() for text in order.uncompiled)
        for slot, end in enumerate(self.ends.tolist()):
            if end != RUNNING or slot in starts:
                played[slot] = IDLE
                self._games.pop(slot, None)
            elif played[slot] != IDLE:
                self._games[slot].actions.append(played[slot])
        self._actions[:] = self._played = played
        self._refused = {}
        for slot, order in orders.items():
            self._begin(slot, starts[slot][0], order)
        self._started = [slot for slot in starts if slot in self._games]
        self.send_orders(self.supervisor.workers)

    def _begin(self, slot: int, level: Any, order: GameOrder) -> None:
        if reason := why_set_aside(order, self.set_aside):
            return self._refuse(slot, reason)
        try:
            self._games[slot] = _Game(level, order, compiled(order, self._compiler), [])
        except LevelError as error:
            self._refuse(slot, str(error))

    def send_orders(self, workers: Sequence[Worker]) -> None:
        """A new process plays each game from its start, this step's action included."""
        for worker in workers:
            if not worker.holds_games:
                self._actions[worker.slots] = IDLE
            due = self._started if worker.holds_games else self._games
            worker.send({slot: self._games[slot][2:] for slot in due or () if slot in worker.slots})

    def collect(self) -> Step:
        """A slot whose game was set aside comes back as refused."""
        if self._started is None:
            raise RuntimeError("submit a step before collecting it")
        self.supervisor.gather(self)
        for slot in self._started:
            if self.ends[slot] == REFUSED:
                self._refused.setdefault(slot, self.cause(slot))
        self._started = None
        rewards, ends = self._rewards.copy(), self.ends.copy()
        for slot, action in enumerate(self._played):
            if action == IDLE:
                rewards[slot] = ends[slot] = 0
        return Step(rewards, ends, self._refused)

    def step_of(self, slot: int) -> int:
        return int(self.records["steps"][slot])

    def give_up(self, slot: int, reason: str) -> None:
        if game := self._games.pop(slot, None):
            self.set_aside.append(describe_crash(game.level, game.order, game.actions, reason))
            self._refuse(slot, reason)

    def _refuse(self, slot: int, reason: str) -> None:
        """Whatever was played there must not go on."""
        self._refused[slot] = reason
        self.records["cause"][slot] = reason.encode()
        self.ends[slot] = REFUSED
        self._played[slot] = IDLE

    def cause(self, slot: int) -> str:
        """What killed the hero, or why the level was refused."""
        return self.records["cause"][slot].decode(errors="replace")

    def statistics(self, slot: int) -> dict[str, Any]:
        return game_statistics(self.records[slot], self._recipe.abilities.plays_nethack)

    def places(self) -> np.ndarray:
        return self.observation["status"][:, PLACE]

    def draw(self, slot: int) -> np.ndarray:
        from ued.nethack.observe.pictures import as_image

        return np.asarray(as_image(self.observation["glyphs"][slot]))

    def close(self) -> None:
        self.supervisor.close()
