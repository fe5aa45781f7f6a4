"""Inside an actor. It holds nothing that its next order cannot bring back, so it can be replaced at any time."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from ued.core import LevelError
from ued.core.kernels import clock
from ued.core.plans import action_noise
from ued.core.stopwatch import Stopwatch, processor_time
from ued.core.world import RUNNING
from ued.io.resources import read_memory_file, reserve_descriptors, shared_array
from ued.nethack.native.compiler import Compiler
from ued.nethack.play.game import open_games
from ued.nethack.play.statistics import game_statistics
from ued.nethack.pool.worker import SPARE_DESCRIPTORS
from ued.nethack.record import NOBODY, RECORD, REFUSED, SPECS
from ued.rollouts.actor.playing import GAMES, INFERENCE, Slot, Tools, play
from ued.rollouts.actor.shared import PROGRESS, SLOT, TURN, Episode, Reply, Setup, observation_dtype, slot_dtype
from ued.students.compiled.forward import Activations

_REPLAYED_AT_ONCE = 500  # actions between two signs of life


class Actor:
    def __init__(self, setup: Setup) -> None:
        self._setup, self._rows = setup, setup.shape.rows
        reserve_descriptors(len(setup.slots) + SPARE_DESCRIPTORS)
        archive = None if setup.minihack_archive is None else read_memory_file(setup.minihack_archive)
        self._records = np.zeros(len(setup.slots), RECORD)
        self._games, controls = open_games(self._records, archive, setup.action_set == "keyboard", setup.reward)
        self._compiler = Compiler(Path(setup.scratch))
        self._cursor = shared_array(setup.cursor, np.int64)
        self._students = [setup.layout.view(block) for block in shared_array(setup.weights, setup.layout.dtype)]
        self._work, self._tools = Activations.of(setup.layout), _tools_for(setup)
        whole_chunk = shared_array(setup.chunk, slot_dtype(setup.shape, setup.layout.memory_size))
        self._chunk = whole_chunk[setup.slots.start : setup.slots.stop]
        self._slots = [self._slot(index, controls) for index in range(len(setup.slots))]
        self._rngs: dict[int, np.random.Generator] = {}
        self._games_started = 0
        self._watch = Stopwatch(processor_time)
        self._records["end"] = REFUSED
        play(self._slots[0], self._students[0], self._work, self._tools, 0, 0)  # compiles, the first time

    def _slot(self, index: int, controls: np.ndarray) -> Slot:
        record, share = self._records[index : index + 1], self._chunk[index]
        return Slot(
            record=record,
            record_bytes=record.view(np.uint8),
            controls=controls[index : index + 1],
            memory=np.zeros(self._setup.layout.memory_size, np.float32),
            noise=np.zeros(self._rows),
            rows=share["rows"],
            observations=share["observations"].view(np.uint8).reshape(self._rows + 1, -1),
            memories=share["memories"],
        )

    def play_chunk(self, order: tuple[Sequence[Sequence[Episode]], np.ndarray]) -> Reply:
        """The order is each slot's episodes, and its recurrent state."""
        self._watch.start()
        self._queues, memories = order
        self._reply = Reply({}, {}, {}, 0)
        self._chunk.view(np.uint8)[:] = 0
        for index, episodes in enumerate(self._queues):
            self._slots[index].memory[:] = memories[index]
            time = 0
            for turn, episode in enumerate(episodes):
                if time < self._rows:
                    time = self._play_episode(index, turn, episode, time)
        self._cursor[SLOT] = NOBODY
        return self._reply._replace(seconds=self._seconds(), games_started=self._games_started)

    def _play_episode(self, index: int, turn: int, episode: Episode, time: int) -> int:
        """From row `time`. Returns the first row that it left free."""
        slot, game, record = self._slots[index], self._games[index], self._records[index]
        place = self._setup.slots[index], turn
        if (refusal := episode.refusal or self._take_up(index, turn, episode)) is not None:
            self._reply.refused[place] = refusal
            return time
        self._point_at(index, turn)
        self._rngs[index].random(out=slot.noise[time:])
        while time <= self._rows and record["end"] == RUNNING:
            time = play(slot, self._students[episode.student], self._work, self._tools, time, turn)
            game.tidy()
        if record["end"] != RUNNING and self._setup.minihack_archive is None:
            self._reply.statistics[place] = game_statistics(record)
        self._watch.charge("playing")
        return time

    def _take_up(self, index: int, turn: int, episode: Episode) -> str | None:
        """Bring the slot's game to where the episode stands, or say why it cannot be played."""
        if episode.steps and episode.actions is None:
            return None
        self._cursor[SLOT] = NOBODY
        if episode.game.des is not None and episode.game.des not in self._compiler:
            self._compile_all()
        try:
            start = episode.game.compiled(self._compiler)
        except LevelError as error:
            return str(error)
        self._point_at(index, turn)
        self._games[index].start(start)
        self._games_started += 1
        if self._records[index]["end"] == REFUSED:
            return str(self._records[index]["cause"].decode(errors="replace"))
        actions = episode.actions or []
        for first in range(0, len(actions), _REPLAYED_AT_ONCE):
            self._games[index].replay(actions[first : first + _REPLAYED_AT_ONCE])
            self._point_at(index, turn)
        self._rngs[index] = action_noise(episode.noise_seed, episode.steps)
        self._watch.charge("starting")
        return None

    def _compile_all(self) -> None:
        """Only when a level is needed, and then every one in the order, since starting the compiler costs the most."""
        texts = [episode.game.des for episodes in self._queues for episode in episodes]
        self._compiler.prepare(text for text in texts if text is not None)
        self._watch.charge("compiling")

    def _point_at(self, index: int, turn: int) -> None:
        self._cursor[TURN], self._cursor[SLOT] = turn, self._setup.slots[index]
        self._cursor[PROGRESS] += 1

    def _seconds(self) -> dict[str, float]:
        """The step loop reads a clock that also runs while others have the core, so it gives only the shares."""
        seconds, spent = self._watch.take(), self._tools.nanoseconds
        per_nanosecond = seconds.pop("playing", 0) / max(int(spent.sum()), 1)
        seconds |= {"games": int(spent[GAMES]) * per_nanosecond, "inference": int(spent[INFERENCE]) * per_nanosecond}
        spent[:] = 0
        return seconds


def _tools_for(setup: Setup) -> Tools:
    spec, stored = SPECS[setup.action_set], observation_dtype(setup.shape)
    assert RECORD.fields and stored.fields
    copies = [(RECORD.fields[key][1], stored.fields[key][1], RECORD[key].itemsize) for key in setup.shape.keys]
    return Tools(
        copies=np.array(copies, np.int64).reshape(-1, 3),
        moves=np.array(spec.moves),
        masked_actions=spec.actions if "mask" in spec.observation else 0,
        value_heads=setup.layout.value_heads,
        sequence=setup.shape.sequence,
        clock=clock(),
        nanoseconds=np.zeros(2, np.int64),
    )


def open_actor(setup: Setup) -> Callable[..., Reply]:
    return Actor(setup).play_chunk
