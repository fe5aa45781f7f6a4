"""What the teachers that look inside the student read of an episode."""

from collections.abc import Sequence

import numpy as np

from ued.core import Episode, InputError

_SIGNS = 4  # dimensions of a continuous action that tell its kind


def features_of(*episodes: Episode) -> np.ndarray:
    """Of all their steps together, since a compiled world gives many short episodes of each level."""
    features = [episode.features for episode in episodes if episode.features is not None]
    if len(features) < len(episodes):
        raise InputError("this teacher needs the student's features, and an episode came back without them")
    return np.concatenate(features)


def mean_over_episodes(values: np.ndarray, episodes: Sequence[Episode]) -> float:
    """`values` has one for each step. A long episode counts no more than a short one."""
    lengths = np.array([len(episode) for episode in episodes])
    return float(np.mean(np.add.reduceat(values, lengths.cumsum() - lengths) / lengths))


def actions_of(episode: Episode) -> np.ndarray:
    """One whole number for each step: the signs of a continuous action, or the action of the first of several units."""
    if episode.actions is None:  # it was begun before a checkpoint that kept none
        return np.zeros(len(episode), int)
    if episode.actions.dtype.kind == "f":
        signs = episode.actions[:, :_SIGNS] > 0
        return np.asarray(signs @ 2 ** np.arange(signs.shape[1]))
    return episode.actions[:, 0] if episode.actions.ndim == 2 else episode.actions
