"""The held-out suites. Their seeds lie below every training seed, and apart from one another's."""

import functools
import hashlib
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Protocol

from ued.benchmarks.minihack_tasks import TASKS, task_level
from ued.benchmarks.scenarios import SMAX_SUITES
from ued.benchmarks.twins import MAX_EPISODES, TEST_SEEDS, VALIDATION_SEEDS, Twins
from ued.benchmarks.worst_cases import PLAYS
from ued.core import InputError
from ued.core.abilities import abilities_of
from ued.core.errors import suggest
from ued.core.rule_versions import rules_in_force
from ued.core.seeds import stream
from ued.io.paths import user_path
from ued.levels.content import fingerprint
from ued.levels.fullgame import FullGame, NetHack
from ued.levels.minihack.des.loading import load_levels
from ued.levels.minihack.registry import SKILLS, is_task_name, short_name, task_ids, warn_if_unwinnable
from ued.levels.minihack.tasks import MiniHackTasks, tasks_in
from ued.levels.sources import space_for
from ued.levels.traits import has_des, is_generator
from ued.levels.worlds import WorldRecipe
from ued.nethack.actions import ActionSet
from ued.nethack.play.calendars import DAYS
from ued.nethack.play.characters import check_character
from ued.nethack.start import VALKYRIE

VALIDATION = "-val"

DESCRIPTIONS = {
    "nethack": "The full game: a human lawful Valkyrie with her pet, 5,000 actions at most.",
    "nethack-calendar": "The same dungeons under each calendar, with paired differences.",
    "minihack": f"{len(TASKS)} registered MiniHack tasks that end at the stairs, played as our own levels are.",
    SKILLS: "MiniHack's River, LavaCross, Wand of Death, Quest, KeyRoom and locked MultiRoom tasks.",
    "trials": "The levels of the space `trials` that need a skill, each skill in turn.",
    "lava": "Solvable fields, rivers and labyrinths of lava, 9×9.",
    **{f"lava-{tiles}": f"ACCEL's 7×7 grid with {tiles} tiles of lava." for tiles in (0, 10, 20)},
    "lava-crossing": "That grid with one river and one ford, as in LavaCrossing S9N1.",
    "maze": "Rooms, crossings, labyrinths, corridors and perfect mazes, from 13×13 to 21×21.",
    "maze-standard": "JaxUED's eight mazes, if the package jaxued is installed.",
    "racing": "Tracks that are longer, and have a tighter bend, than any in training.",
    **{f"boxworld-{boxes}": f"Solutions of {boxes} boxes. Any number from 1 to 12 is a suite." for boxes in (6, 8, 10)},
    "boxworld-pairs": "Solutions made of key-lock pairs that lie on no training level's solution.",
    "smax": "SMAX's named scenarios with up to 11 units a side. Each is a suite too, as smax-3m is.",
    "smax-large": "Its other three, with 20 to 30 units a side.",
    "skirmish-large": "Random armies that are larger than any in training, up to twice as large.",
    "unseen": "New levels from the space that the run trained on.",
    "worst-case": "The solve rate on the worst 1% to 100% of 1,000 such levels, each ranked and scored on other plays.",
    "seen": "The last levels that the run learned from. Beside 'unseen', the generalisation gap.",
}
_SINGLE_TASKS = {f"minihack-{task.lower()}": task for task in TASKS}
_NAMES = (*DESCRIPTIONS, *_SINGLE_TASKS, *(f"boxworld-{boxes}" for boxes in range(1, 13)), *SMAX_SUITES)
_COMPILED = {"maze": "maze", "racing": "racing", "boxworld": "boxworld", "skirmish": "skirmish", "smax": "skirmish"}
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
    action_set: ActionSet = "compact"
    rules: int = field(default_factory=rules_in_force)
    verbs: tuple[str, ...] | None = None  # those of `actions=items` that are not masked
    observation: int | None = None  # the version that its player reads; by default that of the rules
    tasks: tuple[str, ...] = ()  # the ids of those of MiniHack's that it holds
    plays: int = 1  # of each level, one after another. `episodes` counts levels.
    twins: Twins | None = None  # if it draws its levels

    def __post_init__(self) -> None:
        warn_if_unwinnable(self.tasks, self.action_set, self.verbs)

    @property
    def content(self) -> str | None:
        """What tells a user's suite from another of its name."""
        if self.source is None:
            return None
        fingerprints = sorted({fingerprint(self.level(self.seed(index))) for index in range(self.episodes)})
        return hashlib.blake2b(repr(fingerprints).encode(), digest_size=4).hexdigest()

    def recipe(self, calendar: str = "plain") -> WorldRecipe:
        return WorldRecipe(
            self.space,
            calendar=calendar,
            action_set=self.action_set,
            rules=self.rules,
            verbs=self.verbs,
            observation=self.observation,
        )

    def seed(self, index: int) -> int:
        return (VALIDATION_SEEDS if self.is_validation else TEST_SEEDS) + index

    @property
    def is_validation(self) -> bool:
        return self.name.endswith(VALIDATION) and self.source is None


def built_in_name(suite: Any) -> str | None:
    """Every built-in suite has a twin with other seeds, such as nethack-val."""
    name = suite.strip().lower() if isinstance(suite, str) else ""
    base = name.removesuffix(VALIDATION)
    twin = name.removeprefix(base)
    if base.removesuffix("-v0") in _NAMES:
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
        known = [*_NAMES, *(name + VALIDATION for name in DESCRIPTIONS)]
        hint = suggest(str(suite), [SKILLS, *task_ids().values()] if is_task_name(suite) else known)
        own = "Your own is a .des, .txt or .csv file, a folder of them, or file.py:Name."
        raise InputError(f"unknown suite '{suite}'. {hint} {own}")


