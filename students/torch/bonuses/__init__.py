"""Novelty bonuses. Each has a value head of its own, so a teacher's value error stays about the task."""

from ued.students.torch.bonuses.curiosity import Curiosity

__all__ = ["Curiosity"]
