"""Slots that each have a queue of episodes, so that a whole chunk can be played with no word from the teacher."""

import functools
import math
from collections import deque
from collections.abc import Callable, Mapping
from itertools import islice
from typing import Any

import numpy as np

from ued.core import End
from ued.core.chunks import Chunk
from ued.core.plans import Plan, Play
from ued.rollouts.assignments import Assignment, episode_columns

Queue = deque[tuple[Assignment, Play]]
Keep = Callable[[Chunk], Mapping[str, np.ndarray]]

_ENDS = {end.value: end for end in End}
_REMEMBERED = 256
_LONG = 2  # chunks
_LIKELY = 0.08  # the chance to end within a chunk, from which on the next task is ready
_MARGIN = 1.5  # deviations above the episodes that a slot is expected to begin in a chunk


class QueuedSlots:
    """A task gets exactly its number of episodes, in whichever slots come free.

    Queues are as short as keeps the slots busy for `rows_ahead` rows, since a task grows stale while it waits. With 0,
    only empty slots are filled. Each play keeps its actions, and the columns [time, slot, ...] that `keep` gives.
    If it `asks_late`, a task waits behind a long episode only once that may soon end.
    """

    def __init__(
        self,
        slots: int,
        rows_ahead: int,
        gamma: float = 1,
        gae_lambda: float = 1,
        keep: Keep = lambda chunk: {},
        asks_late: bool = False,
    ) -> None:
        self.slots, self._rows_ahead, self._keep = slots, rows_ahead, keep
        self._discounts = gamma, gae_lambda
        self._waiting: deque[Assignment] = deque()
        self._queues: list[Queue] = [deque() for _ in range(slots)]
        self._complete: list[Assignment] = []  # and not yet given back, as only a checkpoint of format 1 leaves any
        self._depth = 2 if rows_ahead else 0  # episodes that wait in each queue
        self._memories: np.ndarray | None = None
        self._asks_late = asks_late
        self._lengths: deque[int] = deque(maxlen=_REMEMBERED)  # of the latest episodes
        self._may_end: list[bool] | None = None  # for each slot, while episodes are long

    @property
    def missing(self) -> int:
        vacancies = sum(max(0, wanted - len(queue)) for wanted, queue in zip(self._wanted(), self._queues, strict=True))
        return vacancies - self.unplaced

    @property
    def unplaced(self) -> int:
        return sum(assignment.unplaced for assignment in self._waiting)

    def assignments(self) -> list[Assignment]:
        queued = [assignment for queue in self._queues for assignment, _ in queue]
        return list(dict.fromkeys([*queued, *self._waiting]))

    def add(self, assignment: Assignment) -> None:
        self._waiting.append(assignment)

    def plan(self) -> Plan:
        self._fill_queues()
        self._share_out()
        plays = [tuple(play for _, play in queue) for queue in self._queues]
        return Plan(plays, self._memories, [each.task.level for each in islice(self._waiting, self.slots)])

    def _wanted(self) -> list[int]:
        """The length of each queue."""
        if self._may_end is not None:
            return [1 + may_end for may_end in self._may_end]
        return [max(1, self._depth + (bool(queue) and queue[0][1].steps > 0)) for queue in self._queues]

    def _fill_queues(self) -> None:
        """The tasks that have waited longest go where they will begin soonest."""
        lengths = self._wanted()
        for turn in range(max(lengths)):
            for queue, wanted in zip(self._queues, lengths, strict=True):
                if self._waiting and len(queue) == turn < wanted:
                    assignment = self._waiting[0]
                    queue.append((assignment, assignment.next_play()))
                    if not assignment.unplaced:
                        self._waiting.popleft()

    def _share_out(self) -> None:
        """Once the tasks have run out, none waits behind a long episode while another slot is empty."""
        for queue in self._queues:
            if not queue and len(longest := max(self._queues, key=len)) > 1:
                queue.append(longest.pop())

    def record(self, chunk: Chunk) -> list[Assignment]:
        over, self._complete = self._complete, []
        for (slot, turn), reason in sorted(chunk.refused.items()):
            assignment, _ = self._queues[slot][turn]
            if assignment.refusal is None:
                assignment.refusal = reason
                over.append(assignment)
        for _, _, assignment in sorted(self._record_steps(chunk), key=lambda ending: ending[:2]):
            assignment.finished += 1
            if assignment.is_complete and assignment.refusal is None:
                over.append(assignment)
        self._drop_what_is_over()
        self._memories = chunk.memories[-1]
        self._set_depth(chunk)
        self._may_end = self._slots_that_may_end() if self._asks_late else None
        return over

    def _record_steps(self, chunk: Chunk) -> list[tuple[int, int, Assignment]]:
        """Give each play its steps. Returns the time and the slot of each that ended."""
        slots, times = np.nonzero(chunk.acted.T)
        turns = chunk.turns[times, slots]
        begins = np.flatnonzero((np.diff(slots, prepend=-1) != 0) | (np.diff(turns, prepend=-1) != 0))
        lasts = np.append(begins, len(times))[1:] - 1
        slots, turns, first_times, last_times = slots[lasts], turns[lasts], times[begins], times[lasts]
        ends = chunk.ends[last_times, slots]
        final_values = chunk.values[last_times + 1, slots, 0]
        spans = (each.tolist() for each in (slots, turns, first_times, last_times, ends, final_values))
        kept = self._keep(chunk)
        columns_for = functools.cache(lambda *wanted: [*(episode_columns(chunk, *wanted) | dict(kept)).items()])
        endings = []
        for slot, turn, first, last, end, final_value in zip(*spans, strict=True):
            assignment, play = self._queues[slot][turn]
            rows = slice(first, last + 1), slot
            columns = columns_for(play.task.features, play.task.observations)
            play.extend({name: column[rows].copy() for name, column in columns})
            if end:
                play.statistics = chunk.statistics.get((slot, turn), {})
                play.finish(_ENDS[end], final_value, *self._discounts, (slot, turn) in chunk.won)
                self._lengths.append(play.steps)
                endings.append((last, slot, assignment))
        return endings

    def _drop_what_is_over(self) -> None:
        self._waiting = deque(assignment for assignment in self._waiting if assignment.unplaced)
        self._queues = [
            deque((each, play) for each, play in queue if play.episode is None and each.refusal is None)
            for queue in self._queues
        ]

    def _set_depth(self, chunk: Chunk) -> None:
        """From the rows that an episode has lately taken, which a queue that ran dry does not distort."""
        episodes = 1 + np.count_nonzero(chunk.ends) + len(chunk.refused)
        expected = self._rows_ahead * episodes / (np.count_nonzero(chunk.acted) + episodes)
        self._depth = min(math.ceil(expected + _MARGIN * math.sqrt(expected)), self._rows_ahead)

    def _slots_that_may_end(self) -> list[bool] | None:
        """Judged by the episodes that lasted as long as each has. None unless episodes are long."""
        lengths = np.sort(self._lengths)
        ages = np.array([queue[0][1].steps if queue else 0 for queue in self._queues])
        are_long = lengths.mean() >= _LONG * self._rows_ahead if len(lengths) else ages.all()
        if not are_long:
            return None
        shorter, ending = lengths.searchsorted([ages, ages + self._rows_ahead], "right")
        return list((ending - shorter >= _LIKELY * (len(lengths) - shorter)).tolist())

    def state_dict(self) -> dict[str, Any]:
        return {
            "waiting": self._waiting,
            "queues": self._queues,
            "complete": self._complete,
            "depth": self._depth,
            "memories": self._memories,
            "lengths": self._lengths,
            "may_end": self._may_end,
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._waiting, self._queues, self._complete = state["waiting"], state["queues"], state["complete"]
        self._depth, self._memories = state["depth"], state["memories"]
        self._lengths = state.get("lengths", self._lengths)
        self._may_end = state.get("may_end")
