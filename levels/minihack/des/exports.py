"""Reads back what `DescentLevel.to_des` wrote: the floors of one level, under comments with the rest of its facts."""

import re
from typing import Any

from ued.core import LevelError
from ued.levels.formats import validated
from ued.levels.minihack.des_level import DesLevel
from ued.levels.minihack.floors import DescentLevel, Floor
from ued.levels.minihack.puzzles.level import WON_BY_ARRIVING, Puzzle
from ued.nethack.start import Hero

_FIRST_FACT = re.compile(r"\s*# depth \S+, monsters_arrive ")
_PAIRS = re.compile(r"^\s*# ((?:depth|max_steps|character) .*)$", re.MULTILINE)
_LISTS = {"pack": "in the pack", "known": "identified", "verbs": "verb"}
_ANY_FLOOR = Floor(("..",), (0, 0), (1, 0))


def is_export(text: str) -> bool:
    return _FIRST_FACT.match(text) is not None


def read_export(name: str, whole: str, floors: list[str]) -> DesLevel:
    """The class that wrote the facts checks them, and says what game they make."""
    facts: dict[str, Any] = {}
    for line in _PAIRS.findall(whole):
        for pair in line.split(","):
            key, _, value = pair.strip().partition(" ")
            facts[key] = None if value == "None" else value
    for key, words in _LISTS.items():
        if listed := re.findall(rf"^\s*# {words}: (.*?)\s*$", whole, re.MULTILINE):
            facts[key] = listed
    hero = {key: facts.pop(key) for key in vars(Hero()) if key in facts}
    if len(_PAIRS.findall(whole)) > 3:
        raise LevelError("this file holds the floors of several exported levels. Give each level a file of its own")
    kind = Puzzle if f"# {WON_BY_ARRIVING}" in whole else DescentLevel
    start, _ = validated(kind, facts | {"hero": hero, "floors": [_ANY_FLOOR] * len(floors)}).game_order(0)
    rest = start.hero, start.character, start.verbs, start.task, start.floors
    return DesLevel(whole, name, start.max_steps, None, *rest, tuple(floors))
