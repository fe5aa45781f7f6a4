"""NetHack's own dungeon, as a world and as a level space. A student that trains here is not zero-shot."""

from ued.levels.fullgame.space import FullGame, NetHack

__all__ = ["FullGame", "NetHack"]
