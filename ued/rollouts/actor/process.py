"""Inside an actor that runs the small network itself."""

from collections.abc import Callable

import numpy as np

from ued.core.kernels import clock
from ued.core.world import RUNNING
from ued.io.resources import shared_array
from ued.nethack.actions import ActionSet
from ued.nethack.record import RECORD, SPECS, field_of
from ued.rollouts.actor.games import ActorGames
from ued.rollouts.actor.playing import GAMES, INFERENCE, Slot, Tools, play
from ued.rollouts.actor.shared import Order, Reply, Setup, observation_dtype
from ued.students.compiled.forward import Activations, Seen
from ued.students.compiled.layout import SmallLayout


class Actor(ActorGames):
    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        layout = setup.layout
        assert isinstance(layout, SmallLayout)
        self._students = [layout.view(block) for block in shared_array(setup.weights, layout.dtype)]
        self._work, self._tools = Activations.of(layout), _tools_for(setup)
        self._slots = [self._slot(index) for index in range(len(setup.slots))]
        play(self._slots[0], self._students[0], self._work, self._tools, 0, 0)  # compiles, the first time

    def _slot(self, index: int) -> Slot:
        record, share = self._records[index : index + 1], self._chunk[index]
        return Slot(
            record=record,
            record_bytes=record.view(np.uint8),
            seen=_seen_in(record[0], self._setup.action_set),
            controls=self._controls[index : index + 1],
            memory=np.zeros(self._setup.layout.memory_size, np.float32),
            noise=share["noise"][: self._rows],
            rows=share["rows"],
            observations=share["observations"].view(np.uint8).reshape(self._rows + 1, -1),
            memories=share["memories"],
        )

    def play_chunk(self, order: Order) -> Reply:
        queues, memories = order
        self._begin(queues)
        for index, episodes in enumerate(queues):
            self._slots[index].memory[:] = memories[index]
            time = 0
            for turn, episode in enumerate(episodes):
                if time < self._rows and self._seat(index, turn, episode, time):
                    time = self._play_episode(index, turn, episode.student, time)
        reply = self._finish()
        self._split_playing(reply.seconds)
        return reply

    def _play_episode(self, index: int, turn: int, student: int, time: int) -> int:
        """From row `time`. Returns the first row that it left free."""
        record = self._records[index]
        while time <= self._rows and record["end"] == RUNNING:
            time = play(self._slots[index], self._students[student], self._work, self._tools, time, turn)
            self._games[index].tidy()
        if record["end"] != RUNNING:
            self._note_end(index)
        self._watch.charge("playing")
        return time

    def _split_playing(self, seconds: dict[str, float]) -> None:
        """The step loop reads a clock that also runs while others have the core, so it gives only the shares."""
        spent = self._tools.nanoseconds
        per_nanosecond = seconds.pop("playing", 0) / max(int(spent.sum()), 1)
        seconds |= {"games": int(spent[GAMES]) * per_nanosecond, "inference": int(spent[INFERENCE]) * per_nanosecond}
        spent[:] = 0


def _seen_in(record: np.void, action_set: ActionSet) -> Seen:
    shown = SPECS[action_set].observation
    parts = {key: record[field_of(action_set, key)][: None if key in shown else 0] for key in Seen._fields}
    return Seen(**parts | {"crop": parts["crop"].reshape(-1)})


def _tools_for(setup: Setup) -> Tools:
    spec, stored = SPECS[setup.action_set], observation_dtype(setup.shape, setup.action_set)
    assert RECORD.fields and stored.fields
    fields = {key: field_of(setup.action_set, key) for key in setup.shape.keys}
    copies = [(RECORD.fields[field][1], stored.fields[key][1], RECORD[field].itemsize) for key, field in fields.items()]
    return Tools(
        copies=np.array(copies, np.int64).reshape(-1, 3),
        moves=np.array(spec.moves),
        value_heads=setup.layout.value_heads,
        sequence=setup.shape.sequence,
        clock=clock(),
        nanoseconds=np.zeros(2, np.int64),
    )


def open_actor(setup: Setup) -> Callable[[Order], Reply]:
    return Actor(setup).play_chunk
