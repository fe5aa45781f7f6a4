"""Who plays what in a compiled world. Tasks of one kind share a rollout, so one that only measures needs no update."""

from collections import deque
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ued.core import End, Episode, Result, Task
from ued.core.rules import Rules

PATIENCE = 16  # rounds that a lane's tasks wait for it to fill


@dataclass
class LaneSeat:
    task: Task[Any]
    finished: list[Episode] = field(default_factory=list)
    unfinished: np.ndarray = field(default_factory=lambda: np.zeros((3, 0)))  # [reward, value or entropy; time]


class Lane:
    """The slots of one student's tasks that are learned from, or of those that are not."""

    def __init__(self, slots: int) -> None:
        self.slots, self.waited = slots, 0
        self.queue: deque[Task[Any]] = deque()
        self.seats: dict[int, LaneSeat] = {}
        self.levels: dict[str, np.ndarray] = {}  # [slot, ...]

    @property
    def load(self) -> int:
        return len(self.seats) + len(self.queue)

    @property
    def is_due(self) -> bool:
        return self.load >= self.slots or (self.load > 0 and self.waited >= PATIENCE)

    def seat(self, rules: Rules) -> tuple[np.ndarray, np.ndarray]:
        """Fill the free slots. Marks those that got a new level, and those that have any."""
        fresh, seated = np.zeros((2, self.slots), bool)
        for slot in [slot for slot in range(self.slots) if slot not in self.seats][: len(self.queue)]:
            self.seats[slot], fresh[slot] = LaneSeat(self.queue.popleft()), True
            for name, array in rules.encode(self.seats[slot].task.level).items():
                if name not in self.levels:
                    self.levels[name] = np.repeat(array[None], self.slots, axis=0)
                self.levels[name][slot] = array
        seated[list(self.seats)] = True
        return fresh, seated

    def finish(self, trace: Any, gamma: float, gae_lambda: float) -> list[Result[Any]]:
        """Cut a rollout into episodes. A task that has enough leaves its slot, and drops its unfinished episode."""
        results = []
        columns = np.array([trace.rewards.T, trace.values[:-1].T, trace.entropies.T], np.float64)
        for slot, seat in sorted(self.seats.items()):
            times = np.flatnonzero(trace.acted[:, slot])
            steps, begun = np.hstack([seat.unfinished, columns[:, slot, times]]), 0
            for index in np.flatnonzero(trace.ends[times, slot]).tolist():
                time, ended = times[index], seat.unfinished.shape[1] + index + 1
                rewards, values, entropies = steps[:, begun:ended]
                end = End(trace.ends[time, slot])
                final_value = float(trace.values[time + 1, slot]) if end == End.TIMED_OUT else 0.0
                seat.finished.append(Episode(rewards, values, entropies, end, final_value, gamma, gae_lambda))
                begun = ended
            seat.unfinished = steps[:, begun:]
            if len(seat.finished) >= seat.task.episodes:
                results.append(Result(seat.task, tuple(seat.finished)))
                del self.seats[slot]
        return results
