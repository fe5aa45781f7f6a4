"""What a level may have, and the one place where a level is asked for it."""

import hashlib
import re
from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol, runtime_checkable

from ued.core import InputError
from ued.core.unbuilt import Unbuilt, built
from ued.nethack.start import DEFAULT_MAX_STEPS, Start

UNRECORDED = 0  # among the fingerprints of a student's levels, it stands for those of which no record is left
_NAME = re.compile(r'^\s*(MAZE|LEVEL)\s*:\s*"[^"\n]*"', re.MULTILINE)


class GameOrder(NamedTuple):
    """A game whose level is still text, so that whoever plays it can compile it."""

    start: Start
    texts: tuple[str, ...] = ()  # of each floor. NetHack's own dungeon has none.

    @property
    def uncompiled(self) -> tuple[str, ...]:
        """A level may have written its own files."""
        return self.texts if self.start.level is None else ()


@runtime_checkable
class HasCells(Protocol):
    def box_of(self, x: int, y: int) -> tuple[int, int, int, int]:
        """The left, top, right and bottom of that place in its `picture()`."""


def has_des(level: Any) -> bool:
    """Whether MiniHack can play it: it is .des text, or has `to_des()`."""
    return isinstance(level, str) or hasattr(level, "to_des")


def des_of(level: Any) -> str:
    if not has_des(level):
        kind = type(level).__name__
        raise InputError(f"MiniHack cannot play a {kind}: a level is .des text, or has a to_des() method")
    return level if isinstance(level, str) else level.to_des()


def settings_of(level: Any) -> dict[str, Any]:
    """What a MiniHack level says for itself of `max_steps`, `seed` and `hero`, which its text cannot."""
    return {name: getattr(level, name) for name in ("max_steps", "seed", "hero") if hasattr(level, name)}


def game_of(level: Any, seed: int) -> GameOrder:
    """A level with more to say than its settings has `game_order(seed)`. Its own seed comes before the episode's."""
    level = built(level)
    return level.game_order(seed) if hasattr(level, "game_order") else plain_order(level, seed)


def plain_order(level: Any, seed: int) -> GameOrder:
    settings: dict[str, Any] = {"max_steps": DEFAULT_MAX_STEPS, "seed": None} | settings_of(level)
    if settings["seed"] is None:
        settings["seed"] = seed
    return GameOrder(Start(**settings, position=getattr(level, "start", None)), (des_of(level),))


def floors_of(level: Any) -> Sequence[Any]:
    """As levels of their own."""
    return level.each_floor() if hasattr(level, "each_floor") else [level]


def json_of(level: Any) -> dict[str, Any] | None:
    """Of a level that can be read back from that form."""
    return level.to_json() if hasattr(level, "domain") and hasattr(level, "to_json") else None


def name_of(level: Any) -> str:
    return getattr(level, "name", "")


def has_picture(level: Any) -> bool:
    return hasattr(level, "picture")


def is_level(source: Any) -> bool:
    """Whether it is one MiniHack level, as an object."""
    return not isinstance(source, type) and hasattr(source, "to_des")


def is_generator(source: Any) -> bool:
    """Whether it is a MiniHack `LevelGenerator`."""
    return hasattr(source, "get_des")


def fingerprint(level: Any) -> int:
    """Of the .des text without its name and blank lines, or of the `repr` of any other level. Seeds do not count."""
    if isinstance(level, Unbuilt):
        return level.facts.fingerprint if level.facts else fingerprint(level.level)
    text = des_of(level) if has_des(level) else repr(level)
    content = "\n".join(filter(None, _NAME.sub(r"\1", text, count=1).split("\n")))
    return int.from_bytes(hashlib.blake2b(content.encode(), digest_size=8).digest(), signed=True)
