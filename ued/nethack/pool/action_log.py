"""What each slot's game has been given, which is all that it takes to play it again."""

from array import array

import numpy as np

from ued.core.world import IDLE
from ued.nethack.start import Start

_RECENT_TICKS = 1024


class ActionLog:
    """A tick only writes a row of actions. Now and then the rows are sorted into games, and the rest is dropped."""

    def __init__(self, slots: int) -> None:
        self.starts: dict[int, Start] = {}
        self._rows = np.zeros((_RECENT_TICKS, slots), np.int32)
        self._ticks = 0
        self._earlier = [array("i") for _ in range(slots)]  # a game's actions from before the rows
        self._first = [0] * slots  # the row in which its later ones begin

    def begin(self, slot: int, start: Start) -> None:
        self.starts[slot] = start
        self._earlier[slot] = array("i")
        self._first[slot] = self._ticks

    def add(self, actions: np.ndarray) -> None:
        """One tick, with IDLE in each slot that did not act."""
        self._rows[self._ticks] = actions
        self._ticks += 1
        if self._ticks == _RECENT_TICKS:
            for slot, earlier in enumerate(self._earlier):
                earlier.frombytes(self._recent(slot).tobytes())
            self._ticks, self._first = 0, [0] * len(self._first)

    def actions(self, slot: int) -> list[int]:
        return [*self._earlier[slot], *self._recent(slot).tolist()]

    def _recent(self, slot: int) -> np.ndarray:
        column = self._rows[self._first[slot] : self._ticks, slot]
        return column[column != IDLE]
