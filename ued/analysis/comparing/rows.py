"""Each method's result on each suite."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from ued.analysis.figures import LABELS, estimate_parts

HEADER = ("suite", "metric", "method", "seeds", "mean", "interquartile mean", "P(beats baseline)")


@dataclass(frozen=True)
class Estimate:
    value: float
    interval: tuple[float, float] | None  # 95%, over training seeds; None with only one
    is_share: bool = False
    is_difference: bool = False

    def parts(self) -> tuple[str, str]:
        return estimate_parts(self.value, self.interval, self.is_share, "+" * self.is_difference)

    def __str__(self) -> str:
        return " ".join(self.parts()).rstrip()


@dataclass(frozen=True)
class Row:
    suite: str
    metric: str
    method: str
    scores: np.ndarray = field(compare=False, repr=False)  # [run, task]
    mean: Estimate
    interquartile_mean: Estimate
    baseline: str
    improvement: Estimate | None  # the probability of beating the baseline; None for the baseline itself
    tasks: Mapping[str, Estimate] = field(default_factory=dict, hash=False)  # the mean on each, if the suite has any
    split: str = "test"  # what kind of games these are

    @property
    def per_run(self) -> tuple[float, ...]:
        return tuple(self.scores.mean(1).tolist())

    @property
    def title(self) -> str:
        return f"{self.suite} ({self.split})"

    @property
    def measure(self) -> str:
        return f"{self.title}: {LABELS.get(self.metric, self.metric)}"

    def cells(self) -> tuple[str, ...]:
        figures = self.mean, self.interquartile_mean, self.improvement or "baseline"
        return self.title, self.metric, self.method, str(len(self.per_run)), *map(str, figures)
