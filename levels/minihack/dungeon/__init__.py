"""The `dungeon` space: from one small room to a full NetHack-like floor."""

from ued.levels.minihack.dungeon.space import Dungeon

__all__ = ["Dungeon"]
