"""What each slot's game has been given, which is all that it takes to play it again."""

import numpy as np

from ued.core.world import IDLE
from ued.nethack.start import Start

_IDLE = np.int8(IDLE).tobytes()
_RECENT_TICKS = 1024


class History:
    """A tick only appends a row of actions. Now and then the rows are sorted into games, and the rest is dropped."""

    def __init__(self, slots: int) -> None:
        self.starts: dict[int, Start] = {}
        self._slots = slots
        self._rows = bytearray()
        self._earlier = [b""] * slots  # a game's actions from before the rows
        self._first = list(range(slots))  # where in the rows its later ones begin

    def begin(self, slot: int, start: Start) -> None:
        self.starts[slot], self._earlier[slot], self._first[slot] = start, b"", len(self._rows) + slot

    def add(self, actions: np.ndarray) -> None:
        """One tick, with IDLE in each slot that did not act."""
        self._rows += actions.astype(np.int8).tobytes()
        if len(self._rows) >= _RECENT_TICKS * self._slots:
            self._earlier = [self.actions(slot) for slot in range(self._slots)]
            self._rows, self._first = bytearray(), list(range(self._slots))

    def actions(self, slot: int) -> bytes:
        return self._earlier[slot] + self._rows[self._first[slot] :: self._slots].replace(_IDLE, b"")
