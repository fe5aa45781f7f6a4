"""Keeps a suite's validation twin off its test levels, although both draw from one generator."""

import functools
from collections.abc import Callable
from typing import Any

from ued.core.seeds import MAX_EPISODES, TEST_SEEDS, VALIDATION_SEEDS
from ued.worlds.traits import fingerprint

_REDRAWS = 60
_STRIDE = 10 * MAX_EPISODES  # it keeps a game's number, and so its task


class Twins:
    """The levels of the usual `episodes` test games belong to the test, and the validation games draw around them.

    Where that is impossible, as with a fixed map, the two share the level and differ only in their dice.
    """

    def __init__(self, draw: Callable[[int], Any], episodes: int) -> None:
        self._draw = draw
        self._episodes = episodes

    @functools.cached_property
    def _tested(self) -> set[int]:
        return {fingerprint(self._draw(TEST_SEEDS + index)) for index in range(self._episodes)}

    @functools.cached_property
    def _validated(self) -> set[int]:
        return {fingerprint(self.level(VALIDATION_SEEDS + index)) for index in range(self._episodes)}

    def level(self, seed: int) -> Any:
        is_validation = seed >= VALIDATION_SEEDS
        is_usual = seed % MAX_EPISODES < self._episodes
        first = self._draw(seed)
        if is_usual and not is_validation:
            return first
        for redraws in range(_REDRAWS):
            level = self._draw(seed + redraws * _STRIDE) if redraws else first
            if redraws and level is first:
                break
            mark = fingerprint(level)
            if is_validation == (mark not in self._tested and (is_usual or mark in self._validated or mark % 2 == 1)):
                return level
        return first

    def is_tested(self, level: Any) -> bool:
        return fingerprint(level) in self._tested
