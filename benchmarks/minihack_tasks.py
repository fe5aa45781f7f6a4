"""The suite `minihack`: registered tasks that the compact actions can solve, played as our own levels are."""

import functools

from ued.core.rule_versions import FIRST_RULES
from ued.levels.minihack.des_level import DesLevel
from ued.levels.minihack.des_source import read_source
from ued.levels.minihack.registry import construct
from ued.nethack.start import VALKYRIE

TASKS = (
    *(f"Room-{kind}-15x15" for kind in ("Random", "Dark", "Monster", "Trap", "Ultimate")),
    *(f"Corridor-R{rooms}" for rooms in (2, 3, 5)),
    *(f"MazeWalk-{size}" for size in ("9x9", "15x15", "45x19")),
    *("River", "River-Narrow", "River-Monster"),
    *("KeyRoom-S5", "KeyRoom-S15", "CorridorBattle", "HideNSeek"),
)


@functools.cache
def task_level(task: str, rules: int) -> DesLevel:
    """The level and the step limit of the installed MiniHack's own task."""
    _, arguments = construct(f"MiniHack-{task}-v0")
    text = arguments["des_file"]
    # KeyRoom's key is the Rogue's artifact, which blasts anybody else.
    character = "rog-hum-cha-mal" if "Master Key of Thievery" in text and rules > FIRST_RULES else VALKYRIE
    return DesLevel(read_source(text).text, task, arguments["max_episode_steps"], character=character)
