"""Plays MiniHack levels for the training loop, and pays the rewards."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from ued.core import End, InputError, LevelError
from ued.core.world import Step
from ued.levels.minihack.level import DEFAULT_MAX_STEPS
from ued.levels.minihack.reward import Reward
from ued.nethack.compiler import Compiler
from ued.nethack.pool import GamePool, SetAside
from ued.nethack.record import SPEC, Status
from ued.nethack.start import Hero, Start


def _des(level: Any) -> str:
    if isinstance(level, str):
        return level
    if not hasattr(level, "to_des"):
        kind = type(level).__name__
        raise InputError(f"MiniHack cannot play a {kind}: a level is .des text, or has a to_des() method")
    return level.to_des()


def start_of(level: Any, seed: int, compiler: Compiler, calendar: str = "plain") -> Start:
    """A level is .des text or has `to_des()`. It may also have `max_steps`, `hero`, `start` and a `seed` of its own."""
    return _start_with(compiler.compile(_des(level)), level, seed, calendar)


def _start_with(compiled: bytes, level: Any, seed: int, calendar: str) -> Start:
    own_seed = getattr(level, "seed", None)
    return Start(
        seed=seed if own_seed is None else own_seed,
        max_steps=getattr(level, "max_steps", DEFAULT_MAX_STEPS),
        level=compiled,
        hero=getattr(level, "hero", Hero()),
        position=getattr(level, "start", None),
        calendar=calendar,
    )


class MiniHackWorld:
    spec = SPEC

    def __init__(self, slots: int, workers: int = 1, reward: Reward | None = None, calendar: str = "plain") -> None:
        self.slots, self._reward, self._calendar = slots, reward or Reward(), calendar
        self.pool = GamePool(slots, workers, minihack=True)
        self.observation = self.pool.observation
        self.set_aside: list[dict[str, Any]] = []  # games that crashed or hung, with all it takes to repeat them
        self._compiler = Compiler(self.pool.scratch, processes=workers)
        self._texts = [""] * slots
        self._cells_seen = self.pool.records["cells_seen"]
        self._seen_before = self._cells_seen.copy()

    def prepare(self, levels: Sequence[Any]) -> None:
        self._compiler.prepare(map(_des, levels))

    def step(self, actions: np.ndarray, starts: Mapping[int, tuple[Any, int]]) -> Step:
        self.submit(actions, starts)
        return self.collect()

    def submit(self, actions: np.ndarray, starts: Mapping[int, tuple[Any, int]]) -> None:
        """Begin a step and return. The observations must not be read until `collect`."""
        games: dict[int, Start | LevelError] = {}
        texts = {slot: _des(level) for slot, (level, _) in starts.items()}
        if texts:
            self._compiler.prepare(texts.values())
        for slot, (level, seed) in starts.items():
            try:
                games[slot] = _start_with(self._compiler.compile(texts[slot]), level, seed, self._calendar)
            except LevelError as error:
                games[slot] = error
        seen_before = self._cells_seen.copy()
        self.pool.submit(actions, games)
        self._seen_before = seen_before
        for slot, text in texts.items():
            self._texts[slot] = text

    def collect(self) -> Step:
        """Wait for the step that `submit` began."""
        step, reward = self.pool.collect(), self._reward
        if step.refused:
            self.set_aside += map(self._describe, self.pool.set_aside[len(self.set_aside) :])
        ends = step.ends
        ended = np.count_nonzero(ends)
        if not (ended or reward.scout or reward.step):
            return step  # most steps pay nothing
        rewards = (reward.scout * (self._cells_seen - self._seen_before) + reward.step) * self.pool.acting
        if ended:
            status = self.observation["status"]
            wounds = 1 - status[:, Status.HIT_POINTS] / np.maximum(status[:, Status.MAX_HIT_POINTS], 1)
            rewards += (reward.goal + reward.wounds * wounds) * (ends == End.SOLVED) + reward.death * (ends == End.DIED)
        return Step(rewards.astype(np.float32), ends, step.refused)

    def _describe(self, game: SetAside) -> dict[str, Any]:
        return {
            "des": self._texts[game.slot],
            "seed": int(game.start.seed),
            "hero": {key: np.asarray(value).item() for key, value in asdict(game.start.hero).items()},
            "calendar": game.start.calendar,
            "actions": list(game.actions),
            "reason": game.reason,
        }

    def close(self) -> None:
        self.pool.close()
