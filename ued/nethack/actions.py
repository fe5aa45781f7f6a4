"""The action sets. An action may answer its own prompts, but never chooses where to go or when to act.

`items` is in ued.nethack.verbs.
"""

from enum import IntEnum
from typing import Literal

ActionSet = Literal["compact", "keyboard", "items"]
KEYBOARD_SIZE = 121  # NLE's `ACTIONS`, in its order

# Clockwise from north, so the even ones are straight.
DX = (0, 1, 1, 1, 0, -1, -1, -1)
DY = (-1, -1, 0, 1, 1, 1, 0, -1)
DIRECTION_KEYS = b"kulnjbhy"
KICK_KEY = b"\x04"
PRAY_KEY = b"\xf0"
SEARCH_TURNS = 10


class Action(IntEnum):
    NORTH = 0  # moving also fights, opens a door and pushes a boulder
    NORTH_EAST = 1
    EAST = 2
    SOUTH_EAST = 3
    SOUTH = 4
    SOUTH_WEST = 5
    WEST = 6
    NORTH_WEST = 7
    KICK_NORTH = 8
    KICK_EAST = 9
    KICK_SOUTH = 10
    KICK_WEST = 11
    UNLOCK_NORTH = 12
    UNLOCK_EAST = 13
    UNLOCK_SOUTH = 14
    UNLOCK_WEST = 15
    WAIT = 16  # search for one turn
    SEARCH = 17  # search and rest for SEARCH_TURNS, or until disturbed
    DESCEND = 18
    ASCEND = 19  # always masked, since no level teaches it; an agent that ignores the mask may use it
    PICK_UP = 20  # food and tools
    EAT = 21  # the first safe food in the pack
    PRAY = 22
