"""Inside an actor that runs a stack of layers itself."""

import numpy as np

from ued.core.kernels import clock, without_dispatch
from ued.core.world import RUNNING
from ued.io.resources import shared_array
from ued.rollouts.actor.games import ActorGames
from ued.rollouts.actor.playing import GAMES, INFERENCE, Slot, Tools, play
from ued.rollouts.actor.shared import Order, Reply, Setup
from ued.students.layers.senses import Seen
from ued.students.layers.stack import Stack


class Actor(ActorGames):
    def __init__(self, setup: Setup, cursor: np.ndarray) -> None:
        super().__init__(setup, cursor)
        stack = setup.layout
        assert isinstance(stack, Stack)
        self._shown = setup.games.interface.shown(self.records)
        self._students = list(map(stack.step_weights, shared_array(setup.weights, stack.dtype)))
        self._slots = [self._slot(index, [*stack.senses.keys, "mask"]) for index in range(len(setup.slots))]
        self._tools = Tools(
            copies=setup.copies(),
            logits=np.zeros(setup.games.interface.spec.actions, np.float32),
            values=np.zeros(stack.value_heads, np.float32),
            sequence=setup.shape.sequence,
            clock=clock(),
            nanoseconds=np.zeros(2, np.int64),
        )
        self._play = without_dispatch(play, self._slots[0], self._students[0], self._tools, 0, 0)

    def _slot(self, index: int, keys: list[str]) -> Slot:
        record, share = self.records[index : index + 1], self._chunk[index]
        seen = {key: record[0][key][:0] for key in Seen._fields}
        seen |= {key: self._shown[key][index] for key in keys if key in self._shown}
        return Slot(
            record=record,
            record_bytes=record.view(np.uint8),
            seen=Seen(**seen | {"crop": seen["crop"].reshape(-1), "mask": seen["mask"].view(np.uint8)}),
            controls=self.controls[index : index + 1],
            memory=np.zeros(self._setup.layout.memory_size, np.float32),
            noise=share["noise"][: self._rows],
            rows=share["rows"],
            observations=share["observations"].view(np.uint8).reshape(self._rows + 1, -1),
            memories=share["memories"],
        )

    def __call__(self, order: Order) -> Reply:
        self._begin(order)
        for index, episodes in enumerate(self._queues):
            self._slots[index].memory[:] = order.memories[index]
            time = 0
            for turn, episode in enumerate(episodes):
                if time < self._rows and self._seat(index, turn, episode, time):
                    time = self._play_episode(index, turn, episode.student, time)
        return self._reply._replace(seconds=self._split_playing(self._watch.take()))

    def _play_episode(self, index: int, turn: int, student: int, time: int) -> int:
        """From row `time`. Returns the first row that it left free."""
        record = self.records[index]
        while time <= self._rows and record["end"] == RUNNING:
            time = self._play(self._slots[index], self._students[student], self._tools, time, turn)
            self.games[index].tidy()
        if record["end"] != RUNNING:
            self._note_end(index)
        self._watch.charge("playing")
        return time

    def _split_playing(self, seconds: dict[str, float]) -> dict[str, float]:
        """The step loop reads a clock that also runs while others have the core, so it gives only the shares."""
        spent = self._tools.nanoseconds
        per_nanosecond = seconds.pop("playing", 0) / max(int(spent.sum()), 1)
        seconds |= {"games": int(spent[GAMES]) * per_nanosecond, "inference": int(spent[INFERENCE]) * per_nanosecond}
        spent[:] = 0
        return seconds
