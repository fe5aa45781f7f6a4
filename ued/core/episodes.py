"""One finished episode, as a teacher sees it."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import Any

import numpy as np

from ued.core.saved import added_later, saved_as


def discounted_sums(terms: np.ndarray, decay: float) -> np.ndarray:
    """Σ_k decay^k terms[t + k], for each t."""
    later = 0.0
    return np.array([later := term + decay * later for term in terms[::-1].tolist()])[::-1]


@saved_as("end")
class End(IntEnum):
    """How an episode ended."""

    SOLVED = 1
    DIED = 2
    TIMED_OUT = 3


@saved_as("episode")
@dataclass(frozen=True, eq=False)
class Episode:
    rewards: np.ndarray  # [time] the task's reward for each action
    values: np.ndarray  # [time] the student's estimate before each action
    entropies: np.ndarray  # [time] policy entropy, as a fraction of its maximum
    end: End
    final_value: float = 0.0  # the estimate for the last state; used only after a time-out
    gamma: float = 0.99
    gae_lambda: float = 0.95
    won: bool = False  # although it timed out, as a pole that is still upright has
    actions: np.ndarray | None = added_later(None)  # [time], or [time, dimension or unit]
    places: np.ndarray | None = added_later(None)  # [time, 3] column, row and depth before each action, on a map
    features: np.ndarray | None = added_later(None)  # [time, size] the last hidden layer, if the task asked
    observations: Mapping[str, np.ndarray] | None = added_later(None)  # [time, ...] what the network read, likewise
    killer: str = added_later("")  # as its world names it
    status: Mapping[str, Any] | None = added_later(None)  # the hero's last, in MiniHack and NetHack
    pack: tuple[str, ...] = added_later(())  # likewise, with each item's true name

    @property
    def cause(self) -> str:
        """Why it ended: the killer, or else "solved", "died" or "timed out"."""
        return self.killer or self.end.name.lower().replace("_", " ")

    def __len__(self) -> int:
        return len(self.rewards)

    @property
    def solved(self) -> bool:
        return self.end == End.SOLVED or self.won

    @property
    def total_reward(self) -> float:
        """The undiscounted return."""
        return float(self.rewards.sum())

    @cached_property
    def td_errors(self) -> np.ndarray:
        """δ_t = r_t + γ V_{t+1} − V_t. A time-out is not the end of the task, so it is bootstrapped."""
        last = self.final_value if self.end == End.TIMED_OUT else 0.0
        return self.rewards + self.gamma * np.append(self.values[1:], last) - self.values

    @cached_property
    def advantages(self) -> np.ndarray:
        """A_t = Σ_k (γλ)^k δ_{t+k}, over the whole episode and not normalised."""
        return discounted_sums(self.td_errors, self.gamma * self.gae_lambda)
