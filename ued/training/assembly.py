"""Puts a config's teacher, world and students together."""

from typing import Any

from ued.config import Config
from ued.core import InputError
from ued.core.seeds import stream
from ued.core.world import World
from ued.levels.minihack.reward import Reward


def make_world(space: Any, slots: int, workers: int, reward: Reward, calendar: str) -> World:
    """A space plays in MiniHack unless it brings a world of its own."""
    if hasattr(space, "make_world"):
        world: World = space.make_world(slots)
        return world
    from ued.levels.minihack.world import MiniHackWorld

    return MiniHackWorld(slots, workers, reward, calendar)


def make_teacher(config: Config) -> tuple[Any, Any]:
    """The teacher and its level space."""
    space = config.make_space()
    level = space.sample(stream(config.seed, "probe"))
    try:
        hash(level)
    except TypeError:
        name, kind = config.make_space.settings["name"], type(level).__name__
        raise InputError(f"{name}.sample returned a {kind}, but a level must be hashable: use a tuple") from None
    return config.make_teacher(space, stream(config.seed, "teacher")), space
