"""Our own teacher, which finds the recipes that can be won and climbs their rungs."""

from ued.teachers.frontier.teacher import Frontier

__all__ = ["Frontier"]
