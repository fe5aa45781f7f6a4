"""One game's record in shared memory: its observation, its outcome, and the player's memory behind them."""

from enum import IntEnum

import numpy as np

from ued.nethack.actions import Action
from ued.nethack.columns import CROSSING, HERO_FEATURES, ITEM_FEATURES, SIGHTINGS
from ued.nethack.verbs import ITEM_ACTIONS, LATER_VERBS, PLACES

HEIGHT, WIDTH = 21, 79
CROP = 7  # side of the square around the hero
RADAR_CHANNELS = 8
VITALS = 32
MAX_FEATURES = 64
MAX_FLOORS, KEPT_MAPS = 96, 4  # more floors than NetHack has, and the maps that are remembered of each
REFUSED = 4  # in "end", beside the values of `End`: the level was not started


class Status(IntEnum):
    """Indices into "status", NLE's `blstats`."""

    X = 0
    Y = 1
    STRENGTH = 2
    SCORE = 9
    HIT_POINTS = 10
    MAX_HIT_POINTS = 11
    DEPTH = 12
    GOLD = 13
    ARMOUR_CLASS = 16
    EXPERIENCE_LEVEL = 18
    EXPERIENCE_POINTS = 19
    TURN = 20
    HUNGER = 21  # 0 satiated, 1 fed, 2 hungry, 3 weak, 4 fainting
    BURDEN = 22
    BRANCH = 23
    BRANCH_LEVEL = 24
    CONDITION = 25


class Milestone(IntEnum):
    """Bits of "milestones"."""

    MINES = 1
    MINETOWN = 2
    ORACLE = 4
    SOKOBAN = 8


class Heard(IntEnum):
    """Bits for the messages that the player remembers."""

    LOCKED = 1
    STAIRS_HERE = 2
    FOR_SALE = 4
    PEACEFUL = 8
    DOOR_PUSHED = 16  # it opened, or resisted and may open next time
    PILE = 32
    EXPLORE_MODE = 64


PLACE = np.array([Status.X, Status.Y, Status.DEPTH])
OBSERVATION = {
    # The screen.
    "glyphs": ((HEIGHT, WIDTH), "int16"),
    "status": ((27,), "int64"),
    "message": ((256,), "uint8"),
    "inventory": ((55,), "int16"),
    # What the player remembers of this floor.
    "terrain": ((HEIGHT, WIDTH), "uint8"),
    "visits": ((HEIGHT, WIDTH), "uint8"),
    "searched": ((HEIGHT, WIDTH), "uint8"),
    # The same facts centred on the hero, with 255 for 1.0. See ued.nethack.observe.features.
    "crop": ((CROP, CROP, 8), "uint8"),
    "directions": ((8, 56), "uint8"),
    "vitals": ((VITALS,), "uint8"),
    "neighbours": ((8, 2), "int16"),  # species and symbol of what stands in each direction
    "mask": ((len(Action),), "bool"),
}
# With the keyboard, menus and questions are the player's to read, and no key is masked.
TERMINAL = {"screen": ((24, 80), "uint8"), "colours": ((24, 80), "int8"), "cursor": ((2,), "uint8")}
# With items, three of those are longer. A record holds both forms, and this one as "item_KEY".
LONGER = {
    "directions": ((8, 56 + SIGHTINGS), "uint8"),
    "vitals": ((VITALS + HERO_FEATURES,), "uint8"),
    "mask": ((ITEM_ACTIONS,), "bool"),
}
ITEMS = {
    "items": ((PLACES, ITEM_FEATURES), "uint8"),
    "item_kinds": ((PLACES,), "int16"),
    "crossings": ((8, len(CROSSING)), "uint8"),
}
# These have room for later verbs and for features. A player is shown as much as its `Interface` says.
_ROOMY = {
    "vitals": ((VITALS + MAX_FEATURES,), "uint8"),
    "item_vitals": ((VITALS + HERO_FEATURES + 2 * LATER_VERBS + MAX_FEATURES,), "uint8"),
    "item_mask": ((ITEM_ACTIONS + LATER_VERBS,), "bool"),
}
_OUTCOME = {
    "action": ((), "int16"),
    "end": ((), "int8"),
    "reward": ((), "float32"),  # of the last step
    "species": ((), "int16"),  # of the hero, as the game began
    "cause": ((), "S160"),  # of death, or of refusal
    "pack": ((55, 3), "int16"),  # at the end: each item's true kind, its quantity, and whether it is in use
    "steps": ((), "int32"),
    "deepest": ((), "int32"),
    "highest_experience": ((), "int32"),
    "milestones": ((), "uint8"),
    "cells_seen": ((), "int32"),
}
_MEMORY = {
    "heard": ((), "uint8"),
    "took_time": ((), "bool"),  # the last action did
    "recalled": ((), "bool"),  # the maps have just been brought back from an earlier visit
    "underfoot": ((), "uint8"),  # the `Thing` that a pile which has just been looked at amounts to
    "prayed_at": ((), "int64"),
    "discovered_at": ((), "int32"),
    "damage": ((), "int32"),
    "previous_status": ((27,), "int64"),
    "previous_glyphs": ((HEIGHT, WIDTH), "int16"),
    "objects": ((HEIGHT, WIDTH), "uint8"),
    "visited_at": ((HEIGHT, WIDTH), "int32"),
    "bumps": ((HEIGHT, WIDTH), "uint8"),  # failed attempts to enter, since the cell last changed
    "frontier": ((HEIGHT, WIDTH), "bool"),
    "futile": ((len(Action),), "bool"),  # tried, and nothing has happened since
}
_WORKING = {
    "radar": ((8, RADAR_CHANNELS), "float32"),
    "nearest": ((RADAR_CHANNELS, 3), "float32"),
    "unrounded": (OBSERVATION["directions"][0][1:], "float32"),
}
# Numba's records cannot hold arrays of booleans, so those are stored as bytes.
_FIELDS = OBSERVATION | _OUTCOME | _MEMORY | _WORKING | TERMINAL | ITEMS
_FIELDS |= {f"item_{key}": kind for key, kind in LONGER.items()} | _ROOMY
RECORD = np.dtype([(name, kind.replace("bool", "uint8"), shape) for name, (shape, kind) in _FIELDS.items()], align=True)
