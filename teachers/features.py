"""What the teachers that look inside the student read of an episode."""

import numpy as np

from ued.core import Episode, InputError


def features_of(episode: Episode) -> np.ndarray:
    if episode.features is None:
        raise InputError("this teacher needs the student's features, and an episode came back without them")
    return episode.features


def actions_of(episode: Episode) -> np.ndarray:
    """One that was begun before a checkpoint that kept none counts as one action throughout."""
    return np.zeros(len(episode), int) if episode.actions is None else episode.actions
