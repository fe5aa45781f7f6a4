"""The values and protocols that teachers, worlds and students share."""

from ued.core.context import Context
from ued.core.episodes import End, Episode
from ued.core.errors import InputError, LevelError, UedError
from ued.core.protocols import LevelSpace, Score, Teacher
from ued.core.recipes import Graded
from ued.core.tasks import Result, Task

__all__ = [
    "Context",
    "End",
    "Episode",
    "Graded",
    "InputError",
    "LevelError",
    "LevelSpace",
    "Result",
    "Score",
    "Task",
    "Teacher",
    "UedError",
]
