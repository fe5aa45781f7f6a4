"""The `puzzles` space: an obstacle and an item, at rungs from a single step to a chain of rooms."""

from ued.levels.minihack.puzzles.level import Puzzle
from ued.levels.minihack.puzzles.space import Puzzles

__all__ = ["Puzzle", "Puzzles"]
