"""What the teachers that look inside the student read of an episode."""

import numpy as np

from ued.core import Episode, InputError

_SIGNS = 4  # dimensions of a continuous action that tell its kind


def features_of(episode: Episode) -> np.ndarray:
    if episode.features is None:
        raise InputError("this teacher needs the student's features, and an episode came back without them")
    return episode.features


def actions_of(episode: Episode) -> np.ndarray:
    """One whole number for each step: the signs of a continuous action, or the action of the first of several units."""
    if episode.actions is None:  # it was begun before a checkpoint that kept none
        return np.zeros(len(episode), int)
    if episode.actions.dtype.kind == "f":
        signs = episode.actions[:, :_SIGNS] > 0
        return np.asarray(signs @ 2 ** np.arange(signs.shape[1]))
    return episode.actions[:, 0] if episode.actions.ndim == 2 else episode.actions
