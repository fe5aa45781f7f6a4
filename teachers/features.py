"""What the teachers that look inside the student read of an episode."""

import numpy as np

from ued.core import Episode, InputError


def features_of(episode: Episode) -> np.ndarray:
    if episode.features is None:
        raise InputError("this teacher needs the student's features, and an episode came back without them")
    return episode.features
