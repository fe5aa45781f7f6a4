"""The `descent` space: levels of several floors, with anything in them and any hero."""

from ued.levels.minihack.descent.space import Descent

__all__ = ["Descent"]
