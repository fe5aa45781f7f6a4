"""A comparison as a paper's table, with methods as columns and tasks as rows. It needs no package."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized

from ued.analysis.figures import LABELS, estimate_parts
from ued.analysis.rows import Estimate, Row

_ESCAPES = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
_ESCAPES |= {"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "*": "{*}", "\n": " ", "\r": " "}
_ESCAPES |= {"′": "$'$"} | {character: f"\\{character}" for character in "&%$#_{}"}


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
