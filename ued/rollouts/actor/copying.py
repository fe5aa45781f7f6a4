"""From a game's record to a chunk, compiled."""

from typing import Any

from ued.core.kernels import inner
from ued.students.layers.kernels import copy_into


@inner()
def copy_observation(stored: Any, record: Any, copies: Any) -> None:
    """Both are bytes, and `copies` are those of a `Setup`."""
    for key in range(len(copies)):
        start, place, size = copies[key, 0], copies[key, 1], copies[key, 2]
        copy_into(stored[place:], record[start : start + size])