def domain_of(suite: Any) -> str | None:
    """The preset whose students can play the suite. Any student can play those of its own space."""
    name = (built_in_name(suite) or space_for(suite) or "").partition("-")[0]
    return None if name in ("seen", "unseen", "worst", "") else _COMPILED.get(name, "dungeon")


def find_suite(suite: Any, training: Training, character: str = VALKYRIE, action_set: ActionSet = "compact") -> Suite:
    """`suite` is a name, a level file, a folder, a LevelGenerator, a list of levels, a space or file.py:Name."""
    found = replace(_find(suite, training, character, action_set), action_set=action_set)
    if found.rules < 3 or found.source or found.name.startswith("seen") or abilities_of(found.space).plays_nethack:
        return found
    plays = found.plays
    twins = Twins(lambda seed: found.level(seed + seed % MAX_EPISODES * (plays - 1)), found.episodes)
    level = functools.lru_cache(1024)(twins.level)
    return replace(
        found, level=lambda seed: level(seed - seed % MAX_EPISODES + seed % MAX_EPISODES // plays), twins=twins
    )


def _find(suite: Any, training: Training, character: str, action_set: ActionSet) -> Suite:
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
    if domain_of(suite) in _COMPILED:
        return _testbed(suite, name, training)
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
        return Suite(name, _in_turn(levels), space, headline=abilities_of(space).headline)
    if is_task_name(base) and not _is_part_of_minihack(base, training, action_set):
        return _registered_tasks(name, action_set)
    if base:
        levels = [task_level(task) for task in (TASKS if base == "minihack" else [_SINGLE_TASKS[base]])]
        return Suite(name, _in_turn(levels), None, max(100, 20 * len(levels)))
    levels = load_levels(suite)
    path = user_path(suite).absolute() if isinstance(suite, str | os.PathLike) else Path("generator")
    return Suite(name_of_own(str(path)), _in_turn(levels), None, _equally_often(levels), source=str(path))


def _lava(name: str, variant: str) -> Suite:
    from ued.benchmarks import lava

    if variant.isdigit():
        return Suite(name, functools.partial(lava.tiled_level, int(variant)), None, episodes=100)
    if not variant:
        return Suite(name, lava.lava_level, None, 300)
    has_own_twin = rules_in_force() >= 3
    return Suite(name, lambda seed: lava.crossing_level(seed, has_own_twin and seed >= VALIDATION_SEEDS), None, 100)


def _equally_often(levels: Sequence[Any]) -> int:
    return len(levels) * -(-100 // len(levels))


def _of_the_user(suite: Any, training: Training) -> Suite:
    from ued.benchmarks.testbeds import world_of

    source = str(user_path(suite).absolute()) if names_code(suite) else FROM_PYTHON
    found = training.build(suite)
    name = name_of_own(source) if names_code(suite) else "own-levels" if isinstance(found, list) else "own-space"
    if not isinstance(found, list):
        return replace(_of_the_space("unseen", found), name=name, source=source)
    if not found:
        raise InputError("this suite holds no level")
    found = [level for each in found for level in (load_levels(each) if is_generator(each) else [each])]
    space = None if all(map(has_des, found)) else world_of(found, training.space_like) or training.space()
    return Suite(name, _in_turn(found), space, _equally_often(found), abilities_of(space).headline, source=source)


def _of_the_space(name: str, space: Any) -> Suite:
    level = abilities_of(space).held_out or (lambda seed: space.sample(stream(seed, "unseen")))
    if name.startswith("unseen"):
        return Suite(name, level, space, headline=abilities_of(space).headline)
    if abilities_of(space).plays_nethack:
        raise InputError("the worst cases need levels that can be played twice, and each game of NetHack is new")
    level = functools.lru_cache(1)(level)
    return Suite(name, lambda seed: level(seed - seed % PLAYS), space, 1000, "worst_10", plays=PLAYS)


def _is_part_of_minihack(name: str, training: Training, action_set: ActionSet) -> bool:
    """Games of the first two rules played these tasks in that suite's form, unless the agent had items or had learned
    from registered tasks. They must still replay.
    """
    if rules_in_force() >= 3 or name not in _SINGLE_TASKS or action_set == "items":
        return False
    try:
        return not tasks_in(training.space())
    except InputError:  # it is no run, or one of custom code
        return True


def _registered_tasks(name: str, action_set: ActionSet) -> Suite:
    space = MiniHackTasks(name.removesuffix(VALIDATION))

    @functools.lru_cache(maxsize=1024)  # a map takes milliseconds to draw, and is asked for more than once
    def level(seed: int) -> Any:
        return space.tasks[seed % MAX_EPISODES % len(space.ids)].level_of(seed)

    return Suite(name, level, None, max(100, 20 * len(space.ids)), action_set=action_set, tasks=tuple(space.ids))


def _testbed(suite: Any, name: str, training: Training) -> Suite:
    from ued.benchmarks import testbeds

    if name:
        source = None
        found = testbeds.built_in(name.removesuffix(VALIDATION), name.endswith(VALIDATION), training.space_like)
    else:
        path = user_path(suite).absolute()
        name, source = name_of_own(str(path)), str(path)
        found = testbeds.from_files(str(space_for(suite)), path, training.space_like)
    return Suite(
        name,
        found.level,
        found,
        found.episodes,
        found.headline,
        source=source,
    )


def _in_turn(levels: Sequence[Any]) -> Callable[[int], Any]:
    return lambda seed: levels[seed % MAX_EPISODES % len(levels)]
