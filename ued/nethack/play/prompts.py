"""The keys of each action, the answer to each of the game's questions, and the messages that a player remembers."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from nle import nethack

from ued.core.world import IDLE
from ued.nethack.actions import DIRECTION_KEYS, KICK_KEY, PRAY_KEY, SEARCH_TURNS, Action
from ued.nethack.record import Heard

ESCAPE, SPACE, REDRAW = 27, 32, 18
FIRST_FOOD, FIRST_LOCK_TOOL = -1, -2  # answers that are the letter of something in the pack

_KICKS = range(Action.KICK_NORTH, Action.KICK_WEST + 1)
_UNLOCKS = range(Action.UNLOCK_NORTH, Action.UNLOCK_WEST + 1)

_KEYS = {
    **{move: bytes([key]) for move, key in enumerate(DIRECTION_KEYS)},
    **dict.fromkeys(_KICKS, KICK_KEY),
    **dict.fromkeys(_UNLOCKS, b"a"),
    Action.WAIT: b"s",
    Action.SEARCH: b"%ds" % SEARCH_TURNS,
    Action.DESCEND: b">",
    Action.ASCEND: b"<",
    Action.PICK_UP: b",",
    Action.EAT: b"e",
    Action.PRAY: PRAY_KEY,
}


class Question(NamedTuple):
    phrase: bytes
    answers: Mapping[int, int]  # by the action that led to it
    may_repeat: bool = False  # any other question that comes a second time is declined, so that no game stalls


# The first row that fits gives the answer. A question that none fits is declined.
_QUESTIONS = (
    Question(b"eat it?", {Action.EAT: ord("n")}, may_repeat=True),  # what lies on the floor may be rotten
    Question(b"eat one?", {Action.EAT: ord("n")}, may_repeat=True),
    Question(b"what direction", {action: DIRECTION_KEYS[2 * (action % 4)] for action in (*_KICKS, *_UNLOCKS)}),
    Question(b"want to eat", dict.fromkeys(Action, FIRST_FOOD)),
    Question(b"use or apply", dict.fromkeys(Action, FIRST_LOCK_TOOL)),
    Question(b"want to pray", dict.fromkeys(Action, ord("y"))),
    Question(b"Unlock it", dict.fromkeys(Action, ord("y"))),
)
_REMEMBERED = {
    b"door is locked": Heard.LOCKED,
    b"staircase down here": Heard.STAIRS_HERE,
    b"ladder down here": Heard.STAIRS_HERE,
    b"objects here": Heard.PILE,
    b"now in non-scoring explore mode": Heard.EXPLORE_MODE,
    b"The door ": Heard.DOOR_PUSHED,
    b"(for sale": Heard.FOR_SALE,
    b"Really attack": Heard.PEACEFUL,
}
KEYBOARD = bytes(nethack.ACTIONS)
_MEANINGS = {key: move for move, key in enumerate(DIRECTION_KEYS)} | {ord("s"): Action.WAIT, ord(">"): Action.DESCEND}


def padded(texts: Sequence[bytes]) -> np.ndarray:
    """[text, letter], each ending in at least one zero."""
    width = 1 + max(map(len, texts))
    return np.array([list(text.ljust(width, b"\0")) for text in texts], np.uint8)


# The same as arrays, for compiled code.
ACTION_KEYS = padded([_KEYS[action] for action in Action])
# In the menu of a pile: all its food and tools under the first rules, and since then what is ticked already.
PILE_KEYS = padded([b"%(\r", b"\r"])
QUESTION_PHRASES = padded([question.phrase for question in _QUESTIONS])
ANSWERS = np.array([[question.answers.get(action, 0) for action in Action] for question in _QUESTIONS])
MAY_REPEAT = np.array([question.may_repeat for question in _QUESTIONS])
REMEMBERED_PHRASES = padded(list(_REMEMBERED))
REMEMBERED_BITS = np.array(list(_REMEMBERED.values()), np.uint8)
PRAYING = padded([b"You begin praying"])[0]
KEYBOARD_KEYS = np.array(list(KEYBOARD), np.uint8)
KEYBOARD_MEANINGS = np.array([_MEANINGS.get(key, IDLE) for key in KEYBOARD])  # the compact action that a key amounts to
