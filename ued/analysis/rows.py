"""One method's result on one suite."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ued.analysis.figures import estimate_parts

HEADER = ("suite", "metric", "method", "seeds", "mean", "interquartile mean", "P(beats baseline)")


@dataclass(frozen=True)
class Estimate:
    value: float
    interval: tuple[float, float] | None  # 95%, over training seeds; None with only one

    def __str__(self) -> str:
        return " ".join(estimate_parts(self.value, self.interval)).rstrip()


@dataclass(frozen=True)
class Row:
    suite: str
    metric: str
    method: str
    per_run: tuple[float, ...]
    mean: Estimate
    interquartile_mean: Estimate
    baseline: str
    improvement: Estimate | None  # the probability of beating the baseline; None for the baseline itself
    tasks: Mapping[str, Estimate] = field(default_factory=dict, hash=False)  # the mean on each, if the suite has any
    split: str = "test"  # what kind of games these are

    @property
    def title(self) -> str:
        return f"{self.suite} ({self.split})"

    def cells(self) -> tuple[str, ...]:
        figures = self.mean, self.interquartile_mean, self.improvement or "baseline"
        return self.title, self.metric, self.method, str(len(self.per_run)), *map(str, figures)
