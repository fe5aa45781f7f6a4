"""The held-out suites. Their seeds lie below every training seed, and apart from one another's."""

import functools
import hashlib
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Protocol

from ued.benchmarks.minihack_tasks import TASKS, task_level
from ued.benchmarks.summary import PLAYS
from ued.benchmarks.twins import Twins
from ued.core import InputError
from ued.core.abilities import abilities_of
from ued.core.errors import suggest
from ued.core.rule_versions import rules_in_force
from ued.core.seeds import MAX_EPISODES, TEST_SEEDS, VALIDATION_SEEDS, stream
from ued.io.paths import user_path
from ued.levels.domains import Domain, HeldOut, all_domains, equally_often, in_turn, space_for
from ued.levels.fullgame import FullGame, NetHack
from ued.levels.minihack.des.loading import load_levels
from ued.levels.minihack.registry import SKILLS, is_task_name, short_name, task_ids, warn_if_unwinnable
from ued.levels.minihack.tasks import MiniHackTasks
from ued.nethack.interface import Interface
from ued.nethack.play.calendars import DAYS
from ued.nethack.play.options import check_character
from ued.nethack.start import VALKYRIE
from ued.worlds.recipe import WorldRecipe
from ued.worlds.traits import fingerprint, has_des, is_generator

VALIDATION = "-val"

_DESCRIPTIONS = {
    "nethack": "The full game: a human lawful Valkyrie with her pet, 5,000 actions at most.",
    "nethack-calendar": "The same dungeons under each calendar, with paired differences.",
    "minihack": f"{len(TASKS)} registered MiniHack tasks that end at the stairs, played as our own levels are.",
    SKILLS: "MiniHack's River, LavaCross, Wand of Death, Quest, KeyRoom and locked MultiRoom tasks.",
    "trials": "The levels of the space `trials` that need a skill, each skill in turn.",
    "lava": "Solvable fields, rivers and labyrinths of lava, 9×9.",
    **{f"lava-{tiles}": f"ACCEL's 7×7 grid with {tiles} tiles of lava." for tiles in (0, 10, 20)},
    "lava-crossing": "That grid with one river and one ford, as in LavaCrossing S9N1.",
    "unseen": "New levels from the space that the run trained on.",
    "worst-case": "The solve rate on the worst 1% to 100% of 1,000 such levels, each ranked and scored on other plays.",
    "seen": "The last levels that the run learned from. Beside 'unseen', the generalisation gap.",
}
FROM_PYTHON = "python"  # the source of a suite that was passed as an object


class Training(Protocol):
    """What some suites need to know of a run."""

    def space(self) -> Any: ...

    def space_like(self, kind: type) -> Any: ...

    def recent_levels(self) -> Sequence[Any]: ...

    def build(self, reference: Any) -> Any:
        """The levels or the level space that a user names."""


@dataclass(frozen=True)
class Suite:
    name: str
    level: Callable[[int], Any]  # of the game with this seed
    space: Any  # whose world plays it; None for MiniHack
    episodes: int = 256
    headline: str = "solved"  # the figure to quote
    calendars: tuple[str, ...] = ()  # if any, each game is played under all of them
    character: str = VALKYRIE
    source: str | None = None  # the path of a user's suite
    interface: Interface = Interface()  # of its player
    rules: int = field(default_factory=rules_in_force)
    tasks: tuple[str, ...] = ()  # the ids of those of MiniHack's that it holds
    plays: int = 1  # of each level, one after another. `episodes` counts levels.
    twins: Twins | None = None  # if it draws its levels

    def __post_init__(self) -> None:
        warn_if_unwinnable(self.tasks, self.interface)

    @property
    def content(self) -> str | None:
        """What tells a user's suite from another of its name."""
        if self.source is None:
            return None
        fingerprints = sorted({fingerprint(self.level(self.seed(index))) for index in range(self.episodes)})
        return hashlib.blake2b(repr(fingerprints).encode(), digest_size=4).hexdigest()

    def recipe(self, calendar: str = "plain") -> WorldRecipe:
        return WorldRecipe(self.space, self.interface, calendar=calendar, rules=self.rules)

    def seed(self, index: int) -> int:
        return (VALIDATION_SEEDS if self.is_validation else TEST_SEEDS) + index

    @property
    def is_validation(self) -> bool:
        return self.name.endswith(VALIDATION) and self.source is None


