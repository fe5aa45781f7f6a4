"""Which world plays a space's levels."""

from typing import Any

from ued.core.world import World
from ued.levels.minihack.reward import Reward


def has_own_world(space: Any) -> bool:
    return hasattr(space, "make_world") or hasattr(space, "make_rules")


def make_world(space: Any, slots: int, workers: int, reward: Reward | None = None, calendar: str = "plain") -> World:
    """MiniHack, unless the space brings a world of its own."""
    if hasattr(space, "make_world"):
        world: World = space.make_world(slots)
        return world
    if hasattr(space, "make_rules"):
        from ued.levels.stepped import SteppedWorld

        return SteppedWorld(space.make_rules(), slots)
    from ued.levels.minihack.world import MiniHackWorld

    return MiniHackWorld(slots, workers, reward, calendar)
