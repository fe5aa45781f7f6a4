"""What a collector is asked to play."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ued.core.episodes import End, Episode
from ued.core.saved import saved_as
from ued.core.seeds import stream
from ued.core.tasks import Task

SEEN = "seen/"  # begins the name of an observation among a play's columns


@saved_as("play")
@dataclass(eq=False)
class Play:
    """One episode of a task: waiting for its slot, under way, or over."""

    task: Task[Any]
    seed: int  # of the game
    noise_seed: int  # of the agent's own randomness
    parts: list[dict[str, np.ndarray]] = field(default_factory=list)  # its steps [time, ...] in each chunk so far
    steps: int = 0
    episode: Episode | None = None  # once it is over
    statistics: Mapping[str, Any] = field(default_factory=dict)  # what the world says of it then

    def extend(self, part: dict[str, np.ndarray]) -> None:
        self.parts.append(part)
        self.steps += len(part["reward"])

    def restart(self, seed: int) -> None:
        self.seed, self.parts, self.steps = seed, [], 0

    def column(self, name: str) -> np.ndarray:
        return self.parts[0][name] if len(self.parts) == 1 else np.concatenate([part[name] for part in self.parts])

    def finish(self, end: End, final_value: float, gamma: float, gae_lambda: float, won: bool = False) -> None:
        whole = self.parts[0]
        if len(self.parts) > 1:  # one that began under an earlier release lacks some columns in its first parts
            whole = {name: self.column(name) for name in whole if name in self.parts[-1]}
        seen = None
        if self.task.observations:
            seen = {name.removeprefix(SEEN): column for name, column in whole.items() if name.startswith(SEEN)}
        self.episode = Episode(
            whole["reward"].astype(np.float64),
            whole["value"].astype(np.float64),
            whole["entropy"].astype(np.float64),
            *(end, final_value, gamma, gae_lambda, won),
            *(whole.get("action"), whole.get("place"), whole.get("features"), seen or None),
            *(self.statistics.get("cause", ""), self.statistics.get("status"), tuple(self.statistics.get("pack", ()))),
        )


def action_noise(noise_seed: int, drawn: int = 0) -> np.random.Generator:
    """An episode's own stream, so no action depends on the slot or the process. An action draws once a number."""
    rng = stream(noise_seed, "agent")
    rng.random(drawn)
    return rng


@saved_as("plan")
@dataclass(frozen=True, eq=False)
class Plan:
    """A slot plays its episodes in order, as far as the chunk lasts. Its first may be under way already."""

    plays: Sequence[Sequence[Play]]  # [slot][turn]
    memories: np.ndarray | None = None  # [slot, size]: the student's recurrent state, if any chunk has been played
    upcoming: Sequence[Any] = ()  # levels that later plans will hold, for a world that prepares them in batches
    batch: Hashable = None  # which set of slots it is for, where there are several

    @property
    def students(self) -> int:
        """How many there must be."""
        return 1 + max((play.task.student for plays in self.plays for play in plays), default=0)
