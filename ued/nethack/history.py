"""What each slot's game has been given, which is all that it takes to play it again."""

import numpy as np

from ued.nethack.start import Start


class History:
    def __init__(self, slots: int) -> None:
        self.starts: dict[int, Start] = {}
        self._actions = np.zeros((slots, 256), np.int8)
        self._lengths = np.zeros(slots, np.intp)
        self._slots = np.arange(slots)

    def begin(self, slot: int, start: Start) -> None:
        self.starts[slot], self._lengths[slot] = start, 0

    def add(self, actions: np.ndarray, acting: np.ndarray) -> None:
        if self._lengths.max() == self._actions.shape[1]:
            self._actions = np.hstack([self._actions, np.zeros_like(self._actions)])
        self._actions[self._slots, self._lengths] = actions
        self._lengths += acting

    def actions(self, slot: int) -> bytes:
        return self._actions[slot, : self._lengths[slot]].tobytes()
