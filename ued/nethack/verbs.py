"""The action set `items`: a verb, then a place and a direction where it needs them, each as a step of its own.

No game time passes until the command is whole. A direction with no verb before it is a move.
"""

import functools
from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple, Self

from ued.core.errors import InputError, unknown
from ued.core.world import IDLE
from ued.nethack.actions import KICK_KEY, PRAY_KEY, SEARCH_TURNS, Action

PACK_PLACES = 52  # one for each letter, from a to Z
PILE_PLACES = 12  # the top of what lies underfoot, after a fountain or a sink
PLACES = PACK_PLACES + PILE_PLACES
DOWN, SELF = 8, 9  # directions, after the eight of the compass
FIRST_PLACE = 30
ITEM_ACTIONS = FIRST_PLACE + PLACES  # with the standard verbs
ITEM_CLASSES = ')[="(%!?+/*'  # in the order of their features

# When a verb has a point, beyond having something to act on.
ALWAYS, ON_STAIRS_DOWN, ON_STAIRS_UP, IN_NEED, AT_RISK, LADEN = range(6)
# Where it is aimed.
NOWHERE, AS_ITS_ITEM, AT_FOE, AT_PEACEFUL, AT_LOCKED_DOOR, AT_OPEN_DOOR = range(6)


class Command(NamedTuple):
    keys: bytes
    when: int = ALWAYS
    items: str | None = None  # if it takes a place, the classes that it suits. The catalogue adds single items.
    aim: int = NOWHERE
    answers: tuple[tuple[bytes, bytes], ...] = ()  # a phrase of each question that it raises, and the key to press
    means: int = IDLE  # the compact action that it amounts to, which is all that the player's memory knows


class Verb(IntEnum):
    """Its action, and its command. A new one takes the next number after the places, so it renumbers nothing."""

    command: Command

    def __new__(cls, action: int, command: Command) -> Self:
        verb = int.__new__(cls, action)
        verb._value_ = action
        verb.command = command
        return verb

    WAIT = 10, Command(b"s", means=Action.WAIT)
    REST = 11, Command(b"%ds" % SEARCH_TURNS, means=Action.SEARCH)
    DESCEND = 12, Command(b">", ON_STAIRS_DOWN, means=Action.DESCEND)
    CLIMB = 13, Command(b"<", ON_STAIRS_UP)
    PRAY = 14, Command(PRAY_KEY, IN_NEED, answers=((b"want to pray", b"y"),), means=Action.PRAY)
    ENGRAVE = 15, Command(b"E", AT_RISK, answers=((b"add to the current engraving", b"n"),))
    KICK = 16, Command(KICK_KEY, aim=AT_LOCKED_DOOR)
    ATTACK = 17, Command(b"F", aim=AT_PEACEFUL)
    PICK_UP = 18, Command(b",", items=ITEM_CLASSES)
    DROP = 19, Command(b"d", LADEN, items=ITEM_CLASSES)
    WEAR = 20, Command(b"W", items="[")
    TAKE_OFF = 21, Command(b"T", items="")
    WIELD = 22, Command(b"w", items=")")
    PUT_ON = 23, Command(b"P", items='="', answers=((b"ring-finger", b"r"),))
    EAT = 24, Command(b"e", items="%", answers=((b"Eat it?", b"y"),))
    QUAFF = 25, Command(b"q", items="!")
    READ = 26, Command(b"r", items="?")
    ZAP = 27, Command(b"z", items="/", aim=AS_ITS_ITEM)
    THROW = 28, Command(b"t", items=")!*", aim=AT_FOE)
    APPLY = 29, Command(b"a", items="", aim=AS_ITS_ITEM, answers=((b"Unlock it", b"y"), (b"Improvise", b"y")))
    CLOSE = 94, Command(b"c", aim=AT_OPEN_DOOR)


VERBS = {verb.name.lower().replace("_", "-"): verb for verb in Verb}
STANDARD_VERBS = tuple(name for name, verb in VERBS.items() if verb < FIRST_PLACE)  # any other must be named
LATER_VERBS = len(VERBS) - len(STANDARD_VERBS)
_ALWAYS = ("wait", "descend")


def bit_of(action: int) -> int:
    """Compiled code numbers the directions and the verbs without the places between them."""
    return action if action < FIRST_PLACE else action - PLACES


def bits_of(*verbs: int) -> int:
    return sum(1 << bit_of(verb) for verb in set(verbs))


def check_verbs(names: Iterable[str]) -> tuple[str, ...]:
    """In the order of `Verb`. Waiting and descending are always among them."""
    wanted = {str(name).strip().lower().replace("_", "-").replace(" ", "-") for name in names}
    if strange := wanted - {*VERBS, "standard", "move", ""}:
        raise unknown("verb", min(strange), VERBS)
    wanted.update(STANDARD_VERBS if "standard" in wanted else _ALWAYS)
    return tuple(name for name in VERBS if name in wanted)


def check_verbs_of(action_set: str, names: Iterable[str] | None) -> tuple[str, ...] | None:
    if names is not None and action_set != "items":
        raise InputError(f"only actions=items has verbs to choose from, and these are the {action_set} actions")
    return None if names is None else check_verbs(names)


@functools.cache
def allowed_verbs(names: tuple[str, ...] | None) -> int:
    return bits_of(*(VERBS[name] for name in (STANDARD_VERBS if names is None else check_verbs(names))))
