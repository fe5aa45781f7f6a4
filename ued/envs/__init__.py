"""Gymnasium environments: a teacher's levels for your own learner, and stock NLE for our agents."""

from ued.envs.curriculum import CurriculumEnv, CurriculumVectorEnv
from ued.envs.stock import wrap_nle

__all__ = ["CurriculumEnv", "CurriculumVectorEnv", "wrap_nle"]
