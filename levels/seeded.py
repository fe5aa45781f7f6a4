"""Any seedable Gymnasium environment as a level space whose levels are seeds."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from ued.core import End, InputError
from ued.core.ranges import Count
from ued.core.world import IDLE, Spec, Step

FIRST_SEED, LAST_SEED = 10_000_000, 2**31 - 1  # held-out suites use seeds below these


class GymnasiumSeeds:
    """The levels of a Gymnasium environment with discrete actions: one for each seed."""

    def __init__(
        self,
        env: str | Callable[[], Any],
        count: Count | None = None,
        max_steps: Count = 1000,
        solved_return: float | None = None,
        scale: float = 1.0,
    ) -> None:
        """`env` is an id, such as "minigrid:MiniGrid-Empty-5x5-v0", or a function that makes the environment."""
        self.env, self.max_steps, self.solved_return, self.scale = env, max_steps, solved_return, scale
        self.last_seed = min(LAST_SEED, FIRST_SEED + count - 1) if count else LAST_SEED

    def sample(self, rng: np.random.Generator) -> int:
        return int(rng.integers(FIRST_SEED, self.last_seed + 1))

    def mutate(self, level: int, rng: np.random.Generator) -> int:
        """No seed is near another, so an edit is a new level."""
        return self.sample(rng)

    def held_out(self, seed: int) -> int:
        return seed

    def make_env(self) -> Any:
        try:
            return gymnasium.make(self.env) if isinstance(self.env, str) else self.env()
        except (gymnasium.error.Error, ImportError) as error:
            raise InputError(f"levels.env={self.env}: {error}") from None

    def make_world(self, slots: int) -> "GymnasiumWorld":
        return GymnasiumWorld(self, slots)


def _parts(space: Any) -> dict[str | None, Any]:
    """The parts of an observation that flatten to numbers. Text, such as MiniGrid's mission, is left out."""
    parts = dict(space.spaces) if isinstance(space, spaces.Dict) else {None: space}
    numeric = (spaces.Box, spaces.Discrete, spaces.MultiBinary, spaces.MultiDiscrete, spaces.Tuple, spaces.Dict)
    return {key: part for key, part in parts.items() if isinstance(part, numeric)}


class GymnasiumWorld:
    """The level is the only seed that an episode gets."""

    def __init__(self, space: GymnasiumSeeds, slots: int) -> None:
        self.slots, self._space = slots, space
        self._envs = [space.make_env() for _ in range(slots)]
        env = self._envs[0]
        self._parts = _parts(env.observation_space)
        if not isinstance(env.action_space, spaces.Discrete) or not self._parts:
            raise InputError(
                f"the student needs discrete actions and numeric observations, and {space.env} has "
                f"{env.action_space} and {env.observation_space}"
            )
        size = sum(map(spaces.flatdim, self._parts.values()))
        self.spec = Spec({"flat": ((size,), "float32")}, int(env.action_space.n))
        self.observation = {"flat": np.zeros((slots, size), np.float32)}
        self._steps, self._returns = np.zeros(slots, np.int64), np.zeros(slots)
        self._best_rewards = np.zeros(slots)  # of each episode's steps before the present one
        self._threshold = space.solved_return
        if self._threshold is None:
            self._threshold = getattr(env.spec, "reward_threshold", None)
        first, second = (self._flatten(env.reset(seed=FIRST_SEED)[0]) for _ in range(2))
        if not np.array_equal(first, second):
            raise InputError(f"{space.env} ignores its seed: two resets with one seed gave different observations")

    def prepare(self, levels: Sequence[int]) -> None:
        pass

    def step(self, actions: np.ndarray, starts: Mapping[int, tuple[int, int]]) -> Step:
        rewards, ends = np.zeros(self.slots, np.float32), np.zeros(self.slots, np.int8)
        won = set()
        for slot, (env, action) in enumerate(zip(self._envs, actions.tolist(), strict=True)):
            if slot in starts:
                observation, _ = env.reset(seed=starts[slot][0])
                self._steps[slot] = self._returns[slot] = 0
                self._best_rewards[slot] = -np.inf
            elif action != IDLE:
                observation, rewards[slot], terminated, truncated, info = env.step(action + env.action_space.start)
                self._steps[slot] += 1
                self._returns[slot] += rewards[slot]
                if terminated or truncated or self._steps[slot] >= self._space.max_steps:
                    is_won = self._is_won(slot, terminated, rewards[slot], info)
                    ends[slot] = (End.SOLVED if is_won else End.DIED) if terminated else End.TIMED_OUT
                    won |= {slot} if is_won and not terminated else set()
                self._best_rewards[slot] = max(self._best_rewards[slot], rewards[slot])
            else:
                continue
            self.observation["flat"][slot] = self._flatten(observation)
        return Step(rewards, ends, won=frozenset(won))

    def close(self) -> None:
        for env in self._envs:
            env.close()

    def _is_won(self, slot: int, terminated: bool, reward: float, info: Mapping[str, Any]) -> bool:
        if "is_success" in info:
            return bool(info["is_success"])
        has_enough = self._threshold is not None and self._returns[slot] >= self._threshold
        if self._space.solved_return is not None:
            return bool(has_enough)
        # Where every step costs, the aim is to finish. A last step that costs more than the others is a crash.
        best = self._best_rewards[slot]
        has_arrived = terminated and -np.inf < best < 0 and reward >= best
        is_paid = terminated and self._threshold is None and reward > 0
        # A short limit must not win a task whose threshold is a cost.
        return bool(has_arrived or is_paid or (has_enough and (terminated or best > 0)))

    def _flatten(self, observation: Any) -> np.ndarray:
        parts = [spaces.flatten(part, observation[key] if key else observation) for key, part in self._parts.items()]
        return np.concatenate(parts, dtype=np.float32) * self._space.scale  # type: ignore[arg-type]
