"""An actor's games, which it compiles and starts by itself."""

from typing import Any

import numpy as np

from ued.core import LevelError
from ued.core.plans import action_noise
from ued.core.stopwatch import Stopwatch, processor_time
from ued.core.unbuilt import LevelFacts, build
from ued.nethack.endings import game_statistics
from ued.nethack.native.compiler import Compiler
from ued.nethack.native.shared_library import SharedLibrary
from ued.nethack.record import RECORD, REFUSED
from ued.rollouts.actor.shared import Episode, Order, Reply, Setup
from ued.workers.serving import NOBODY
from ued.worlds.game_worker import WorkerGames
from ued.worlds.orders import compiled, order_for, why_set_aside
from ued.worlds.traits import GameOrder, fingerprint, game_of


class ActorGames(WorkerGames):
    def __init__(self, setup: Setup, cursor: np.ndarray, shared: SharedLibrary | None = None) -> None:
        super().__init__(np.zeros(len(setup.slots), RECORD), setup.games, cursor, shared)
        self.records["end"] = REFUSED
        self._setup = setup
        self._rows = setup.shape.rows
        self._compiler = Compiler(setup.scratch)
        self._chunk = setup.shared_chunk()[setup.slots.start : setup.slots.stop : setup.slots.step]
        self._rngs: dict[int, np.random.Generator] = {}
        self._built: dict[Any, tuple[Any, LevelFacts]] = {}  # by blueprint
        self._watch = Stopwatch(processor_time)

    def _begin(self, order: Order) -> None:
        self._watch.start()
        self._queues = [list(map(Episode._make, queue)) for queue in order.queues]
        self._set_aside = order.set_aside
        self._reply = Reply({}, {}, {}, {})
        self._chunk[:, None].view(np.uint8)[:] = 0
        if self._setup.builder:
            self._build_all()

    def _seat(self, index: int, turn: int, episode: Episode, time: int) -> bool:
        """Make ready to play from row `time`, unless the episode is refused."""
        self._chunk["turn"][index] = turn
        if (refusal := self._take_up(index, turn, episode)) is not None:
            self._reply.refused[self._setup.slots[index], turn] = refusal
            return False
        self.point_at(index)
        self._rngs[index].random(out=self._chunk["noise"][index, time : self._rows])
        self._chunk["students"][index, time:] = episode.student
        return True

    def _note_end(self, index: int) -> None:
        place = self._setup.slots[index], int(self._chunk["turn"][index])
        self._reply.statistics[place] = game_statistics(self.records[index], self._setup.games.minihack_archive is None)

    def _build_all(self) -> None:
        """Those of the whole order together, which takes half as long as with games between them."""
        episodes = [each for queue in self._queues for each in queue if type(each.game) is tuple]
        self._built = {each.game: self._built.get(each.game) or self._build(each.game) for each in episodes}
        self._watch.charge("building")

    def _build(self, blueprint: Any) -> tuple[Any, LevelFacts]:
        self.point_at(NOBODY)
        recipe = self._setup.builder
        assert recipe
        level = build(recipe.space, blueprint)
        game_of(level, 0)  # writes its files
        return level, LevelFacts(fingerprint(level), recipe.abilities.measure(level))

    def _order_of(self, index: int, turn: int, episode: Episode) -> GameOrder:
        if isinstance(episode.game, GameOrder):
            return episode.game
        assert self._setup.builder
        level, facts = self._built[episode.game]
        self._reply.facts[self._setup.slots[index], turn] = facts.fingerprint, facts.measures
        return order_for(level, episode.seed, self._setup.builder)

    def _compile_all(self) -> None:
        """Every level in the order, since starting the compiler costs the most."""
        games = [episode.game for episodes in self._queues for episode in episodes]
        self._compiler.prepare(text for game in games if isinstance(game, GameOrder) for text in game.uncompiled)
        self._watch.charge("compiling")

    def _take_up(self, index: int, turn: int, episode: Episode) -> str | None:
        """Bring the slot's game to where the episode stands, or say why it cannot be played."""
        if episode.game is None:
            return None
        self.point_at(NOBODY)
        order = self._order_of(index, turn, episode)
        if refusal := why_set_aside(order, self._set_aside):
            return refusal
        if not all(text in self._compiler for text in order.uncompiled):
            self._compile_all()
        try:
            self.start(index, compiled(order, self._compiler), episode.actions or ())
        except LevelError as error:
            return str(error)
        if self.records[index]["end"] == REFUSED:
            return str(self.records[index]["cause"].decode(errors="replace"))
        self._rngs[index] = action_noise(episode.noise_seed, episode.steps)
        self._watch.charge("starting")
        return None
