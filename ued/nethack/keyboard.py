"""A game played one key at a time, with every prompt left to the player."""

from pathlib import Path

import numpy as np
from nle import nethack

from ued.core.world import IDLE
from ued.nethack.actions import DIRECTION_KEYS, Action
from ued.nethack.game import Game, read_messages

KEYS = bytes(nethack.ACTIONS)
_MEANINGS = {key: move for move, key in enumerate(DIRECTION_KEYS)} | {ord("s"): Action.WAIT, ord(">"): Action.DESCEND}


class KeyboardGame(Game):
    """The player's memory knows only compact actions, so the record is given the one that a key amounts to."""

    def __init__(self, record: np.ndarray, minihack_data: bytes | Path | None) -> None:
        terminal = {"tty_chars": "screen", "tty_colors": "colours", "tty_cursor": "cursor"}
        super().__init__(record, minihack_data, **{name: record[field][0] for name, field in terminal.items()})
        self._action = record["action"].data

    def _meaning(self, action: int) -> int:
        self._action[0] = IDLE if any(self._prompts) else _MEANINGS.get(KEYS[action], IDLE)
        return self._action[0]

    def _play(self, action: int) -> None:
        self._press(KEYS[action])
        message = self._message.tobytes().partition(b"\0")[0]
        self._heard[0], self._message[:] = read_messages(message)
        if b"You begin praying" in message:
            self._action[0] = Action.PRAY
