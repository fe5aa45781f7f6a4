"""The collectors for MiniHack and NetHack whose actors play whole chunks. The parent never hears of single steps."""

import ctypes
import os
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from ued.core.chunks import Chunk, ChunkShape, Weights
from ued.core.packed import PackedObservations
from ued.core.plans import Plan, Play
from ued.core.unbuilt import LevelFacts, Unbuilt, builds_anywhere
from ued.io.resources import empty_memory_file, shared_array
from ued.io.scratch import restore_scratch
from ued.rollouts.actor.server import ServedPolicy
from ued.rollouts.actor.shared import BANKS, Doorbells, Group, Layout, Order, Setup, observation_dtype, slot_dtype
from ued.rollouts.sources import MAX_STUDENTS
from ued.workers.process import Worker
from ued.workers.supervisor import Limits, Supervisor, groups_of
from ued.worlds.games import GameSetup
from ued.worlds.orders import describe_crash, order_for, why_set_aside
from ued.worlds.recipe import WorldRecipe
from ued.worlds.traits import GameOrder

_SPARE_CORES = 2  # for a server and the learner
_current_core = ctypes.CDLL(None).sched_getcpu


class ActorCollector:
    """Neither the number of `workers` nor their loss changes a chunk, since no slot depends on another."""

    _opener = "ued.rollouts.actor.process:Actor"
    _has_server = False

    def __init__(
        self, recipe: WorldRecipe, layout: Layout, shape: ChunkShape, workers: int, limits: Limits = Limits()
    ) -> None:
        self.spec = recipe.interface.spec
        self.set_aside: list[dict[str, Any]] = []
        self._recipe = recipe
        self._layout = layout
        self._shape = shape
        self._orders: dict[Play, GameOrder] = {}  # of levels that are built already
        self._loaded: Sequence[Weights] = ()
        actors = min(workers, shape.slots)
        self.supervisor = supervisor = Supervisor(actors + self._has_server, limits, in_lockstep=self._has_server)
        with supervisor.closing_on_error():
            slot = slot_dtype(shape._replace(keys=()) if self._has_server else shape, layout.memory_size, self.spec)
            chunk = supervisor.share(empty_memory_file(shape.slots * slot.itemsize))
            weights = supervisor.share(empty_memory_file(MAX_STUDENTS * layout.dtype.itemsize))
            self._slots = shared_array(chunk, slot)
            self._students = shared_array(weights, layout.dtype)
            games = GameSetup.of(recipe, supervisor)
            builder = recipe if builds_anywhere(recipe.space) else None
            setup = Setup(games, chunk, weights, supervisor.scratch, range(shape.slots), shape, layout, builder)
            self._launch(setup, actors)

    def _launch(self, setup: Setup, actors: int) -> None:
        """Slots are dealt out in turn, so that each actor has a share of every group."""
        for index in range(actors):
            slots = setup.slots[index::actors]
            self.supervisor.start(self._opener, setup._replace(slots=slots), slots)
        self.actors = self.supervisor.workers[-actors:]

    def submit(self, weights: Sequence[Weights], plan: Plan) -> None:
        self.supervisor.check_open()
        if weights is not self._loaded:
            for student, block in zip(weights, self._students, strict=False):
                self._layout.pack(student, block)
        self._loaded, self._plan = weights, plan
        self._orders = {
            play: self._orders.get(play) or order_for(play.task.level, play.seed, self._recipe)
            for plays in plan.plays
            for play in plays
            if not isinstance(play.task.level, Unbuilt)
        }
        restore_scratch(self.supervisor.scratch)
        # With no core to spare, a learner that shares its own with an actor ends last, and the others then stand idle.
        cores = os.sched_getaffinity(0)
        for actor in self.actors if 1 < len(cores) <= len(self.actors) else ():
            actor.keep_to(cores - {_current_core()})
        self.send_orders(self.supervisor.workers)

    def send_orders(self, workers: Sequence[Worker]) -> None:
        for actor in workers:
            plays = [self._plan.plays[slot] for slot in actor.slots]
            queues = [[self._episode(play, actor.holds_games) for play in queue] for queue in plays]
            actor.send(self._order(queues, actor.slots))

    def _order(self, queues: Sequence[Sequence[tuple[Any, ...]]], slots: range) -> Order:
        return Order(queues, self._memories(slots), self.set_aside)

    def _memories(self, slots: range) -> np.ndarray:
        if self._plan.memories is None:
            return np.zeros((len(slots), self._layout.memory_size), np.float32)
        return self._plan.memories[slots]

    def _episode(self, play: Play, is_held: bool) -> tuple[Any, ...]:
        """The fields of an `Episode`."""
        game = actions = None
        if not (play.steps and is_held):
            game = self._orders.get(play) or play.task.level.blueprint
            actions = play.column("action").tolist() if play.steps else None
        return game, play.seed, play.noise_seed, play.task.student, play.steps, actions

    def collect(self) -> Chunk:
        if 1 < len(cores := os.sched_getaffinity(0)) <= len(self.actors):
            self.actors[-1].keep_to({_current_core()})  # the kernel would take milliseconds to move one here
            for actor in self.actors:
                actor.keep_to(cores)
        while True:
            known = len(self.set_aside)
            replies = self.supervisor.gather(self)
            if len(self.set_aside) == known or len(self.actors) == 1:
                break
            # A level that one actor finds to crash is refused in the whole chunk, so the others play it again.
            for actor in self.actors:
                actor.holds_games = False
            self.send_orders(self.supervisor.workers)
        chunk = self._read_chunk()
        seconds = Counter[str]()
        for reply in replies:
            chunk.refused.update(reply.refused)
            chunk.statistics.update(reply.statistics)
            seconds.update(reply.seconds)
            for (slot, turn), facts in reply.facts.items():
                self._plan.plays[slot][turn].task.level.facts = LevelFacts(*facts)
        chunk.seconds.update(seconds)
        return chunk

    def step_of(self, slot: int) -> tuple[int, tuple[int, ...]]:
        """The turn of its episode, and the actions so far."""
        turn, rows = int(self._slots[slot]["turn"]), self._slots[slot]["rows"]
        play = self._plan.plays[slot][turn]
        earlier = play.column("action").tolist() if play.steps else []
        return turn, (*earlier, *rows["action"][rows["acted"] & (rows["turn"] == turn)].tolist())

    def give_up(self, slot: int, reason: str) -> None:
        turn, actions = self.step_of(slot)
        play = self._plan.plays[slot][turn]
        order = order_for(play.task.level, play.seed, self._recipe)
        if not why_set_aside(order, self.set_aside):
            self.set_aside.append(describe_crash(play.task.level, order, actions, reason))

    def _read_observations(self) -> Mapping[str, np.ndarray]:
        seen = self._slots["observations"].swapaxes(0, 1)
        return {key: seen[key].copy(order="C") for key in self._shape.keys}

    def _read_chunk(self) -> Chunk:
        """A copy, since the actors write the next chunk while this one is learned from."""
        states = self._slots["rows"].T
        steps = states[:-1]
        return Chunk(
            observations=self._read_observations(),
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

    def close(self) -> None:
        self.supervisor.close()


class ServedCollector(ActorCollector):
    """For any torch network: actors play, and one server infers for them all. All wait for one another at every row.

    A chunk's observations last until the next but one is submitted.
    """

    _opener = "ued.rollouts.actor.served:ServedActor"
    _has_server = True

    def __init__(
        self,
        recipe: WorldRecipe,
        layout: Layout,
        shape: ChunkShape,
        workers: int,
        groups: int,
        make_policy: Callable[[], ServedPolicy],
        limits: Limits = Limits(patience=15),  # since a game that hangs holds up all
    ) -> None:
        self._shares = groups_of(shape.slots, groups)
        self._make_policy = make_policy
        self._bank = 0
        workers = min(workers, max(2, len(os.sched_getaffinity(0)) - _SPARE_CORES))
        super().__init__(recipe, layout, shape, workers, limits)

    def _launch(self, setup: Setup, actors: int) -> None:
        self._groups = [Group(share, Doorbells.open(self.supervisor.share)) for share in self._shares]
        size = BANKS * (self._shape.rows + 1) * self._shape.slots * observation_dtype(self._shape, self.spec).itemsize
        setup = setup._replace(groups=self._groups, banks=self.supervisor.share(empty_memory_file(size)))
        self._banks = setup.shared_banks()
        given = setup, actors, self._make_policy
        self.supervisor.start("ued.rollouts.actor.server:Server", given, setup.slots, is_users=True)
        super()._launch(setup, actors)

    def submit(self, weights: Sequence[Weights], plan: Plan) -> None:
        self._bank = (self._bank + 1) % BANKS
        super().submit(weights, plan)

    def _order(self, queues: Sequence[Sequence[tuple[Any, ...]]], slots: range) -> Order:
        return Order(queues, np.zeros(0), self.set_aside, self._bank)  # the server keeps the memories

    def _read_observations(self) -> Mapping[str, np.ndarray]:
        return PackedObservations(self._banks[self._bank], self._banks) if self._shape.keys else {}

    def send_orders(self, workers: Sequence[Worker]) -> None:
        server, *actors = workers
        for group in self._groups:
            group.doorbells.silence()
        super().send_orders(actors)
        server.send((len(self._loaded), self._memories(server.slots), self._bank))
