"""What a teacher asks for, and what it gets back."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Generic, TypeVar

from ued.core.episodes import Episode
from ued.core.saved import added_later, saved_as

L = TypeVar("L")


@saved_as("task")
@dataclass(frozen=True)
class Task(Generic[L]):
    level: L
    learn: bool = True  # False: play and measure, with no gradient
    student: int = 0  # who plays; student 0 is the one that is saved and evaluated
    episodes: int = 1  # finished episodes wanted
    tag: str = ""  # the logs report each tag apart, as in "replay/solve_rate"
    parent: L | None = None  # the level that this one is an edit of
    seed: int | None = added_later(None)  # tasks that share one play the same games, with the student's luck apart
    note: Hashable = added_later(None)  # the teacher's own, which comes back with the result
    features: bool = added_later(False)  # keep `Episode.features`
    observations: bool = added_later(False)  # keep `Episode.observations`


@saved_as("result")
@dataclass(frozen=True)
class Result(Generic[L]):
    task: Task[L]
    episodes: tuple[Episode, ...]  # never empty

    @property
    def solve_rate(self) -> float:
        return sum(episode.solved for episode in self.episodes) / len(self.episodes)

    @property
    def mean_return(self) -> float:
        return sum(episode.total_reward for episode in self.episodes) / len(self.episodes)
