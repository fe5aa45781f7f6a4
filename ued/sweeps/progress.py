"""Shows how many of a sweep's steps are done, by watching its runs' logs."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from ued.core import UedError
from ued.io.progress import Display
from ued.runs.folder import Run, counted_steps

_SECONDS_BETWEEN_LOOKS = 5


class _Steps:
    def __init__(self, runs: Sequence[Run], budgets: Sequence[int]) -> None:
        self._budgets = dict(zip(runs, budgets, strict=True))
        self._done = dict.fromkeys(runs, 0)

    def count(self) -> int:
        for run, budget in self._budgets.items():
            with suppress(OSError, UedError):  # the run itself reports those
                if self._done[run] < budget and (rows := run.metrics):
                    self._done[run] = min(rows[-1][counted_steps(run)], budget)
        return sum(self._done.values())


@contextmanager
def showing_progress(runs: Sequence[Run], budgets: Sequence[int]) -> Iterator[None]:
    steps = _Steps(runs, budgets)
    has_ended = threading.Event()

    def watch() -> None:
        shown = 0
        with Display(sum(budgets), "steps of all runs") as display:
            while not has_ended.wait(_SECONDS_BETWEEN_LOOKS):
                if (done := steps.count()) != shown:
                    display.show(done)
                    shown = done

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        has_ended.set()
        watcher.join()
