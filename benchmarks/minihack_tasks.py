"""The suite `minihack`: registered tasks that the compact actions can solve, played as our own levels are."""

import functools

from ued.levels.minihack.des.loading import DesLevel
from ued.levels.minihack.des_source import read_source
from ued.levels.minihack.registry import construct
from ued.levels.traits import HasOwnHero

TASKS = (
    *(f"Room-{kind}-15x15" for kind in ("Random", "Dark", "Monster", "Trap", "Ultimate")),
    *(f"Corridor-R{rooms}" for rooms in (2, 3, 5)),
    *(f"MazeWalk-{size}" for size in ("9x9", "15x15", "45x19")),
    *("River", "River-Narrow", "River-Monster"),
    *("KeyRoom-S5", "KeyRoom-S15", "CorridorBattle", "HideNSeek"),
)


class _RoguesLevel(DesLevel, HasOwnHero):
    """KeyRoom's key is the Rogue's artifact, which blasts anybody else."""

    character = "rog-hum-cha-mal"


@functools.cache
def task_level(task: str) -> DesLevel:
    """The level and the step limit of the installed MiniHack's own task."""
    _, arguments = construct(f"MiniHack-{task}-v0")
    text = arguments["des_file"]
    kind = _RoguesLevel if "Master Key of Thievery" in text else DesLevel
    return kind(read_source(text).text, task, arguments["max_episode_steps"])
