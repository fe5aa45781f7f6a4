"""Unsupervised environment design: a teacher makes levels, a student learns them, and NetHack is the test."""

import importlib
from typing import TYPE_CHECKING, Any

from ued.core import Context, End, Episode, Graded, InputError, LevelError, LevelSpace, Result, Task, Teacher, UedError

if TYPE_CHECKING:
    from ued.analysis.comparing.comparison import compare
    from ued.analysis.comparing.plots import plot
    from ued.analysis.evaluating.evaluation import evaluate
    from ued.analysis.evaluating.loaded_agent import load_agent
    from ued.analysis.reporting.report import write_report
    from ued.imitation.record import record
    from ued.runs.folder import Run
    from ued.sweeps.benchmark import benchmark
    from ued.sweeps.sweep import sweep
    from ued.teachers.buffer import LevelBuffer
    from ued.training.audit import audit
    from ued.training.imitate import imitate
    from ued.training.launch import resume, train

__version__ = "0.2.0"
__all__ = [
    "Context",
    "End",
    "Episode",
    "Graded",
    "InputError",
    "LevelBuffer",
    "LevelError",
    "LevelSpace",
    "Result",
    "Run",
    "Task",
    "Teacher",
    "UedError",
    "audit",
    "benchmark",
    "compare",
    "evaluate",
    "imitate",
    "load_agent",
    "plot",
    "record",
    "resume",
    "sweep",
    "train",
    "write_report",
]

# Imported on first use, so that `import ued` stays quick.
_LAZY = {
    "LevelBuffer": "ued.teachers.buffer",
    "Run": "ued.runs.folder",
    "compare": "ued.analysis.comparing.comparison",
    "benchmark": "ued.sweeps.benchmark",
    "sweep": "ued.sweeps.sweep",
    "write_report": "ued.analysis.reporting.report",
    "audit": "ued.training.audit",
    "evaluate": "ued.analysis.evaluating.evaluation",
    "imitate": "ued.training.imitate",
    "load_agent": "ued.analysis.evaluating.loaded_agent",
    "plot": "ued.analysis.comparing.plots",
    "record": "ued.imitation.record",
    "resume": "ued.training.launch",
    "train": "ued.training.launch",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'ued' has no attribute '{name}'")
    return getattr(importlib.import_module(_LAZY[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
