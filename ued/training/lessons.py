"""What a student gains from a short run on chosen levels alone."""

import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ued.core import Result, Task
from ued.io.progress import Display
from ued.training.launch import train_like


class _Syllabus:
    """A teacher of fixed levels."""

    def __init__(self, levels: Sequence[Any], weights: np.ndarray, seed: int) -> None:
        self.levels, self.shares, self.rng = list(levels), weights / weights.sum(), np.random.default_rng(seed)

    def propose(self, n: int) -> list[Task[Any]]:
        return [Task(self.levels[place]) for place in self.rng.choice(len(self.levels), n, p=self.shares)]

    def observe(self, results: Sequence[Result[Any]]) -> None:
        pass


@dataclass(frozen=True)
class Lessons:
    config: Mapping[str, Any]  # of the run that made the student
    student: Path
    space: Any
    network: Any  # the user's own, if the run had one
    steps: int

    def compare(self, levels: Sequence[Any], weights: Mapping[str, np.ndarray], progress: bool) -> dict[str, Any]:
        """The headline of the run's validation suite, after a run on the levels under each of the `weights`."""
        results = {}
        with Display(len(weights), "short runs", progress) as display:
            for name, each in weights.items():
                evaluation = self._validated(_Syllabus(levels, each, self.config["seed"]))
                results[name] = evaluation["summary"][evaluation["headline"]]
                display.show(len(results))
        return {"steps": self.steps, "suite": evaluation["suite"], "headline": evaluation["headline"], "after": results}

    def _validated(self, teacher: _Syllabus) -> dict[str, Any]:
        student, curve = self.config["student"], self.config["eval"]
        changes = {
            "steps": self.steps,
            "snapshots": 0,
            "demonstrations": [],
            "teacher": {"name": teacher},
            "levels": {"name": self.space},
            "student": student | {"init": str(self.student), "network": self.network or student["network"]},
            "eval": {
                "suites": [curve["curve_suite"]],
                "episodes": curve["curve_episodes"],
                "curve_points": 0,
                "random": False,
            },
        }
        with tempfile.TemporaryDirectory() as folder:
            (evaluation,) = train_like({**self.config, **changes}, Path(folder) / "run").evaluations.values()
        return evaluation
