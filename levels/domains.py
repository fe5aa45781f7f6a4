"""A domain is a compiled world. One class says how its levels are made, played, drawn, stored, read and tested."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from pkgutil import resolve_name
from typing import Any, ClassVar, NamedTuple

from ued.core.rules import Rules, StochasticRules
from ued.core.seeds import MAX_EPISODES
from ued.io.paths import user_path
from ued.levels import DOMAINS
from ued.levels.formats import JsonLevel, files_in
from ued.worlds.traits import is_generator, is_level


class HeldOut(NamedTuple):
    """A suite's levels, and the world that plays them."""

    domain: str
    level: Callable[[int], Any]  # of the game with this seed
    make_rules: Callable[[], Rules | StochasticRules]
    episodes: int = 256


class Domain(ABC):
    """A level space that is also all of this. Its suites are asked of the run's own space, or else of a default one."""

    domain: ClassVar[str]  # its name in `DOMAINS`, and that of its preset
    level_type: ClassVar[type[JsonLevel]]
    suites: ClassVar[Mapping[str, str]]  # their descriptions. One with none is not listed.
    headline: ClassVar[str] = "solved"
    suffixes: ClassVar[tuple[str, ...]] = ()  # of users' files, if it is built with their `path`,
    files: Sequence[Any] = ()  # and then their levels

    @abstractmethod
    def make_rules(self) -> Rules | StochasticRules: ...

    @abstractmethod
    def rules_for(self, levels: Sequence[Any]) -> Rules | StochasticRules:
        """Of a world that is large enough for these, which may come from anywhere."""

    @abstractmethod
    def suite(self, name: str, is_validation: bool) -> HeldOut: ...

    def suite_of(self, levels: Sequence[Any]) -> HeldOut:
        return HeldOut(self.domain, in_turn(levels), lambda: self.rules_for(levels), equally_often(levels))


def in_turn(levels: Sequence[Any]) -> Callable[[int], Any]:
    return lambda seed: levels[seed % MAX_EPISODES % len(levels)]


def equally_often(levels: Sequence[Any]) -> int:
    """A number of games, at least 100."""
    return len(levels) * -(-100 // len(levels))


def all_domains() -> dict[str, type[Domain]]:
    return {name: resolve_name(path) for name, path in DOMAINS.items()}


def suffixes() -> dict[str, str]:
    """Of users' level files, each with the space that reads it."""
    return {".des": "files"} | {suffix: name for name, domain in all_domains().items() for suffix in domain.suffixes}


def space_for(source: Any) -> str | None:
    """None if `source` is no file, folder or MiniHack LevelGenerator. A folder's .des files come before its others."""
    if not isinstance(source, str | os.PathLike):
        return "files" if is_generator(source) or is_level(source) else None
    if "\n" in (name := os.fspath(source)):  # the text of a level
        return None
    if os.path.isdir(path := user_path(name)) or name.endswith("/"):
        return next((space for suffix, space in suffixes().items() if files_in(path, (suffix,))), "files")
    return next((space for suffix, space in suffixes().items() if name.lower().endswith(suffix)), None)
