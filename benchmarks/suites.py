"""The held-out suites. Their seeds lie below every training seed, and apart from one another's."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from ued.benchmarks.minihack_tasks import TASKS, task_level
from ued.core import InputError
from ued.core.errors import suggest
from ued.core.seeds import stream
from ued.core.world import World
from ued.levels.minihack.des.files import is_level_source, load_levels
from ued.levels.worlds import make_world
from ued.nethack.calendars import DAYS
from ued.nethack.characters import VALKYRIE, check_character

MAX_EPISODES = 1_000_000  # the width of a suite's range of seeds
TEST_SEEDS, VALIDATION_SEEDS = 1 * MAX_EPISODES, 2 * MAX_EPISODES
VALIDATION = "-val"

DESCRIPTIONS = {
    "nethack": "The full game: a human lawful Valkyrie with her pet, 5,000 actions at most.",
    "nethack-calendar": "The same dungeons under each calendar, with paired differences.",
    "minihack": f"{len(TASKS)} registered MiniHack tasks. One alone is, for example, minihack-river.",
    "lava": "Solvable fields, rivers and labyrinths of lava, 9×9.",
    "unseen": "New levels from the space that the run trained on.",
    "seen": "The last levels that the run learned from. Beside 'unseen', the generalisation gap.",
}
_SINGLE_TASKS = {f"minihack-{task.lower()}": task for task in TASKS}
_NAMES = (*DESCRIPTIONS, *_SINGLE_TASKS)


class Training(Protocol):
    """What the suites `seen` and `unseen` need to know of a run."""

    def space(self) -> Any: ...

    def recent_levels(self) -> Sequence[Any]: ...


@dataclass(frozen=True)
class Suite:
    name: str
    level: Callable[[int], Any]  # of the game with this seed
    make_world: Callable[[int, int, str], World]  # (slots, workers, calendar)
    episodes: int = 256
    headline: str = "solved"  # the figure to quote
    calendars: tuple[str, ...] = ()  # if any, each game is played under all of them
    character: str = VALKYRIE
    source: str | None = None  # the path of a user's suite

    def seed(self, index: int) -> int:
        is_validation = self.name.endswith(VALIDATION) and self.source is None
        return (VALIDATION_SEEDS if is_validation else TEST_SEEDS) + index


def built_in_name(suite: Any) -> str | None:
    """Every built-in suite has a twin with other seeds, such as nethack-val."""
    name = suite.strip().lower().removesuffix("-v0") if isinstance(suite, str) else ""
    return name if name.removesuffix(VALIDATION) in _NAMES else None


def check_suite(suite: Any) -> None:
    if not built_in_name(suite) and not is_level_source(suite):
        hint = suggest(str(suite), [*_NAMES, *(name + VALIDATION for name in DESCRIPTIONS)])
        raise InputError(f"unknown suite '{suite}'. {hint} Your own is a .des file or a folder of them.")


def find_suite(suite: Any, training: Training, character: str = VALKYRIE) -> Suite:
    """`suite` is a name, a .des file, a folder of them or a LevelGenerator."""
    check_suite(suite)
    name, character = built_in_name(suite) or "", check_character(character)
    base = name.removesuffix(VALIDATION)
    if base.startswith("nethack"):
        from ued.benchmarks.nethack import FullGame, NetHackWorld

        episodes, calendars = (256, ()) if base == "nethack" else (128, tuple(DAYS))
        return Suite(name, lambda _: FullGame(character), NetHackWorld, episodes, "depth", calendars, character)
    if character != VALKYRIE:
        raise InputError("only the NetHack suites take another character")
    if base == "lava":
        from ued.benchmarks.lava import lava_level

        return Suite(name, lava_level, _world_of(None), episodes=300)
    if base == "unseen":
        space = training.space()
        level = getattr(space, "held_out", lambda seed: space.sample(stream(seed, "unseen")))
        return Suite(name, level, _world_of(space))
    if base == "seen":
        levels = training.recent_levels()
        return Suite(name, _in_turn(levels), _world_of(training.space() if isinstance(levels[0], int) else None))
    if base:
        levels = [task_level(task) for task in (TASKS if base == "minihack" else [_SINGLE_TASKS[base]])]
        return Suite(name, _in_turn(levels), _world_of(None), max(100, 20 * len(levels)))
    levels = load_levels(suite)
    path = Path(suite).expanduser().absolute() if isinstance(suite, str | os.PathLike) else Path("generator")
    episodes = len(levels) * -(-100 // len(levels))  # each level equally often
    return Suite(f"files-{path.stem}", _in_turn(levels), _world_of(None), episodes, source=str(path))


def _in_turn(levels: Sequence[Any]) -> Callable[[int], Any]:
    return lambda seed: levels[seed % MAX_EPISODES % len(levels)]


def _world_of(space: Any) -> Callable[[int, int, str], World]:
    return lambda slots, workers, calendar: make_world(space, slots, workers, calendar=calendar)
