"""An episode's value error, compiled, since the teacher has one core for all episodes."""

from typing import Any

from ued.core import End, Episode
from ued.core.kernels import kernel


def gain_and_surprise(episode: Episode) -> tuple[float, float]:
    """The means of the positive part of its advantages, and of their size."""
    last = episode.final_value if episode.end == End.TIMED_OUT else 0.0
    return _means(episode.rewards, episode.values, float(last), float(episode.gamma), float(episode.gae_lambda))


@kernel()
def _means(rewards: Any, values: Any, following: float, gamma: float, gae_lambda: float) -> tuple[float, float]:
    advantage = gain = surprise = 0.0
    for time in range(len(rewards) - 1, -1, -1):
        advantage = rewards[time] + gamma * (following + gae_lambda * advantage) - values[time]
        following = values[time]
        gain += max(advantage, 0.0)
        surprise += abs(advantage)
    return gain / len(rewards), surprise / len(rewards)
