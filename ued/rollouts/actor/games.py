"""An actor's games, which it compiles and starts by itself."""

from collections.abc import Sequence

import numpy as np

from ued.core import LevelError
from ued.core.plans import action_noise
from ued.core.stopwatch import Stopwatch, processor_time
from ued.nethack.native.compiler import Compiler
from ued.nethack.record import RECORD, REFUSED, game_statistics
from ued.rollouts.actor.shared import Episode, Reply, Setup
from ued.workers.serving import NOBODY, SLOT
from ued.worlds.game_worker import WorkerGames
from ued.worlds.orders import compiled


class ActorGames(WorkerGames):
    def __init__(self, setup: Setup, cursor: np.ndarray) -> None:
        super().__init__(np.zeros(len(setup.slots), RECORD), setup.games, cursor)
        self.records["end"] = REFUSED
        self._setup = setup
        self._rows = setup.shape.rows
        self._shown = setup.games.interface.shown(self.records)
        self._compiler = Compiler(setup.scratch)
        self._chunk = setup.shared_chunk()[setup.slots.start : setup.slots.stop : setup.slots.step]
        self._rngs: dict[int, np.random.Generator] = {}
        self._watch = Stopwatch(processor_time)

    def _begin(self, queues: Sequence[Sequence[Episode]]) -> None:
        self._watch.start()
        self._queues = queues
        self._reply = Reply({}, {}, {})
        self._chunk[:, None].view(np.uint8)[:] = 0

    def _seat(self, index: int, turn: int, episode: Episode, time: int) -> bool:
        """Make ready to play from row `time`, unless the episode is refused."""
        self._chunk["turn"][index] = turn
        if (refusal := episode.refusal or self._take_up(index, episode)) is not None:
            self._reply.refused[self._setup.slots[index], turn] = refusal
            return False
        self.point_at(index)
        self._rngs[index].random(out=self._chunk["noise"][index, time : self._rows])
        self._chunk["students"][index, time:] = episode.student
        return True

    def _note_end(self, index: int) -> None:
        if self._setup.games.minihack_archive is None:
            place = self._setup.slots[index], int(self._chunk["turn"][index])
            self._reply.statistics[place] = game_statistics(self.records[index])

    def _take_up(self, index: int, episode: Episode) -> str | None:
        """Bring the slot's game to where the episode stands, or say why it cannot be played."""
        if episode.steps and episode.actions is None:
            return None
        self.cursor[SLOT] = NOBODY
        if not all(text in self._compiler for text in episode.game.texts):
            # Every level in the order, since starting the compiler costs the most.
            self._compiler.prepare(text for episodes in self._queues for each in episodes for text in each.game.texts)
            self._watch.charge("compiling")
        try:
            self.start(index, compiled(episode.game, self._compiler), episode.actions or ())
        except LevelError as error:
            return str(error)
        if self.records[index]["end"] == REFUSED:
            return str(self.records[index]["cause"].decode(errors="replace"))
        self._rngs[index] = action_noise(episode.noise_seed, episode.steps)
        self._watch.charge("starting")
        return None
