"""The collector for the small network in MiniHack and NetHack. The parent never hears of single steps."""

import os
import weakref
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any

import numpy as np

from ued.core.chunks import Chunk, ChunkShape, Place, Weights
from ued.core.plans import Plan, Play
from ued.io.resources import empty_memory_file, explaining_shortages, memory_file, reserve_descriptors, shared_array
from ued.io.scratch import make_scratch, remove_scratch, restore_scratch
from ued.levels.games import GameOrder, describe_crash, order_for, order_of_crash
from ued.levels.worlds import WorldRecipe
from ued.nethack.native.compiler import minihack_archive
from ued.nethack.pool import process
from ued.nethack.pool.process import WorkerError, WorkerLostError, WorkerProcess
from ued.nethack.pool.serving import WorkerSetup
from ued.nethack.record import NOBODY, SPECS
from ued.nethack.start import Start
from ued.rollouts.actor.cores import give_core_to, keep_core_from
from ued.rollouts.actor.shared import CURSOR_BYTES, PROGRESS, SLOT, Episode, Layout, Reply, Setup, slot_dtype
from ued.rollouts.sources import MAX_STUDENTS

_ATTEMPTS = 2  # a game is given up once it has failed this often at the same step


class Handle:
    """The parent's end of one actor, or of a server. `given` is what it is started with."""

    def __init__(self, opener: str, given: WorkerSetup, setup: Setup, patience: float) -> None:
        self.slots, self._opener, self._given, self._patience = setup.slots, opener, given, patience
        self.cursor = shared_array(setup.cursor, np.int64)
        self.losses = 0  # in a row
        self.launch()

    def launch(self) -> None:
        self.cursor[SLOT] = NOBODY
        self.holds_games = False
        with explaining_shortages():
            self.process = WorkerProcess(self._opener, self._given, self._patience, lambda: int(self.cursor[PROGRESS]))

    def close(self) -> None:
        self.process.close()


