"""The partly observed maze on which environment design was established."""

from ued.levels.maze.level import MazeLevel
from ued.levels.maze.space import Maze

__all__ = ["Maze", "MazeLevel"]
