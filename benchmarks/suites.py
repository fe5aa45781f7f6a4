"""The held-out suites. Their seeds lie below every training seed, and apart from one another's."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ued.core.errors import unknown
from ued.core.world import World

MAX_EPISODES = 1_000_000  # the width of a suite's range of seeds
TEST_SEEDS, VALIDATION_SEEDS = 1 * MAX_EPISODES, 2 * MAX_EPISODES


@dataclass(frozen=True)
class Suite:
    name: str
    description: str
    is_test: bool  # False for a validation suite, which may be used for tuning
    headline: str  # the figure to quote
    level: Callable[[int], Any]  # of game number i
    make_world: Callable[[int, int, str], World]  # (slots, workers, calendar)
    episodes: int = 256

    def seed(self, index: int) -> int:
        return (TEST_SEEDS if self.is_test else VALIDATION_SEEDS) + index


def _nethack(name: str, is_test: bool) -> Suite:
    from ued.benchmarks.nethack import FullGame, NetHackWorld

    description = "the full game: a human lawful Valkyrie with her pet, 5,000 actions at most"
    return Suite(name, description, is_test, "depth", lambda _: FullGame(), NetHackWorld)


SUITES: dict[str, Callable[[str, bool], Suite]] = {"nethack": _nethack}


def suite_names() -> list[str]:
    return [name + suffix for name in SUITES for suffix in ("", "-val")]


def find_suite(name: str) -> Suite:
    key = name.strip().lower()
    if key not in suite_names():
        raise unknown("suite", name, suite_names())
    return SUITES[key.removesuffix("-val")](key, not key.endswith("-val"))
