"""Unsupervised environment design: a teacher makes levels, a student learns them, and NetHack is the test."""

import importlib
from typing import TYPE_CHECKING, Any

from ued.core import End, Episode, InputError, LevelError, LevelSpace, Result, Task, Teacher, UedError

if TYPE_CHECKING:
    from ued.results.comparison import compare
    from ued.results.report import write_report
    from ued.sweeps.sweep import sweep
    from ued.training.audit import audit
    from ued.training.evaluation import evaluate
    from ued.training.folder import Run
    from ued.training.imitation.commands import imitate, record
    from ued.training.runs import resume, train

__version__ = "0.1.0"
__all__ = [
    "End",
    "Episode",
    "InputError",
    "LevelError",
    "LevelSpace",
    "Result",
    "Run",
    "Task",
    "Teacher",
    "UedError",
    "audit",
    "compare",
    "evaluate",
    "imitate",
    "record",
    "resume",
    "sweep",
    "train",
    "write_report",
]

# Imported on first use, so that `import ued` stays quick.
_LAZY = {
    "Run": "ued.training.folder",
    "compare": "ued.results.comparison",
    "sweep": "ued.sweeps.sweep",
    "write_report": "ued.results.report",
    "audit": "ued.training.audit",
    "evaluate": "ued.training.evaluation",
    "imitate": "ued.training.imitation.commands",
    "record": "ued.training.imitation.commands",
    "resume": "ued.training.runs",
    "train": "ued.training.runs",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'ued' has no attribute '{name}'")
    return getattr(importlib.import_module(_LAZY[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
