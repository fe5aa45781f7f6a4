"""What a level may have, and the one place where a level is asked for it."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Protocol, runtime_checkable

import numpy as np

from ued.core import InputError
from ued.core.rule_versions import FIRST_RULES
from ued.levels.mix import Mixed
from ued.nethack.goals import TaskRules
from ued.nethack.start import DEFAULT_MAX_STEPS, Floors, Hero, Start


class HasOwnHero:
    """A level that only one character can play as it is meant."""

    character: str


class HasFloors(HasOwnHero, ABC):
    """A level whose game goes on below its first stairs."""

    depth: int
    monsters_arrive: bool
    hero: Hero
    max_steps: int
    pack: tuple[str, ...]
    patience: int | None
    known: tuple[str, ...]

    @abstractmethod
    def floor_texts(self) -> tuple[str, ...]: ...

    @abstractmethod
    def each_floor(self) -> Sequence["HasFloors"]:
        """As levels of their own."""


@runtime_checkable
class HasCells(Protocol):
    def box_of(self, x: int, y: int) -> tuple[int, int, int, int]:
        """The left, top, right and bottom of that place in its `picture()`."""


class IsTask:
    """A level that is won and played as MiniHack's tasks are."""

    character: str
    verbs: tuple[str, ...] | None
    rules: TaskRules


def unmixed(level: Any) -> Any:
    """A level of a mix has the attributes of the one inside it, but not its class."""
    return unmixed(level.level) if isinstance(level, Mixed) else level


def has_des(level: Any) -> bool:
    """Whether MiniHack can play it: it is .des text, or has `to_des()`."""
    return isinstance(level, str) or hasattr(level, "to_des")


def des_of(level: Any) -> str:
    if not has_des(level):
        kind = type(level).__name__
        raise InputError(f"MiniHack cannot play a {kind}: a level is .des text, or has a to_des() method")
    return level if isinstance(level, str) else level.to_des()


def texts_of(level: Any) -> tuple[str, ...]:
    """The .des text of each floor."""
    level = unmixed(level)
    return level.floor_texts() if isinstance(level, HasFloors) else (des_of(level),)


def floors_of(level: Any) -> Sequence[Any]:
    return level.each_floor() if isinstance(level, HasFloors) else [level]


def settings_of(level: Any) -> dict[str, Any]:
    """What a MiniHack level says for itself of `max_steps`, `seed` and `hero`, which its text cannot."""
    return {name: getattr(level, name) for name in ("max_steps", "seed", "hero") if hasattr(level, name)}


def start_without_level(
    level: Any, seed: int, calendar: str, rules: int, verbs: tuple[str, ...] | None, observation: int
) -> Start:
    """All of a MiniHack game's start but the compiled level. A level's own seed comes before the episode's."""
    level = unmixed(level)
    settings: dict[str, Any] = {"max_steps": DEFAULT_MAX_STEPS, "seed": None, "hero": Hero()} | settings_of(level)
    if settings["seed"] is None:
        settings["seed"] = seed
    if isinstance(level, HasOwnHero) and rules > FIRST_RULES:
        settings["character"] = level.character
    if isinstance(level, HasFloors):
        floors = Floors((), level.depth, level.monsters_arrive, level.pack, level.patience, level.known)
        settings |= {"character": level.character, "floors": floors}
    if isinstance(level, IsTask):
        settings |= {"character": level.character, "task": level.rules}
        if level.verbs is not None:
            verbs = tuple(verb for verb in level.verbs if verbs is None or verb in verbs)
    return Start(
        **settings,
        position=getattr(level, "start", None),
        calendar=calendar,
        rules=rules,
        observation=observation,
        verbs=verbs,
    )


def name_of(level: Any) -> str:
    return getattr(level, "name", "")


def has_picture(level: Any) -> bool:
    return hasattr(level, "picture")


def picture_of(level: Any) -> np.ndarray:
    return level.picture()


def is_generator(source: Any) -> bool:
    """Whether it is a MiniHack `LevelGenerator`."""
    return hasattr(source, "get_des")
