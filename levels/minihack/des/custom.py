"""Users' levels that are won by events: given in Python as a `CustomTask`, or in comments of the .des text."""

import re
from dataclasses import dataclass, replace
from typing import Any

import yaml

from ued.core import InputError, LevelError
from ued.core.errors import suggest
from ued.levels.minihack.des_level import DesLevel
from ued.levels.minihack.reward_managers import goal_of, import_minihack
from ued.nethack.goals import TaskRules
from ued.nethack.play.options import check_character
from ued.nethack.start import VALKYRIE, Hero
from ued.worlds.traits import is_generator

_COMMENT = re.compile(r"\s*#\s*ued-(event|task)\s*:(.*)")
# Each kind is a method add_KIND_event of MiniHack's manager. These are the types of what it takes.
_KINDS: dict[str, tuple[type, ...]] = {
    **dict.fromkeys(("eat", "wield", "wear", "kill", "location", "message"), (str,)),
    "positional": (str, str),
    "coordinate": (int, int),
    "amulet": (bool,),
}
_EVENT_KEYS = {"reward": float, "repeatable": bool, "terminal_required": bool, "terminal_sufficient": bool}
_TASK_KEYS = {
    "character": str,
    "max_episode_steps": int,
    **dict.fromkeys(("autopickup", "pet", "spawn_monsters", "in_order"), bool),
}
_TYPE_NAMES = {str: "text", int: "a whole number", float: "a number", bool: "true or false"}


@dataclass(frozen=True)
class CustomTask:
    """Levels with the arguments of MiniHack's own constructor. `level` is whatever `levels.path` may be."""

    level: Any
    reward_manager: Any = None
    character: str = VALKYRIE
    max_episode_steps: int | None = None  # by default that of any other file
    autopickup: bool = False
    pet: bool = False
    spawn_monsters: bool = False

    def get_des(self) -> str:
        """Of text or a generator. With this, it is accepted wherever a LevelGenerator is."""
        return self.level.get_des() if is_generator(self.level) else str(self.level)

    def with_defaults_of(self, level: DesLevel) -> "CustomTask":
        """Whatever it leaves at its default is taken from that registered task."""
        assert level.rules
        own = {
            "character": level.character,
            "max_episode_steps": level.max_steps,
            "autopickup": level.rules.autopickup,
            "pet": level.hero.pet,
            "spawn_monsters": level.rules.monsters_arrive,
        }
        defaults = vars(CustomTask(None))
        taken: dict[str, Any] = {key: value for key, value in own.items() if vars(self)[key] == defaults[key]}
        return replace(self, **taken)

    def applied_to(self, text: str, name: str, max_steps: int) -> DesLevel:
        limit = max_steps if self.max_episode_steps is None else self.max_episode_steps
        if not isinstance(limit, int) or limit < 1:
            raise LevelError(f"max_episode_steps must be a whole number from 1 up, and is {limit!r}")
        rules = TaskRules(goal_of(self.reward_manager), bool(self.autopickup), bool(self.spawn_monsters))
        return DesLevel(text, name, limit, None, Hero(pet=bool(self.pet)), check_character(self.character), rules=rules)


def _is_a(value: Any, kind: type) -> bool:
    return type(value) is kind or (kind is float and type(value) is int)


def _checked(given: dict[Any, Any], known: dict[str, Any]) -> dict[str, Any]:
    for key, value in given.items():
        if key not in known:
            raise LevelError(f"unknown key '{key}'. {suggest(str(key), known)}")
        if not _is_a(value, known[key]):
            raise LevelError(f"{key} must be {_TYPE_NAMES[known[key]]}, and is {value!r}")
    return given


def _mapping(text: str) -> dict[Any, Any]:
    try:
        found = yaml.safe_load(text)
    except (yaml.YAMLError, ValueError, RecursionError):
        found = None
    if not isinstance(found, dict):
        raise LevelError("expected keys and values in braces, such as {eat: apple, reward: 0.5}")
    return found


def _add_event(manager: Any, given: dict[Any, Any]) -> None:
    kinds = [key for key in given if key in _KINDS]
    if len(kinds) != 1:
        raise LevelError(f"an event needs exactly one of: {', '.join(_KINDS)}")
    kind, value = kinds[0], given.pop(kinds[0])
    parts = value if isinstance(value, list) else [value]
    types = _KINDS[kind] * len(parts) if kind == "message" else _KINDS[kind]
    if len(parts) != len(types) or not all(map(_is_a, parts, types)):
        raise LevelError(f"{kind} takes {' and '.join(_TYPE_NAMES[each] for each in _KINDS[kind])}, not {value!r}")
    arguments: Any = {"message": [parts], "coordinate": [tuple(parts)], "amulet": []}.get(kind, parts)
    try:
        vars(import_minihack().RewardManager)[f"add_{kind}_event"](manager, *arguments, **_checked(given, _EVENT_KEYS))
    except KeyError:
        raise LevelError(f"NetHack has no command '{parts[-1]}'. Try pray or quaff.") from None


def task_in_comments(text: str) -> CustomTask | None:
    """What its lines `# ued-event: {...}` and `# ued-task: {...}` say, if it has any."""
    lines = [(number, found) for number, line in enumerate(text.split("\n"), 1) if (found := _COMMENT.match(line))]
    if not lines:
        return None
    managers = import_minihack().reward_manager
    manager = managers.RewardManager()
    options: dict[str, Any] = {}
    for number, found in lines:
        try:
            if found[1] == "event":
                _add_event(manager, _mapping(found[2]))
            else:
                options |= _checked(_mapping(found[2]), _TASK_KEYS)
                check_character(options.get("character", VALKYRIE))
        except InputError as error:
            raise LevelError(f"line {number}: {error}") from None
    if options.pop("in_order", False):
        events, manager = manager.events, managers.SequentialRewardManager()
        manager.events = events
    return CustomTask(text, manager if manager.events else None, **options)
