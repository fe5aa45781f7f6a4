"""Where a run's time goes."""

from collections import defaultdict
from time import perf_counter


class Stopwatch:
    """Every moment between `start` and `take` is charged to one part."""

    def __init__(self) -> None:
        self._seconds: dict[str, float] = defaultdict(float)
        self._since = perf_counter()

    def start(self) -> None:
        self._since = perf_counter()

    def charge(self, part: str) -> None:
        """With the time since the last charge."""
        now = perf_counter()
        self._seconds[part] += now - self._since
        self._since = now

    def take(self) -> dict[str, float]:
        seconds, self._seconds = dict(self._seconds), defaultdict(float)
        return seconds