class ActorCollector:
    """Neither the number of `workers` nor their loss changes a chunk, since no slot depends on another.

    An actor that shows no sign of life for `patience` seconds has hung.
    """

    _opener = "ued.rollouts.actor.process:open_actor"  # by name, since the parent needs no compiled code

    def __init__(
        self,
        recipe: WorldRecipe,
        layout: Layout,
        shape: ChunkShape,
        workers: int,
        patience: float = 60,
        games_per_worker: int = process.GAMES_PER_WORKER,
    ) -> None:
        self.spec = SPECS[recipe.action_set]
        self._recipe, self._layout, self._shape, self._games_per_worker = recipe, layout, shape, games_per_worker
        self.set_aside: list[dict[str, Any]] = []
        self._patience = patience
        self.replaced = 0  # actors that crashed or hung
        self._banned: dict[str | Start, str] = {}
        self._orders: dict[Play, GameOrder] = {}
        self._loaded: Sequence[Weights] = ()
        self._actors: list[Handle] = []
        self._resources = ExitStack()
        self._finalizer = weakref.finalize(self, process.release, self._resources, os.getpid())
        try:
            with explaining_shortages():
                self._open(min(workers, shape.slots))
        except BaseException:
            self.close()
            raise

    def _open(self, actors: int) -> None:
        """The actors start in the background."""
        recipe, layout, shape = self._recipe, self._layout, self._shape
        reserve_descriptors(actors * process.DESCRIPTORS_PER_WORKER + process.SPARE_DESCRIPTORS)
        self.scratch = make_scratch()
        self._resources.callback(remove_scratch, self.scratch)
        slot = slot_dtype(shape, layout.memory_size, recipe.action_set)
        chunk = self._own(empty_memory_file(shape.slots * slot.itemsize))
        weights = self._own(empty_memory_file(MAX_STUDENTS * layout.dtype.itemsize))
        self._slots, self._students = shared_array(chunk, slot), shared_array(weights, layout.dtype)
        archive = None if recipe.abilities.plays_nethack else self._own(memory_file(minihack_archive()))
        rules = recipe.action_set, recipe.reward
        self._launch(
            Setup(chunk, weights, -1, archive, str(self.scratch), range(shape.slots), shape, layout, *rules), actors
        )

    def _launch(self, setup: Setup, actors: int) -> None:
        """Slots are dealt out in turn, so that each actor has a share of every group."""
        for index in range(actors):
            own = setup._replace(cursor=self._new_cursor(), slots=setup.slots[index::actors])
            self._actors.append(Handle(self._opener, own, own, self._patience))
            self._resources.callback(self._actors[-1].close)

    def _new_cursor(self) -> int:
        return self._own(empty_memory_file(CURSOR_BYTES))

    def _own(self, file: int) -> int:
        self._resources.callback(os.close, file)
        return file

    @property
    def worker_ids(self) -> list[int]:
        return [actor.process.pid for actor in self._actors]

    def submit(self, weights: Sequence[Weights], plan: Plan) -> None:
        if not self._finalizer.alive:
            raise WorkerError("these games have been closed")
        if weights is not self._loaded:
            for student, block in zip(weights, self._students, strict=False):
                self._layout.pack(student, block)
        self._loaded, self._plan = weights, plan
        self._orders = {play: self._orders.get(play) or self._order_for(play) for plays in plan.plays for play in plays}
        restore_scratch(self.scratch)
        keep_core_from([actor.process for actor in self._actors])
        for actor in self._actors:
            self._send(actor)

    def _order_for(self, play: Play) -> GameOrder:
        recipe = self._recipe
        plays_nethack = recipe.abilities.plays_nethack
        return order_for(
            play.task.level, play.seed, plays_nethack, recipe.calendar, recipe.rules, recipe.verbs, recipe.observation
        )

    def _send(self, actor: Handle) -> None:
        plan = self._plan
        queues = [[self._episode(play, actor.holds_games) for play in plan.plays[slot]] for slot in actor.slots]
        actor.process.send((queues, self._memories(actor.slots)))

    def _memories(self, slots: range) -> np.ndarray:
        if self._plan.memories is None:
            return np.zeros((len(slots), self._layout.memory_size), np.float32)
        return self._plan.memories[slots]

    def _episode(self, play: Play, is_held: bool) -> Episode:
        order = self._orders[play]
        actions = play.column("action").tolist() if play.steps and not is_held else None
        refusal = self._banned.get(order.culprit) if self._banned else None
        return Episode(order, play.noise_seed, int(play.task.student), play.steps, actions, refusal)

    def collect(self) -> Chunk:
        give_core_to([actor.process for actor in self._actors])
        try:
            replies = self._gather()
        except BaseException:
            self.close()  # the games are part way through a chunk
            raise
        chunk = self._read_chunk()
        seconds = Counter[str]()
        for reply in replies:
            chunk.refused.update(reply.refused)
            chunk.statistics.update(reply.statistics)
            seconds.update(reply.seconds)
        for actor, reply in zip(self._actors, replies, strict=False):
            if reply.games_started >= self._games_per_worker:
                actor.close()
                actor.launch()
        chunk.seconds.update(seconds)
        return chunk

    def _gather(self) -> list[Reply]:
        """A level that one actor finds to crash is refused in the whole chunk, so the others then play it again."""
        failures: Counter[tuple[Place, int]] = Counter()
        while True:
            known = len(self._banned)
            replies = [self._wait(actor, failures) for actor in self._actors]
            if len(self._banned) == known or len(self._actors) == 1:
                return replies
            for actor in self._actors:
                actor.holds_games = False
                self._send(actor)

    def _wait(self, actor: Handle, failures: Counter[tuple[Place, int]]) -> Reply:
        while True:
            try:
                reply: Reply = actor.process.wait()
            except WorkerLostError as loss:
                self._note_loss(actor, loss, failures)
                actor.launch()
                self._send(actor)
            else:
                actor.losses, actor.holds_games = 0, True
                return reply

    def _note_loss(self, actor: Handle, loss: WorkerLostError, failures: Counter[tuple[Place, int]]) -> None:
        self.replaced += 1
        if self.replaced == 1:
            process.warn_of_loss(str(loss))
        actor.losses += 1
        if actor.cursor[SLOT] != NOBODY:
            slot = actor.slots[actor.cursor[SLOT]]
            turn = int(self._slots[slot]["turn"])
            play, rows = self._plan.plays[slot][turn], self._slots[slot]["rows"]
            earlier = play.column("action").tolist() if play.steps else []
            actions = earlier + rows["action"][rows["acted"] & (rows["turn"] == turn)].tolist()
            failures[(slot, turn), len(actions)] += 1
            if failures[(slot, turn), len(actions)] == _ATTEMPTS:
                self._put_aside(play, actions, str(loss))
                actor.losses = 0
        if actor.losses >= process.MAX_LOSSES:
            raise process.lost_too_often(loss)

    def _put_aside(self, play: Play, actions: list[int], reason: str) -> None:
        order = self._orders[play]
        if order.culprit not in self._banned:
            self._banned[order.culprit] = reason
            self.set_aside.append(describe_crash(play.task.level, order, actions, reason))

    def _read_chunk(self) -> Chunk:
        """A copy, since the actors write the next chunk while this one is learned from."""
        states, seen = self._slots["rows"].T, self._slots["observations"].swapaxes(0, 1)
        steps, shown = states[:-1], self.spec.observation
        return Chunk(
            observations={key: seen[key].copy(order="C").view(shown[key][1]) for key in self._shape.keys},
            first=states["first"].copy(order="C"),
            values=states["values"][..., : self._layout.value_heads].copy(order="C"),
            memories=self._slots["memories"].swapaxes(0, 1).copy(order="C"),
            acted=steps["acted"].copy(order="C"),
            turns=steps["turn"].astype(np.int64, order="C"),
            actions=steps["action"].astype(np.int64, order="C"),
            log_probabilities=steps["log_probability"].copy(order="C"),
            entropies=steps["entropy"].copy(order="C"),
            rewards=steps["reward"].copy(order="C"),
            ends=steps["end"].astype(np.int64, order="C"),
            places=steps["place"].copy(order="C"),
        )

    def state_dict(self) -> dict[str, Any]:
        return {"set_aside": [self.set_aside]}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.set_aside = [game for games in state["set_aside"] for game in games]
        self._banned = {order_of_crash(game).culprit: game["reason"] for game in self.set_aside}

    def close(self) -> None:
        self._finalizer()
