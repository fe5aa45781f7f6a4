"""A task on its way from the teacher, through the slots, and back."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ued.core import Result, Task
from ued.core.chunks import Chunk
from ued.core.plans import SEEN, Play
from ued.core.saved import saved_as


@saved_as("assignment")
@dataclass(eq=False)
class Assignment:
    task: Task[Any]
    seed: int  # of its first episode. Each later one takes the next number.
    noise_seed: int | None = None  # the same for the agent's randomness, where that is not the game's seed
    plays: list[Play] = field(default_factory=list)  # its episodes that have been given a slot
    finished: int = 0
    refusal: str | None = None  # why one of them did not start or crashed, which ends the task

    @property
    def unplaced(self) -> int:
        """Episodes that still need a slot."""
        return 0 if self.refusal is not None else self.task.episodes - len(self.plays)

    @property
    def is_complete(self) -> bool:
        return self.finished >= self.task.episodes

    def next_play(self) -> Play:
        number = len(self.plays)
        noise_seed = self.seed if self.noise_seed is None else self.noise_seed
        self.plays.append(Play(self.task, self.seed + number, noise_seed + number))
        return self.plays[-1]

    def result(self) -> Result[Any]:
        """Its episodes are in the order they were asked for, so short ones do not come first."""
        return Result(self.task, tuple([play.episode for play in self.plays if play.episode is not None]))


def episode_columns(chunk: Chunk, features: bool, observations: bool) -> dict[str, np.ndarray]:
    """What an `Episode` is made of, each [time, slot, ...], with what its task asks for."""
    columns = {
        "reward": chunk.rewards,
        "value": chunk.values[:-1, :, 0],
        "entropy": chunk.entropies,
        "action": chunk.actions,
    }
    if chunk.places is not None:
        columns["place"] = chunk.places
    if features and chunk.features is not None:
        columns["features"] = chunk.features
    if observations:
        columns |= {SEEN + key: np.asarray(seen) for key, seen in chunk.observations.items()}
    return columns
