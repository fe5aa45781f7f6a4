"""What the worlds of MiniHack and NetHack share: a pool of real games, and their rewards."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import asdict
from typing import Any

import numpy as np

from ued.core import End, LevelError
from ued.core.world import Step
from ued.levels.minihack.reward import Reward
from ued.nethack.actions import ActionSet
from ued.nethack.pool import GamePool, SetAside
from ued.nethack.record import Status
from ued.nethack.start import Start


class GameWorld(ABC):
    plays_nethack: bool  # the game's own dungeon, which a zero-shot student has never met

    def __init__(
        self,
        slots: int,
        workers: int = 1,
        reward: Reward | None = None,
        calendar: str = "plain",
        action_set: ActionSet = "compact",
    ) -> None:
        self.slots, self._reward, self._calendar = slots, reward or Reward(), calendar
        self.pool = GamePool(slots, workers, minihack=not self.plays_nethack, action_set=action_set)
        self.spec, self.observation = self.pool.spec, self.pool.observation
        self.set_aside: list[dict[str, Any]] = []  # games that crashed or hung, with all it takes to repeat them
        self._levels: dict[int, Any] = {}
        records, reward = self.pool.records, self._reward
        status = records["status"]
        counters: tuple[tuple[float, Callable[[], np.ndarray]], ...] = (
            (reward.scout, records["cells_seen"].copy),
            (reward.depth * self.plays_nethack, records["deepest"].copy),
            (reward.score, status[:, Status.SCORE].copy),
            (reward.gold, status[:, Status.GOLD].copy),
            (reward.experience, lambda: np.log2(10 + status[:, Status.EXPERIENCE_POINTS])),
        )
        self._counters = [(rate, read) for rate, read in counters if rate]
        self._before: list[np.ndarray] = []

    @abstractmethod
    def _starts(self, starts: Mapping[int, tuple[Any, int]]) -> Mapping[int, Start | LevelError]: ...

    @abstractmethod
    def _describe_level(self, level: Any) -> dict[str, Any]: ...

    def step(self, actions: np.ndarray, starts: Mapping[int, tuple[Any, int]]) -> Step:
        self.submit(actions, starts)
        return self.collect()

    def submit(self, actions: np.ndarray, starts: Mapping[int, tuple[Any, int]]) -> None:
        """Begin a step and return. The observations must not be read until `collect`."""
        before = [read() for _, read in self._counters]
        self.pool.submit(actions, self._starts(starts) if starts else {})
        self._before = before
        for slot, (level, _) in starts.items():
            self._levels[slot] = level

    def collect(self) -> Step:
        """Wait for the step that `submit` began."""
        step, reward = self.pool.collect(), self._reward
        while self.pool.set_aside:
            self.set_aside.append(self._describe(self.pool.set_aside.pop(0)))
        ends = step.ends
        ended = np.count_nonzero(ends)
        if not (ended or self._counters or reward.step):
            return step  # most steps pay nothing
        gains = sum(rate * (read() - then) for (rate, read), then in zip(self._counters, self._before, strict=True))
        rewards = (gains + reward.step) * self.pool.acting.astype(float)
        if ended:
            status = self.observation["status"]
            wounds = 1 - status[:, Status.HIT_POINTS] / np.maximum(status[:, Status.MAX_HIT_POINTS], 1)
            goal = reward.goal + reward.depth * (not self.plays_nethack) + reward.wounds * wounds
            rewards += goal * (ends == End.SOLVED) + reward.death * (ends == End.DIED)
        return Step(rewards.astype(np.float32), ends, step.refused)

    def draw(self, slot: int) -> np.ndarray:
        from ued.nethack.pictures import as_image

        return np.asarray(as_image(self.observation["glyphs"][slot]))

    def _describe(self, game: SetAside) -> dict[str, Any]:
        return self._describe_level(self._levels[game.slot]) | {
            "seed": int(game.start.seed),
            "hero": {key: np.asarray(value).item() for key, value in asdict(game.start.hero).items()},
            "calendar": game.start.calendar,
            "actions": list(game.actions),
            "reason": game.reason,
        }

    def close(self) -> None:
        self.pool.close()
