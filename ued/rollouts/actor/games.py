"""An actor's games. It holds nothing that its next order cannot bring back, so it can be replaced at any time."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ued.core import LevelError
from ued.core.plans import action_noise
from ued.core.stopwatch import Stopwatch, processor_time
from ued.io.resources import read_memory_file, reserve_descriptors, shared_array
from ued.nethack.native.compiler import Compiler
from ued.nethack.play.game import open_games
from ued.nethack.play.statistics import game_statistics
from ued.nethack.pool.worker import SPARE_DESCRIPTORS
from ued.nethack.record import NOBODY, RECORD, REFUSED
from ued.rollouts.actor.shared import PROGRESS, SLOT, Episode, Reply, Setup, slot_dtype

_REPLAYED_AT_ONCE = 500  # actions between two signs of life


class ActorGames:
    """Starts and restores them. An `index` counts among the actor's own slots."""

    def __init__(self, setup: Setup) -> None:
        self._setup, self._rows, slots = setup, setup.shape.rows, setup.slots
        reserve_descriptors(len(slots) + SPARE_DESCRIPTORS)
        archive = None if setup.minihack_archive is None else read_memory_file(setup.minihack_archive)
        self._records = np.zeros(len(slots), RECORD)
        self._records["end"] = REFUSED
        self._games, self._controls = open_games(self._records, archive, setup.action_set, setup.reward)
        self._compiler = Compiler(Path(setup.scratch))
        self._cursor = shared_array(setup.cursor, np.int64)
        whole_chunk = shared_array(setup.chunk, slot_dtype(setup.shape, setup.layout.memory_size, setup.action_set))
        self._chunk = whole_chunk[slots.start : slots.stop : slots.step]
        self._rngs: dict[int, np.random.Generator] = {}
        self._games_started = 0
        self._watch = Stopwatch(processor_time)

    def _begin(self, queues: Sequence[Sequence[Episode]]) -> None:
        self._watch.start()
        self._queues, self._reply = queues, Reply({}, {}, {}, 0)
        self._chunk[:, None].view(np.uint8)[:] = 0

    def _finish(self) -> Reply:
        self._cursor[SLOT] = NOBODY
        return self._reply._replace(seconds=self._watch.take(), games_started=self._games_started)

    def _seat(self, index: int, turn: int, episode: Episode, time: int) -> bool:
        """Make ready to play from row `time`, unless the episode is refused."""
        self._chunk["turn"][index] = turn
        if (refusal := episode.refusal or self._take_up(index, episode)) is not None:
            self._reply.refused[self._setup.slots[index], turn] = refusal
            return False
        self._point_at(index)
        self._rngs[index].random(out=self._chunk["noise"][index, time : self._rows])
        self._chunk["students"][index, time:] = episode.student
        return True

    def _note_end(self, index: int) -> None:
        if self._setup.minihack_archive is None:
            place = self._setup.slots[index], int(self._chunk["turn"][index])
            self._reply.statistics[place] = game_statistics(self._records[index])

    def _take_up(self, index: int, episode: Episode) -> str | None:
        """Bring the slot's game to where the episode stands, or say why it cannot be played."""
        if episode.steps and episode.actions is None:
            return None
        self._cursor[SLOT] = NOBODY
        if not all(text in self._compiler for text in episode.game.texts):
            self._compile_all()
        try:
            start = episode.game.compiled(self._compiler)
        except LevelError as error:
            return str(error)
        self._point_at(index)
        self._games[index].start(start)
        self._games_started += 1
        if self._records[index]["end"] == REFUSED:
            return str(self._records[index]["cause"].decode(errors="replace"))
        actions = episode.actions or []
        for first in range(0, len(actions), _REPLAYED_AT_ONCE):
            self._games[index].replay(actions[first : first + _REPLAYED_AT_ONCE])
            self._point_at(index)
        self._rngs[index] = action_noise(episode.noise_seed, episode.steps)
        self._watch.charge("starting")
        return None

    def _compile_all(self) -> None:
        """Only when a level is needed, and then every one in the order, since starting the compiler costs the most."""
        self._compiler.prepare(text for episodes in self._queues for episode in episodes for text in episode.game.texts)
        self._watch.charge("compiling")

    def _point_at(self, index: int) -> None:
        self._cursor[SLOT] = index
        self._cursor[PROGRESS] += 1
