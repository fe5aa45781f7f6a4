"""Where a run's time goes."""

import resource
from collections import defaultdict
from collections.abc import Callable
from time import perf_counter, process_time


def processor_time() -> float:
    """Seconds that this process and its finished children have run. Time spent waiting for a core does not count."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return process_time() + children.ru_utime + children.ru_stime


class Stopwatch:
    """Every moment between `start` and `take` is charged to one part."""

    def __init__(self, clock: Callable[[], float] = perf_counter) -> None:
        self._seconds: dict[str, float] = defaultdict(float)
        self._clock = clock
        self._since = clock()

    def start(self) -> None:
        self._since = self._clock()

    def charge(self, part: str) -> None:
        """With the time since the last charge."""
        now = self._clock()
        self._seconds[part] += now - self._since
        self._since = now

    def take(self) -> dict[str, float]:
        seconds, self._seconds = dict(self._seconds), defaultdict(float)
        return seconds
