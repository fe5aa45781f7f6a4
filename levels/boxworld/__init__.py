"""Box-World (Zambaldi et al., 2018): open boxes in the right order to reach a gem."""

from ued.levels.boxworld.level import BoxLevel
from ued.levels.boxworld.space import BoxWorld

__all__ = ["BoxLevel", "BoxWorld"]