def descriptions() -> dict[str, str]:
    """Of every built-in suite but MiniHack's single tasks."""
    return _DESCRIPTIONS | {name: text for domain in all_domains().values() for name, text in domain.suites.items()}


def built_in_name(suite: Any) -> str | None:
    """Every built-in suite has a twin with other seeds, such as nethack-val."""
    name = suite.strip().lower() if isinstance(suite, str) else ""
    base = name.removesuffix(VALIDATION)
    twin = name.removeprefix(base)
    if base.removesuffix("-v0") in descriptions():
        return base.removesuffix("-v0") + twin
    if is_task_name(base) and short_name(base) in task_ids():
        return short_name(base) + twin
    return None


def names_code(suite: Any) -> bool:
    return isinstance(suite, str) and ".py:" in suite


def name_of_own(source: str) -> str:
    return f"own-{source.rpartition(':')[2]}" if names_code(source) else f"files-{Path(source).stem}"


def stored_name(suite: str) -> str:
    """That of the evaluations of the suite with this name or path."""
    return built_in_name(suite) or name_of_own(suite)


def _is_levels_or_space(suite: Any) -> bool:
    return names_code(suite) or not (isinstance(suite, str | os.PathLike | int | float | None) or is_generator(suite))


def check_suite(suite: Any) -> None:
    if not (built_in_name(suite) or space_for(suite) or _is_levels_or_space(suite)):
        known = [name + twin for name in descriptions() for twin in ("", VALIDATION)]
        hint = suggest(str(suite), [SKILLS, *task_ids().values()] if is_task_name(suite) else known)
        own = "Your own is a .des, .txt or .csv file, a folder of them, or file.py:Name."
        raise InputError(f"unknown suite '{suite}'. {hint} {own}")


def domain_of(suite: Any) -> str | None:
    """The preset whose students can play the suite. Any student can play those of its own space."""
    name = (built_in_name(suite) or "").removesuffix(VALIDATION)
    reader = None if name else space_for(suite)
    if not reader and name in ("seen", "unseen", "worst-case", ""):
        return None
    return next((key for key, domain in all_domains().items() if name in domain.suites or key == reader), "dungeon")


