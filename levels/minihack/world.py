"""Plays MiniHack levels for the training loop, and pays the rewards."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ued.core import End, InputError, LevelError
from ued.core.world import IDLE, RUNNING, Step
from ued.levels.minihack.level import DEFAULT_MAX_STEPS
from ued.levels.minihack.reward import Reward
from ued.nethack.compiler import Compiler
from ued.nethack.pool import GamePool
from ued.nethack.record import REFUSED, SPEC, Status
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
    own_seed = getattr(level, "seed", None)
    return Start(
        seed=seed if own_seed is None else own_seed,
        max_steps=getattr(level, "max_steps", DEFAULT_MAX_STEPS),
        level=compiler.compile(_des(level)),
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
        self._compiler = Compiler(self.pool.scratch)

    def prepare(self, levels: Sequence[Any]) -> None:
        self._compiler.prepare(map(_des, levels))

    def step(self, actions: np.ndarray, starts: Mapping[int, tuple[Any, int]]) -> Step:
        pool, games, refused = self.pool, {}, {}
        acting = (actions != IDLE) & (pool.ends == RUNNING)
        for slot, (level, seed) in starts.items():
            acting[slot] = False
            try:
                games[slot] = start_of(level, seed, self._compiler, self._calendar)
            except LevelError as error:
                refused[slot] = str(error)
                pool.ends[slot] = REFUSED  # whatever was played there before must not go on
        seen_before = pool.records["cells_seen"].copy()
        pool.step(actions, games)
        refused |= {slot: pool.cause(slot) for slot in games if pool.ends[slot] == REFUSED}
        ends = pool.ends * acting
        reward = self._reward
        rewards = (reward.scout * (pool.records["cells_seen"] - seen_before) + reward.step) * acting
        if ends.any():
            status = self.observation["status"]
            wounds = 1 - status[:, Status.HIT_POINTS] / np.maximum(status[:, Status.MAX_HIT_POINTS], 1)
            rewards += (reward.goal + reward.wounds * wounds) * (ends == End.SOLVED) + reward.death * (ends == End.DIED)
        return Step(rewards.astype(np.float32), ends, refused)

    def close(self) -> None:
        self.pool.close()
