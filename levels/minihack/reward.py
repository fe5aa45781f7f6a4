"""What a MiniHack level pays."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Reward:
    goal: float = 1.0  # for taking the stairs down
    wounds: float = 0.0  # at the goal, times the share of hit points missing
    death: float = 0.0
    scout: float = 0.0  # for each cell seen for the first time
    step: float = 0.0
