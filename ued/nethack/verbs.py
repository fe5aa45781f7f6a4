"""The action set `items`: a verb, then a place and a direction where it needs them, each as a step of its own.

No game time passes until the command is whole. A direction with no verb before it is a move.
"""

import functools
from collections.abc import Iterable
from enum import IntEnum

from ued.core.errors import InputError, unknown

PACK_PLACES = 52  # one for each letter, from a to Z
PILE_PLACES = 12  # the top of what lies underfoot, after a fountain or a sink
PLACES = PACK_PLACES + PILE_PLACES
DOWN, SELF = 8, 9  # directions, after the eight of the compass


class Verb(IntEnum):
    WAIT = 10  # search for one turn
    REST = 11  # search for ten, or until disturbed
    DESCEND = 12
    CLIMB = 13
    PRAY = 14
    ENGRAVE = 15  # Elbereth, with a finger
    # These take a direction.
    KICK = 16  # a locked door
    ATTACK = 17  # a peaceful monster
    # These take a place.
    PICK_UP = 18
    DROP = 19
    WEAR = 20
    TAKE_OFF = 21
    WIELD = 22
    PUT_ON = 23
    EAT = 24
    QUAFF = 25
    READ = 26
    # These take a place, and then a direction if that item may need one.
    ZAP = 27
    THROW = 28
    APPLY = 29


FIRST_PLACE = max(Verb) + 1
ITEM_ACTIONS = FIRST_PLACE + PLACES
VERB_NAMES = tuple(verb.name.lower().replace("_", "-") for verb in Verb)
_ALWAYS = ("wait", "descend")


def bits_of(*verbs: int) -> int:
    return sum(1 << verb for verb in set(verbs))


def check_verbs(names: Iterable[str]) -> tuple[str, ...]:
    """In the order of `Verb`. Waiting and descending are always among them."""
    wanted = {str(name).strip().lower().replace("_", "-").replace(" ", "-") for name in names}
    if strange := wanted - {*VERB_NAMES, "move", ""}:
        raise unknown("verb", min(strange), VERB_NAMES)
    return tuple(name for name in VERB_NAMES if name in wanted or name in _ALWAYS)


def check_verbs_of(action_set: str, names: Iterable[str] | None) -> tuple[str, ...] | None:
    if names is not None and action_set != "items":
        raise InputError(f"only actions=items has verbs to choose from, and these are the {action_set} actions")
    return None if names is None else check_verbs(names)


@functools.cache
def allowed_verbs(names: tuple[str, ...] | None) -> int:
    chosen = VERB_NAMES if names is None else check_verbs(names)
    return bits_of(*(verb for verb, name in zip(Verb, VERB_NAMES, strict=True) if name in chosen))
