"""Reads back what `DescentLevel.to_des` wrote: the floors of one level, under comments with the rest of its facts."""

import re
from dataclasses import dataclass, replace
from typing import Any, Self

from ued.core import LevelError
from ued.core.saved import saved_as
from ued.levels.formats import JsonLevel, validated
from ued.levels.minihack.floors import WON_BY_ARRIVING, check_limits, describe_facts
from ued.levels.traits import HasFloors, IsTask
from ued.nethack.goals import Goal, TaskRules
from ued.nethack.play.characters import check_character
from ued.nethack.start import Hero

_FIRST_FACT = re.compile(r"\s*# depth \S+, monsters_arrive ")
_PAIRS = re.compile(r"^\s*# ((?:depth|max_steps|character) .*)$", re.MULTILINE)
_LISTS = {"pack": "in the pack", "known": "identified", "verbs": "verb"}


@saved_as("exported-level")
@dataclass(frozen=True)
class ExportedLevel(JsonLevel, HasFloors):
    texts: tuple[str, ...]
    name: str
    depth: int
    monsters_arrive: bool
    character: str
    hero: Hero
    max_steps: int
    patience: int | None
    pack: tuple[str, ...] = ()
    known: tuple[str, ...] = ()
    seed: int | None = None  # fixes the level's random parts

    domain = "exported"

    def __post_init__(self) -> None:
        check_character(self.character)
        check_limits(self, len(self.texts))

    def floor_texts(self) -> tuple[str, ...]:
        return self.texts

    def each_floor(self) -> list[Self]:
        return [replace(self, texts=(text,)) for text in self.texts]

    def to_des(self) -> str:
        return describe_facts(self) + "\n".join(self.texts)

    def __str__(self) -> str:
        return self.to_des()


@saved_as("exported-puzzle")
@dataclass(frozen=True)
class ExportedPuzzle(ExportedLevel, IsTask):
    verbs: tuple[str, ...] | None = None

    domain = "exported-puzzle"
    rules = TaskRules(Goal(has_deadline=True), autopickup=False)


def is_export(text: str) -> bool:
    return _FIRST_FACT.match(text) is not None


def read_export(name: str, whole: str, floors: list[str]) -> ExportedLevel:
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
    kind = ExportedPuzzle if f"# {WON_BY_ARRIVING}" in whole else ExportedLevel
    return validated(kind, facts | {"hero": hero, "texts": floors, "name": name})
