"""Generalised advantage estimation over a rollout."""

import numpy as np

from ued.core import End
from ued.core.world import RUNNING


def rollout_advantages(
    rewards: np.ndarray, values: np.ndarray, ends: np.ndarray, gamma: float, gae_lambda: float
) -> np.ndarray:
    """rewards, ends: [time, slot]. values: [time + 1, slot]. Returns [time, slot].

    The row after an episode's end holds the value of its final state, which a time-out bootstraps from.
    No action is taken in that row, so its own advantage means nothing.
    """
    goes_on = (ends == RUNNING) | (ends == End.TIMED_OUT)
    advantages = rewards + gamma * values[1:] * goes_on - values[:-1]
    decay = (gamma * gae_lambda * (ends == RUNNING)).astype(advantages.dtype)
    for time in reversed(range(len(rewards) - 1)):
        advantages[time] += decay[time] * advantages[time + 1]
    return advantages
