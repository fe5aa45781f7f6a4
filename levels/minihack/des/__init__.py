"""Users' own levels, in NetHack's .des format."""

from ued.levels.minihack.des.custom import CustomTask
from ued.levels.minihack.des.loading import LevelFiles, load_levels

__all__ = ["CustomTask", "LevelFiles", "load_levels"]
