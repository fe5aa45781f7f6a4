"""Tables for a paper, which need no LaTeX package."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized

from ued.analysis.comparing.rows import Estimate, Row

FORMULA = re.compile(r"(\$[^$]+\$)")
RULE = r"\hline"
_ESCAPES = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
_ESCAPES |= {"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "*": "{*}", "\n": " ", "\r": " "}
_ESCAPES |= {"′": "$'$"} | {character: f"\\{character}" for character in "&%$#_{}"}


def escaped(text: str, math: bool = False) -> str:
    """With `math`, what lies between dollar signs is left for LaTeX to set."""
    parts = FORMULA.split(text) if math else [text]
    return "".join(part if place % 2 else part.translate(str.maketrans(_ESCAPES)) for place, part in enumerate(parts))


def cell(estimate: Estimate | None) -> str:
    if estimate is None:
        return "--"
    value, interval = estimate.parts()
    return f"${escaped(value)}$" + (rf" {{\scriptsize ${interval}$}}" if interval else "")


def line(cells: Iterable[str]) -> str:
    return " & ".join(cells) + r" \\"


def tabular(columns: str, lines: Iterable[str]) -> str:
    return "\n".join([rf"\begin{{tabular}}{{{columns}}}", RULE, *lines, r"\end{tabular}"]) + "\n"


def _suite_lines(rows: Mapping[str, Row], methods: Iterable[str], math: bool) -> Iterator[str]:
    first = next(iter(rows.values()))

    def across(title: str, estimates: Mapping[str, Estimate | None]) -> str:
        return line([title, *(cell(estimates.get(method)) for method in methods)])

    yield across(escaped(first.measure), {method: row.mean for method, row in rows.items()})
    for task in first.tasks:
        yield across(rf"\quad {escaped(task)}", {method: row.tasks.get(task) for method, row in rows.items()})
    yield across(r"\quad \emph{interquartile mean}", {method: row.interquartile_mean for method, row in rows.items()})
    if len(rows) > 1:
        title = rf"\quad \emph{{P(beats {escaped(first.baseline, math)})}}"
        yield across(title, {method: row.improvement for method, row in rows.items()})


def methods_as_columns(methods: Mapping[str, Sized], suites: Iterable[Sequence[Row]], math: bool) -> str:
    """`methods` holds the runs of each, and `suites` the rows of each."""
    lines = [line(["", *(escaped(method, math) for method in methods)])]
    lines += [line(["seeds", *(str(len(runs)) for runs in methods.values())]), RULE]
    for rows in suites:
        lines += [*_suite_lines({row.method: row for row in rows}, methods, math), RULE]
    return tabular("l" + "c" * len(methods), lines)
