"""MiniHack's `RewardManager` as a `Goal`, which the compiled step can judge."""

import math
import re
import warnings
from collections.abc import Collection
from types import ModuleType
from typing import Any

from ued.core import LevelError
from ued.core.errors import suggest
from ued.core.rule_versions import rules_in_force
from ued.levels.minihack.bestiary import all_species
from ued.nethack.goals import LONGEST_PHRASE, MOST_EVENTS, MOST_PHRASES, Event, EventGroup, Goal
from ued.nethack.objects import item_kinds, item_looks
from ued.nethack.record import HEIGHT, WIDTH

_PLACES = range(12, 42)  # NetHack's numbers for the kinds of ground that are neither wall nor trap
_KILL = re.compile(r"You kill the (.+?)!?")
_USE = re.compile(r"This (.+) is delicious|(.+) \(weapon in hand\)|You are now wearing a (.+)")
_IN_PYTHON = "is Python, which the compiled game cannot call. Use messages, places and coordinates"


def import_minihack() -> ModuleType:
    """It is slow to import, and warns of its own dependencies."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        import minihack
    return minihack


def _grounds_called(name: str) -> tuple[int, ...]:
    from nle import nethack

    names = {nethack.GLYPH_CMAP_OFF + index: nethack.symdef.from_idx(index).explanation for index in _PLACES}
    if name and (glyphs := tuple(glyph for glyph, known in names.items() if name in known)):
        return glyphs
    raise LevelError(f"an event's place is a kind of ground, and '{name}' is none. {suggest(name, {*names.values()})}")


def _messages(messages: Any) -> tuple[str, ...]:
    if isinstance(messages, str) or not messages:  # MiniHack would take each letter of a text for a message
        raise LevelError(f"an event needs a list of messages, and has {messages!r}")
    for message in messages:
        if not (isinstance(message, str) and 0 < len(message) <= LONGEST_PHRASE and message.isascii()):
            raise LevelError(f"a message is 1 to {LONGEST_PHRASE} letters of ASCII, and {message!r} is not")
    return tuple(messages)


def _as_the_game_says(messages: tuple[str, ...]) -> tuple[str, ...]:
    """Refuses MiniHack's phrases for a monster or an item that does not exist. The undead are destroyed, not killed."""
    if rules_in_force() < 3:
        return messages
    said = list(messages)
    for message in messages:
        if found := _KILL.fullmatch(message):
            _check_name("monster", found[1], all_species())
            said.append(f"You destroy the {found[1]}")
        elif found := _USE.fullmatch(message):
            _check_name("item", found[found.lastindex or 0], [*item_kinds(), *item_looks(), *all_species()])
    return tuple(said)


def _check_name(kind: str, name: str, known: Collection[str]) -> None:
    """The game may put words around a name, and the start of a word matches too."""
    if not any(f" {name}" in f" {each}" or re.search(rf"\b{re.escape(each)}\b", name) for each in known):
        raise LevelError(f"no {kind} is called '{name}', so this event cannot happen. {suggest(name, known)}")


def _position(coordinates: Any) -> tuple[int, ...]:
    if len(coordinates) != 2 or coordinates[0] not in range(WIDTH) or coordinates[1] not in range(HEIGHT):
        raise LevelError(f"the coordinates {coordinates} are not an (x, y) on the {WIDTH}×{HEIGHT} screen")
    return tuple(map(int, coordinates))


def _event(event: Any) -> Event:
    kinds = import_minihack().reward_manager
    trigger: dict[str, Any]
    if type(event) is kinds.MessageEvent:
        trigger = {"messages": _as_the_game_says(_messages(event.messages))}
    elif type(event) is kinds.CoordEvent:
        trigger = {"position": _position(event.coordinates)}
    elif type(event) is kinds.LocEvent:
        trigger = {"grounds": _grounds_called(event.loc)}
    elif type(event) is kinds.LocActionEvent:
        trigger = {"grounds": _grounds_called(event.loc), "key": int(event.action)}
    else:
        raise LevelError(f"the event {type(event).__name__} {_IN_PYTHON}")
    if not math.isfinite(event.reward):
        raise LevelError(f"an event's reward must be finite, and is {event.reward}")
    return Event(
        **trigger,
        reward=float(event.reward),
        repeatable=bool(event.repeatable),
        required=bool(event.terminal_required),
        sufficient=bool(event.terminal_sufficient),
    )


def _group(manager: Any) -> EventGroup:
    kinds = import_minihack().reward_manager
    if type(manager) not in (kinds.RewardManager, kinds.SequentialRewardManager):
        raise LevelError(f"events come in MiniHack's own reward managers, and not in a {type(manager).__name__}")
    if manager.custom_reward_functions:
        raise LevelError(f"a custom reward function {_IN_PYTHON}")
    return EventGroup(tuple(map(_event, manager.events)), type(manager) is kinds.SequentialRewardManager)


def goal_of(manager: Any) -> Goal:
    """With a manager the stairs still win, but only its events pay."""
    if manager is None:
        return Goal()
    if type(manager) is import_minihack().reward_manager.GroupedRewardManager:
        groups = tuple(
            _group(part)._replace(required=bool(part.terminal_required), sufficient=bool(part.terminal_sufficient))
            for part in manager.reward_managers
        )
    else:
        groups = (_group(manager),)
    events = [event for group in groups for event in group.events]
    if not groups or not all(group.events for group in groups):
        raise LevelError("a reward manager needs an event")
    if len(events) > MOST_EVENTS or sum(len(event.messages) for event in events) > MOST_PHRASES:
        raise LevelError(f"a goal may have {MOST_EVENTS} events, with {MOST_PHRASES} messages in all")
    if not any(group.required and (group.in_order or any(e.required for e in group.events)) for group in groups):
        raise LevelError("no event is terminal_required, so the first action would win")
    return Goal(groups, stairs_reward=0.0)
