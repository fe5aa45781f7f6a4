"""A comparison as CSV, Markdown or LaTeX. Users' names stay text in each."""

import csv
import io
import re
from collections.abc import Callable

from ued.analysis.comparison import Comparison, Estimate

HEADER = ("suite", "metric", "method", "seeds", "mean", "interquartile mean", "P(beats baseline)")
_LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
_LATEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "*": "{*}", "\n": " "}
_LATEX |= {character: f"\\{character}" for character in "&%$#_{}"}


def _text(estimate: Estimate | None) -> str:
    if estimate is None:
        return "baseline"
    digits = 3 if abs(estimate.value) <= 1 else 2 if abs(estimate.value) < 100 else 0
    interval = "" if estimate.interval is None else " [{:.{n}f}, {:.{n}f}]".format(*estimate.interval, n=digits)
    return f"{estimate.value:.{digits}f}{interval}"


def cells(comparison: Comparison) -> list[tuple[str, ...]]:
    return [
        (r.suite, r.metric, r.method, str(len(r.per_run)), *map(_text, (r.mean, r.interquartile_mean, r.improvement)))
        for r in comparison.rows
    ]


def _not_a_formula(text: str) -> str:
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) or text.startswith(("\t", "\r")) else text


def as_csv(comparison: Comparison) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    figures = [f"{name}{part}" for name in ("mean", "iqm", "improvement") for part in ("", "_low", "_high")]
    writer.writerow(["suite", "metric", "method", "baseline", "seeds", *figures, "per_run"])
    for row in comparison.rows:
        numbers = [
            "" if number is None else round(number, 6)
            for estimate in (row.mean, row.interquartile_mean, row.improvement)
            for number in ((estimate.value, *(estimate.interval or (None, None))) if estimate else [None] * 3)
        ]
        names = map(_not_a_formula, (row.suite, row.metric, row.method, row.baseline))
        per_run = " ".join(f"{value:.6g}" for value in row.per_run)
        writer.writerow([*names, len(row.per_run), *numbers, _not_a_formula(per_run)])
    return text.getvalue()


def as_markdown(comparison: Comparison) -> str:
    def escape(cell: str) -> str:
        return re.sub(r"[\\`*_|<>&$~\[\]]", lambda found: f"\\{found[0]}", cell.replace("\n", " "))

    rows = [HEADER, ["---"] * len(HEADER), *([*map(escape, row[:3]), *row[3:]] for row in cells(comparison))]
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def as_latex(comparison: Comparison) -> str:
    header, *rows = (
        " & ".join(cell.translate(str.maketrans(_LATEX)) for cell in row) + r" \\"
        for row in (HEADER, *cells(comparison))
    )
    lines = [r"\begin{tabular}{lllrrrr}", r"\hline", header, r"\hline", *rows, r"\hline", r"\end{tabular}"]
    return "\n".join(lines) + "\n"


FORMATS: dict[str, Callable[[Comparison], str]] = {"csv": as_csv, "markdown": as_markdown, "latex": as_latex}
SUFFIXES = {".csv": "csv", ".md": "markdown", ".tex": "latex"}