def find_suite(suite: Any, training: Training, character: str = VALKYRIE, interface: Interface = Interface()) -> Suite:
    """`suite` is a name, a level file, a folder, a LevelGenerator, a list of levels, a space or file.py:Name."""
    found = replace(_find(suite, training, character, interface), interface=interface)
    if found.rules < 3 or found.source or found.name.startswith("seen") or abilities_of(found.space).plays_nethack:
        return found
    plays = found.plays
    twins = Twins(lambda seed: found.level(seed + seed % MAX_EPISODES * (plays - 1)), found.episodes)
    level = functools.lru_cache(1024)(twins.level)
    return replace(
        found, level=lambda seed: level(seed - seed % MAX_EPISODES + seed % MAX_EPISODES // plays), twins=twins
    )


def _find(suite: Any, training: Training, character: str, interface: Interface) -> Suite:
    check_suite(suite)
    name, character = built_in_name(suite) or "", check_character(character)
    base = name.removesuffix(VALIDATION)
    if base.startswith("nethack"):
        episodes, calendars = (256, ()) if base == "nethack" else (128, tuple(DAYS))
        return Suite(name, lambda _: FullGame(character), NetHack(), episodes, "depth", calendars, character)
    if character != VALKYRIE:
        raise InputError("only the NetHack suites take another character")
    if _is_levels_or_space(suite):
        return _of_the_user(suite, training)
    if domain := all_domains().get(domain_of(suite) or ""):
        return _of_a_domain(domain, suite, training)
    if base.startswith("lava"):
        return _lava(name, base.partition("-")[2])
    if base == "trials":
        from ued.levels.minihack import trials

        return Suite(name, trials.skill_trial, None, episodes=400)
    if base in ("unseen", "worst-case"):
        return _of_the_space(name, training.space())
    if base == "seen":
        levels = training.recent_levels()
        space = None if has_des(levels[0]) else training.space()
        return Suite(name, in_turn(levels), space, headline=abilities_of(space).headline)
    if is_task_name(base):
        return _registered_tasks(name, interface)
    if base:
        levels = [task_level(task, rules_in_force()) for task in TASKS]
        return Suite(name, in_turn(levels), None, 20 * len(levels))
    levels = load_levels(suite)
    path = user_path(suite).absolute() if isinstance(suite, str | os.PathLike) else Path("generator")
    return Suite(name_of_own(str(path)), in_turn(levels), None, equally_often(levels), source=str(path))


def _lava(name: str, variant: str) -> Suite:
    from ued.benchmarks import lava

    if variant.isdigit():
        return Suite(name, functools.partial(lava.tiled_level, int(variant)), None, episodes=100)
    if not variant:
        return Suite(name, lava.lava_level, None, 300)
    has_own_twin = rules_in_force() >= 3
    return Suite(name, lambda seed: lava.crossing_level(seed, has_own_twin and seed >= VALIDATION_SEEDS), None, 100)


def _of_the_user(suite: Any, training: Training) -> Suite:
    source = str(user_path(suite).absolute()) if names_code(suite) else FROM_PYTHON
    found = training.build(suite)
    name = name_of_own(source) if names_code(suite) else "own-levels" if isinstance(found, list) else "own-space"
    if not isinstance(found, list):
        return replace(_of_the_space("unseen", found), name=name, source=source)
    if not found:
        raise InputError("this suite holds no level")
    found = [level for each in found for level in (load_levels(each) if is_generator(each) else [each])]
    space: Any = None
    if not all(map(has_des, found)):
        if len(kinds := set(map(type, found))) > 1:
            names = " and ".join(sorted(kind.__name__ for kind in kinds))
            raise InputError(f"a suite's levels share one world, and this one holds {names}")
        for domain in all_domains().values():
            if domain.level_type in kinds:
                return _suite_from(name, training.space_like(domain).suite_of(found), source)
        space = NetHack() if FullGame in kinds else training.space()
    return Suite(name, in_turn(found), space, equally_often(found), abilities_of(space).headline, source=source)


def _of_the_space(name: str, space: Any) -> Suite:
    level = abilities_of(space).held_out or (lambda seed: space.sample(stream(seed, "unseen")))
    if name.startswith("unseen"):
        return Suite(name, level, space, headline=abilities_of(space).headline)
    if abilities_of(space).plays_nethack:
        raise InputError("the worst cases need levels that can be played twice, and each game of NetHack is new")
    level = functools.lru_cache(1)(level)
    return Suite(name, lambda seed: level(seed - seed % PLAYS), space, 1000, "worst_10", plays=PLAYS)


def _registered_tasks(name: str, interface: Interface) -> Suite:
    space = MiniHackTasks(name.removesuffix(VALIDATION))

    @functools.lru_cache(maxsize=1024)  # a map takes milliseconds to draw, and is asked for more than once
    def level(seed: int) -> Any:
        return space.tasks[seed % MAX_EPISODES % len(space.ids)].level_of(seed)

    return Suite(name, level, None, max(100, 20 * len(space.ids)), interface=interface, tasks=tuple(space.ids))


def _of_a_domain(domain: type[Domain], suite: Any, training: Training) -> Suite:
    space = training.space_like(domain)
    if name := built_in_name(suite):
        return _suite_from(name, space.suite(name.removesuffix(VALIDATION), name.endswith(VALIDATION)))
    path = str(user_path(suite).absolute())
    return _suite_from(name_of_own(path), space.suite_of(type(space)(path=path).files), path)


def _suite_from(name: str, held_out: HeldOut, source: str | None = None) -> Suite:
    return Suite(
        name, held_out.level, held_out, held_out.episodes, all_domains()[held_out.domain].headline, source=source
    )
