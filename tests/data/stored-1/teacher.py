"""A user's teacher, which knows nothing of checkpoints."""

from collections import Counter, deque
from dataclasses import dataclass

import ued
from ued.teachers.replay import PrioritisedLevelReplay


@dataclass
class Note:
    visits: int = 0
    last_end: ued.End | None = None


class Diary(PrioritisedLevelReplay):
    """Builds on one of the library's teachers, changes one of its settings, and keeps objects of its own."""

    def __init__(self, space, rng, **keys):
        super().__init__(space, rng, **keys)
        self.notes, self.ends, self.latest = {}, Counter(), deque(maxlen=3)

    def observe(self, results):
        super().observe(results)
        for result in results:
            note = self.notes.setdefault(result.task.level, Note())
            note.visits += 1
            note.last_end = result.episodes[-1].end
            self.ends[note.last_end] += 1
            self.latest.append(result)
            self.buffer.temperature *= 0.99
