"""The held-out suites. Their seeds lie below every training seed, and apart from one another's."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ued.core import InputError
from ued.core.errors import suggest
from ued.core.seeds import stream
from ued.core.world import World
from ued.levels.minihack.des.files import is_level_source, load_levels
from ued.levels.worlds import make_world

MAX_EPISODES = 1_000_000  # the width of a suite's range of seeds
TEST_SEEDS, VALIDATION_SEEDS = 1 * MAX_EPISODES, 2 * MAX_EPISODES
VALIDATION = "-val"

DESCRIPTIONS = {
    "nethack": "The full game: a human lawful Valkyrie with her pet, 5,000 actions at most.",
    "lava": "Solvable fields, rivers and labyrinths of lava, 9×9.",
    "unseen": "New levels from the space that the run trained on.",
}


@dataclass(frozen=True)
class Suite:
    name: str
    level: Callable[[int], Any]  # of the game with this seed
    make_world: Callable[[int, int, str], World]  # (slots, workers, calendar)
    headline: str = "solved"  # the figure to quote
    episodes: int = 256
    is_test: bool = True  # False for a validation suite, which may be used for tuning

    def seed(self, index: int) -> int:
        return (TEST_SEEDS if self.is_test else VALIDATION_SEEDS) + index


def built_in_name(suite: Any) -> str | None:
    """Every built-in suite has a twin with other seeds, such as nethack-val."""
    name = suite.strip().lower() if isinstance(suite, str) else ""
    return name if name.removesuffix(VALIDATION) in DESCRIPTIONS else None


def check_suite(suite: Any) -> None:
    if not built_in_name(suite) and not is_level_source(suite):
        hint = suggest(str(suite), [name + twin for name in DESCRIPTIONS for twin in ("", VALIDATION)])
        raise InputError(f"unknown suite '{suite}'. {hint} Your own is a .des file or a folder of them.")


def find_suite(suite: Any, training_space: Callable[[], Any] | None = None) -> Suite:
    """`suite` is a name, a .des file, a folder of them or a LevelGenerator."""
    check_suite(suite)
    if not (name := built_in_name(suite)):
        return _files(suite)
    base, is_test = name.removesuffix(VALIDATION), not name.endswith(VALIDATION)
    if base == "nethack":
        from ued.benchmarks.nethack import FullGame, NetHackWorld

        return Suite(name, lambda _: FullGame(), NetHackWorld, "depth", is_test=is_test)
    if base == "lava":
        from ued.benchmarks.lava import lava_level

        return Suite(name, lava_level, _world_of(None), episodes=300, is_test=is_test)
    if training_space is None:
        raise InputError(f"the suite '{name}' draws on a run's own level space, so the agent must be a run folder")
    space = training_space()
    level = getattr(space, "held_out", lambda seed: space.sample(stream(seed, "unseen")))
    return Suite(name, level, _world_of(space), is_test=is_test)


def _world_of(space: Any) -> Callable[[int, int, str], World]:
    return lambda slots, workers, calendar: make_world(space, slots, workers, calendar=calendar)


def _files(source: Any) -> Suite:
    levels = load_levels(source)
    name = Path(source).absolute().stem if isinstance(source, str | os.PathLike) else "generator"
    episodes = len(levels) * -(-100 // len(levels))  # each level equally often
    return Suite(
        f"files-{name}", lambda seed: levels[(seed - TEST_SEEDS) % len(levels)], _world_of(None), "solved", episodes
    )
