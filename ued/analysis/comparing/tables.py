"""A comparison as CSV, Markdown or LaTeX. Users' names stay text in each."""

import csv
import io
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ued.analysis.comparing.comparison import Comparison
from ued.analysis.comparing.rows import HEADER


def cells(comparison: Comparison) -> list[tuple[str, ...]]:
    return [row.cells() for row in comparison.rows]


def _not_a_formula(text: str) -> str:
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) or text.startswith(("\t", "\r")) else text


def as_csv(comparison: Comparison) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    figures = [f"{name}{part}" for name in ("mean", "iqm", "improvement") for part in ("", "_low", "_high")]
    writer.writerow(["suite", "metric", "method", "baseline", "seeds", *figures, "per_run", "games"])
    for row in comparison.rows:
        numbers = [
            "" if number is None else round(number, 6)
            for estimate in (row.mean, row.interquartile_mean, row.improvement)
            for number in ((estimate.value, *(estimate.interval or (None, None))) if estimate else [None] * 3)
        ]
        names = map(_not_a_formula, (row.suite, row.metric, row.method, row.baseline))
        per_run = " ".join(f"{value:.6g}" for value in row.per_run)
        writer.writerow([*names, len(row.per_run), *numbers, _not_a_formula(per_run), row.split])
    return text.getvalue()


def as_markdown(comparison: Comparison) -> str:
    def escape(cell: str) -> str:
        return re.sub(r"[\\`*_|<>&$~\[\]]", lambda found: f"\\{found[0]}", cell.replace("\n", " "))

    rows = [HEADER, ["---"] * len(HEADER), *([*map(escape, row[:3]), *row[3:]] for row in cells(comparison))]
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def as_tidy_csv(rows: Sequence[Mapping[str, Any]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(rows[0] if rows else ())
    writer.writerows([_not_a_formula(cell) if isinstance(cell, str) else cell for cell in row.values()] for row in rows)
    return text.getvalue()


FORMATS: dict[str, Callable[[Comparison], str]] = {
    "csv": as_csv,
    "markdown": as_markdown,
    "latex": Comparison.latex,
    "scores": lambda comparison: as_tidy_csv(comparison.scores()),
    "curves": lambda comparison: as_tidy_csv(comparison.curves()),
}
SUFFIXES = {".csv": "csv", ".md": "markdown", ".tex": "latex"}
# Each of our tables holds one of these.
SIGNATURES = ("suite,metric,method,baseline,", "method,seed,run,", "| P(beats baseline) |", " \\\\\nseeds & ")
