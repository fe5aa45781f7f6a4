"""Which world plays a space's levels."""

from typing import Any

from ued.core import InputError
from ued.core.world import World
from ued.levels.minihack.reward import Reward
from ued.nethack.actions import ActionSet


def has_own_world(space: Any) -> bool:
    """Whether its levels are anything but MiniHack's."""
    return hasattr(space, "make_world") or hasattr(space, "make_rules") or getattr(space, "plays_nethack", False)


def make_world(
    space: Any,
    slots: int,
    workers: int,
    reward: Reward | None = None,
    calendar: str = "plain",
    action_set: ActionSet = "compact",
) -> World:
    """MiniHack, unless the space brings a world of its own."""
    if not has_own_world(space):
        from ued.levels.minihack.world import MiniHackWorld

        return MiniHackWorld(slots, workers, reward, calendar, action_set)
    if hasattr(space, "make_world") or hasattr(space, "make_rules"):
        if action_set != "compact":
            raise InputError(f"actions={action_set} is for MiniHack and NetHack, and this world has its own actions")
        if hasattr(space, "make_world"):
            world: World = space.make_world(slots)
            return world
        from ued.levels.stepped import SteppedWorld

        return SteppedWorld(space.make_rules(), slots)
    from ued.levels.fullgame.world import NetHackWorld

    return NetHackWorld(slots, workers, reward, calendar, action_set)
