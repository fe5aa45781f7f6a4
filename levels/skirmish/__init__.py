"""Battles on JaxMARL's SMAX (Rutherford et al., 2024): one student commands an army against a scripted one."""

from ued.levels.skirmish.level import Battle, Unit
from ued.levels.skirmish.space import Skirmish

__all__ = ["Battle", "Skirmish", "Unit"]
