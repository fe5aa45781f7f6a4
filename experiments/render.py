"""Writes the README's and the manual's tables from experiments/results and the baselines.

With --check, only says which are stale.
Each lies between <!-- table: NAME --> and <!-- end -->, where NAME is a macro of tables.md.jinja.
"""

import csv
import functools
import json
import re
import sys
from pathlib import Path
from typing import Any

import jinja2
import numpy as np

import ued
from ued.analysis.comparing.rows import Row
from ued.benchmarks.statistics import (
    difference_interval,
    improvement_interval,
    mean_interval,
    probability_of_improvement,
    rate_interval,
)

HERE = Path(__file__).parent
PAGES = [HERE.parent / "README.md", *sorted((HERE.parent / "docs").glob("*.md"))]
_BLOCK = re.compile(r"(<!-- table: ([\w-]+) -->\n).*?(<!-- end -->)", re.DOTALL)


def rows_of(name: str) -> list[dict[str, str]]:
    with (HERE / "results" / f"{name}.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def figures_of(name: str) -> Any:
    file = HERE / "results" / f"{name}.json"
    return json.loads(file.read_text()) if file.exists() else None


def runs(name: str, suite: str, method: str) -> np.ndarray:
    """[run, 1], from a sweep's comparison.csv. `method` is the only name there that holds all of these words."""
    (row,) = (row for row in rows_of(name) if row["suite"] == suite and {*method.split()} <= {*row["method"].split()})
    return column(row["per_run"].split())


@functools.cache
def baselines(benchmark: str, suite: str) -> dict[str, Row]:
    """Best first."""
    rows = ued.compare(f"baselines:{benchmark}").rows_by_suite()[suite]
    return {row.method: row for row in sorted(rows, key=lambda row: -row.mean.value)}


def on_tasks(row: Row, part: str) -> float:
    """The mean over the tasks with this part in their ids."""
    return float(np.mean([rate.value for task, rate in row.tasks.items() if f"-{part}-" in task]))


def column(scores: list[Any]) -> np.ndarray:
    return np.array(scores, float)[:, None]


def number(scores: np.ndarray, digits: int = 2) -> str:
    low, high = mean_interval(scores)
    return f"{scores.mean():.{digits}f} [{low:.{digits}f}, {high:.{digits}f}]"


def percent(scores: np.ndarray, games: int) -> str:
    """`games` are each run's."""
    low, high = mean_interval(scores, games * len(scores))
    return f"{scores.mean():.1%} [{100 * low:.1f}, {100 * high:.1f}]"


def share(rate: float, games: int) -> str:
    low, high = rate_interval(rate, games)
    return f"{rate:.1%} [{100 * low:.1f}, {100 * high:.1f}]"


def chance(scores: np.ndarray, baseline: np.ndarray) -> str:
    value = probability_of_improvement(scores, baseline)
    return "{:.2f} [{:.2f}, {:.2f}]".format(value, *improvement_interval(scores, baseline))


def difference(scores: np.ndarray, baseline: np.ndarray, digits: int = 2) -> str:
    """Of the means, with Welch's interval."""
    low, high = difference_interval(scores, baseline)
    return f"{scores.mean() - baseline.mean():+.{digits}f} [{low:+.{digits}f}, {high:+.{digits}f}]"


def as_it_is(name: str) -> str:
    """A file that holds a table's cells."""
    rows = rows_of(name)
    lines = [list(rows[0]), ["---"] * len(rows[0]), *(row.values() for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def rendered(page: Path) -> str:
    loader, undefined = jinja2.FileSystemLoader(HERE), jinja2.StrictUndefined
    environment = jinja2.Environment(loader=loader, trim_blocks=True, lstrip_blocks=True, undefined=undefined)
    helpers = (
        rows_of,
        figures_of,
        runs,
        baselines,
        on_tasks,
        column,
        number,
        percent,
        share,
        chance,
        difference,
        as_it_is,
    )
    environment.globals |= {helper.__name__: helper for helper in helpers}
    macros = vars(environment.get_template("tables.md.jinja").module)
    text = page.read_text(encoding="utf-8")
    return _BLOCK.sub(lambda block: f"{block[1]}{macros[block[2]]().strip()}\n{block[3]}", text)


def main() -> None:
    stale = {page: text for page in PAGES if (text := rendered(page)) != page.read_text(encoding="utf-8")}
    if "--check" in sys.argv and stale:
        sys.exit(f"{', '.join(page.name for page in stale)} differ from the results. Run python experiments/render.py")
    for page, text in stale.items():
        page.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
