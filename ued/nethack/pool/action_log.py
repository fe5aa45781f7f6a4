"""What each slot's game has been given, which is all that it takes to play it again."""

from array import array
from collections.abc import Sequence

from ued.core.world import IDLE
from ued.nethack.start import Start

_RECENT_TICKS = 1024


class ActionLog:
    """A tick only keeps its row of actions. Now and then the rows are sorted into games, and the rest is dropped."""

    def __init__(self, slots: int) -> None:
        self.starts: dict[int, Start] = {}
        self._rows: list[Sequence[int]] = []
        self._earlier = [array("i") for _ in range(slots)]  # a game's actions from before the rows
        self._first = [0] * slots  # the row in which its later ones begin

    def begin(self, slot: int, start: Start) -> None:
        self.starts[slot] = start
        self._earlier[slot] = array("i")
        self._first[slot] = len(self._rows)

    def add(self, actions: Sequence[int]) -> None:
        """One tick, with IDLE in each slot that did not act."""
        self._rows.append(tuple(actions))
        if len(self._rows) == _RECENT_TICKS:
            for slot, earlier in enumerate(self._earlier):
                earlier.extend(self._recent(slot))
            self._rows, self._first = [], [0] * len(self._first)

    def actions(self, slot: int) -> list[int]:
        return [*self._earlier[slot], *self._recent(slot)]

    def _recent(self, slot: int) -> list[int]:
        return [int(row[slot]) for row in self._rows[self._first[slot] :] if row[slot] != IDLE]
