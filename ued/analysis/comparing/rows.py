"""Each method's result on each suite, and those results as a paper's table, which needs no LaTeX package."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from dataclasses import dataclass, field

from ued.analysis.figures import LABELS, estimate_parts

HEADER = ("suite", "metric", "method", "seeds", "mean", "interquartile mean", "P(beats baseline)")
_ESCAPES = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
_ESCAPES |= {"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "*": "{*}", "\n": " ", "\r": " "}
_ESCAPES |= {"′": "$'$"} | {character: f"\\{character}" for character in "&%$#_{}"}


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


def _text(text: str) -> str:
    return text.translate(str.maketrans(_ESCAPES))


def _cell(estimate: Estimate | None) -> str:
    if estimate is None:
        return "--"
    value, interval = estimate_parts(estimate.value, estimate.interval)
    return f"${value}$" + (rf" {{\scriptsize ${interval}$}}" if interval else "")


def _line(cells: Iterable[str]) -> str:
    return " & ".join(cells) + r" \\"


def _suite_lines(rows: Mapping[str, Row], methods: Iterable[str]) -> Iterator[str]:
    first = next(iter(rows.values()))

    def line(title: str, estimates: Mapping[str, Estimate | None]) -> str:
        return _line([title, *(_cell(estimates.get(method)) for method in methods)])

    title = _text(f"{first.title}: {LABELS.get(first.metric, first.metric)}")
    yield line(title, {method: row.mean for method, row in rows.items()})
    for task in first.tasks:
        yield line(rf"\quad {_text(task)}", {method: row.tasks.get(task) for method, row in rows.items()})
    yield line(r"\quad \emph{interquartile mean}", {method: row.interquartile_mean for method, row in rows.items()})
    if len(rows) > 1:
        title = rf"\quad \emph{{P(beats {_text(first.baseline)})}}"
        yield line(title, {method: row.improvement for method, row in rows.items()})


def latex_table(methods: Mapping[str, Sized], rows: Sequence[Row]) -> str:
    """`methods` holds the runs of each."""
    lines = [rf"\begin{{tabular}}{{l{'c' * len(methods)}}}", r"\hline", _line(["", *map(_text, methods)])]
    lines += [_line(["seeds", *(str(len(runs)) for runs in methods.values())]), r"\hline"]
    for suite in dict.fromkeys(row.suite for row in rows):
        lines += [*_suite_lines({row.method: row for row in rows if row.suite == suite}, methods), r"\hline"]
    return "\n".join([*lines, r"\end{tabular}"]) + "\n"
