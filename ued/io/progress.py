"""Shows how a run is going, on standard error: a bar on a terminal, and plain lines elsewhere."""

import sys
import time
from collections.abc import Mapping
from typing import Any, Self

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

_SECONDS_BETWEEN_LINES = 10
_NEEDS = "teacher/needs "
_SHOWN = {
    "steps_per_second": "{:,.0f} steps/s",
    "solve_rate": "solved {:.0%}",
    "teacher/solved_with_no_hint": "with no hint {:.0%}",
    "teacher/skills": "skills found {:.0f}",
    "agreement": "agreement {:.0%}",
    "path_length": "path {:.0f}",
    "danger": "danger {:.1f}",
}


def hints_needed(row: Mapping[str, Any]) -> list[str]:
    return [key.removeprefix(_NEEDS) for key, share in row.items() if key.startswith(_NEEDS) and share >= 0.5]


def describe_row(row: Mapping[str, Any]) -> str:
    parts = [form.format(row[key]) for key, form in _SHOWN.items() if key in row]
    if needed := hints_needed(row):
        parts.append(f"needs {', '.join(needed)}")
    return "  ".join(parts)


class Display:
    def __init__(self, total: int, unit: str, visible: bool = True) -> None:
        self._total, self._unit, self._visible = total, unit, visible
        self._printed_at = time.monotonic() - _SECONDS_BETWEEN_LINES * (unit == "steps")
        self._bar = Progress(
            BarColumn(bar_width=16),
            TaskProgressColumn(),
            TimeRemainingColumn(),
            TextColumn("{task.description}", markup=False),
            console=Console(stderr=True),
            disable=not (visible and sys.stderr.isatty()),
            refresh_per_second=2,
            redirect_stdout=False,
        )
        self._task = self._bar.add_task("", total=total)

    def show(self, done: int, text: str = "") -> None:
        self._bar.update(self._task, completed=done, description=text or f"{done:,} {self._unit}")
        due = time.monotonic() - self._printed_at >= _SECONDS_BETWEEN_LINES or done >= self._total
        if self._visible and self._bar.disable and due:
            print(f"{done:,}/{self._total:,} {self._unit}  {text}".rstrip(), file=sys.stderr, flush=True)
            self._printed_at = time.monotonic()

    def __enter__(self) -> Self:
        if not self._bar.disable:
            self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if not self._bar.disable:
            self._bar.stop()
