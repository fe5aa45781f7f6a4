"""The collector for any torch network in MiniHack and NetHack: actors play, and one server infers for them all."""

import os
import pickle
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from ued.core.chunks import ChunkShape, Place, Weights
from ued.core.plans import Plan
from ued.levels.worlds import WorldRecipe
from ued.nethack.pool.process import WorkerLostError, first_to_answer, groups_of
from ued.nethack.record import NOBODY
from ued.rollouts.actor.collector import ActorCollector, Handle
from ued.rollouts.actor.doorbells import Doorbells
from ued.rollouts.actor.server import ServedPolicy, ServerSetup
from ued.rollouts.actor.shared import PROGRESS, SLOT, Group, Layout, Reply, Setup

_SPARE_CORES = 2  # for the server and the learner
_SERVERS_PATIENCE = 10  # times an actor's, since it may be compiling


class ServedCollector(ActorCollector):
    """All wait for one another at every row, so when one is lost, all are replaced and the chunk is played again."""

    _opener = "ued.rollouts.actor.served:open_served_actor"

    def __init__(
        self,
        recipe: WorldRecipe,
        layout: Layout,
        shape: ChunkShape,
        workers: int,
        groups: int,
        make_policy: Callable[[], ServedPolicy],
        **limits: Any,
    ) -> None:
        self._shares, self._make_policy = groups_of(shape.slots, groups), pickle.dumps(make_policy)
        workers = min(workers, max(2, len(os.sched_getaffinity(0)) - _SPARE_CORES))
        super().__init__(recipe, layout, shape, workers, **limits)

    def _launch(self, setup: Setup, actors: int) -> None:
        self._groups = [Group(share, Doorbells.open()) for share in self._shares]
        for group in self._groups:
            for file in group.doorbells.descriptors:
                self._own(file)
        setup = setup._replace(groups=self._groups)
        served = ServerSetup(
            setup._replace(cursor=self._new_cursor()), actors, self._make_policy, os.getcwd(), sys.path
        )
        self._server = Handle("ued.rollouts.actor.server:open_server", served, served.shared, self._patience)
        self._resources.callback(self._server.close)
        super()._launch(setup, actors)

    def submit(self, weights: Sequence[Weights], plan: Plan) -> None:
        super().submit(weights, plan)
        self._order_server()

    def _order_server(self) -> None:
        self._server.process.send((len(self._loaded), self._memories(range(self._shape.slots))))

    @property
    def _handles(self) -> list[Handle]:
        return [*self._actors, self._server]

    def _gather(self) -> list[Reply]:
        failures: Counter[tuple[Place, int]] = Counter()
        replies: dict[Handle, Reply] = {}
        while awaited := [handle for handle in self._handles if handle not in replies]:
            handle, has_hung = self._next_of(awaited)
            try:
                if has_hung:
                    raise handle.process.hung(self._patience)
                replies[handle] = handle.process.wait()
            except WorkerLostError as loss:
                self._note_loss(handle, loss, failures)
                self._begin_again()
                replies = {}
        for handle in self._handles:
            handle.losses, handle.holds_games = 0, True
        return [replies[handle] for handle in self._handles]

    def _next_of(self, awaited: list[Handle]) -> tuple[Handle, bool]:
        """The next to answer, or else the one that holds the rest up, and whether it is that."""
        by_process, silences = {handle.process: handle for handle in awaited}, 0
        while True:
            progress = self._progress()
            if process := first_to_answer(list(by_process), self._patience):
                return by_process[process], False
            silences = silences + 1 if self._progress() == progress else 0
            in_a_game = [handle for handle in awaited if handle.cursor[SLOT] != NOBODY]
            if silences >= (1 if in_a_game else _SERVERS_PATIENCE):
                return (in_a_game or awaited)[-1], True

    def _progress(self) -> int:
        return sum(int(handle.cursor[PROGRESS]) for handle in self._handles)

    def _begin_again(self) -> None:
        for handle in self._handles:
            handle.close()
        for group in self._groups:
            group.doorbells.silence()
        for handle in self._handles:
            handle.launch()
        for actor in self._actors:
            self._send(actor)
        self._order_server()
