"""MiniHack's registered tasks that end at the stairs and that our actions can solve."""

import functools
import warnings
from unittest import mock

from ued.io.text import read_text
from ued.levels.minihack.des.loading import DesLevel
from ued.levels.minihack.des.source import read_source
from ued.levels.traits import HasOwnHero
from ued.nethack.native.compiler import package_folder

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
    import gymnasium

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        import minihack
    spec = gymnasium.spec(f"MiniHack-{task}-v0")
    # A task is a subclass that hands its level to this constructor, and keeps no copy.
    with mock.patch.object(minihack.MiniHack, "__init__", return_value=None) as constructor:
        gymnasium.envs.registration.load_env_creator(str(spec.entry_point))(**spec.kwargs)
    text, limit = (constructor.call_args.kwargs[key] for key in ("des_file", "max_episode_steps"))
    if text.endswith(".des"):
        text = read_text(package_folder("minihack") / "dat" / text)
    kind = _RoguesLevel if "Master Key of Thievery" in text else DesLevel
    return kind(read_source(text).text, task, limit)
