"""Gymnasium environments side by side, as a `World`."""

import math
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces

from ued.core import End, InputError
from ued.core.rule_versions import LATEST_RULES
from ued.core.world import PICTURE, Spec, Step, is_idle, no_actions, return_scale_for

_NUMERIC = (spaces.Box, spaces.Discrete, spaces.MultiBinary, spaces.MultiDiscrete, spaces.Tuple, spaces.Dict)
_LARGEST_FLAT = 32  # side of a picture that is flattened without a warning
_GAMES, _STEPS, _DISCOUNT = 4, 256, 0.99  # of the random play that shows the size of a return


class Settings(NamedTuple):
    max_steps: int
    solved_return: float | None
    scale: float
    pictures: bool
    probe_seed: int
    return_scale: float = 1.0
    rules: int = LATEST_RULES


def _is_picture(space: Any) -> bool:
    return isinstance(space, spaces.Box) and space.dtype == np.uint8 and len(space.shape) in (2, 3)


def _channels_last(picture: np.ndarray) -> np.ndarray:
    """The channels, or the stacked frames, are the shorter of the outer axes."""
    picture = np.atleast_3d(picture)
    return picture.transpose(1, 2, 0) if picture.shape[0] < picture.shape[2] else picture


class _Observer:
    """Keeps pictures, if asked, and flattens all else. Text, such as MiniGrid's mission, is left out."""

    def __init__(self, space: Any, settings: Settings) -> None:
        parts = dict(space.spaces) if isinstance(space, spaces.Dict) else {None: space}
        pictures = [key for key, part in parts.items() if settings.pictures and _is_picture(part)]
        if settings.pictures and not pictures:
            raise InputError(f"levels.pictures is set, but a picture is a Box of uint8 with 2 or 3 axes, not {space}")
        self._pictures = {key: f"{PICTURE}_{key}" if key else PICTURE for key in pictures}
        self.flat: dict[Any, Any] = {
            key: part for key, part in parts.items() if isinstance(part, _NUMERIC) and key not in pictures
        }
        self._scale = settings.scale

    def __call__(self, observation: Any) -> dict[str, np.ndarray]:
        def part(key: str | None) -> Any:
            return observation[key] if key else observation

        seen = {name: _channels_last(part(key)) for key, name in self._pictures.items()}
        if numbers := [np.asarray(spaces.flatten(space, part(key))) for key, space in self.flat.items()]:
            seen["flat"] = np.concatenate(numbers, dtype=np.float32) * self._scale
        return seen


class GymnasiumWorld:
    """The level is the only seed that an episode gets."""

    def __init__(self, make_env: Callable[[], Any], settings: Settings, slots: int) -> None:
        self.slots, self._settings = slots, settings
        self._envs = [make_env() for _ in range(slots)]
        env = self._envs[0]
        self._observe, self._actions = _Observer(env.observation_space, settings), env.action_space
        first, second = (self._observe(env.reset(seed=settings.probe_seed)[0]) for _ in range(2))
        if not isinstance(self._actions, spaces.Discrete | spaces.Box) or not first:
            raise InputError(
                f"the student needs Discrete or Box actions and numeric observations, and {env.unwrapped} has "
                f"{self._actions} and {env.observation_space}"
            )
        if not all(np.array_equal(first[key], second[key]) for key in first):
            raise InputError(f"{env.unwrapped} ignores its seed: two resets with one seed gave different observations")
        shown = {key: (array.shape, array.dtype.name) for key, array in first.items()}
        is_continuous = isinstance(self._actions, spaces.Box)
        count = math.prod(env.action_space.shape) if is_continuous else int(env.action_space.n)
        self.spec = Spec(shown, count, is_continuous, settings.return_scale)
        self.observation = {key: np.zeros((slots, *array.shape), array.dtype) for key, array in first.items()}
        self._steps, self._returns = np.zeros(slots, np.int64), np.zeros(slots)
        self._best_rewards = np.zeros(slots)  # of each episode's steps before the present one
        self._threshold = settings.solved_return
        if self._threshold is None:
            self._threshold = getattr(env.spec, "reward_threshold", None)

    def warn_of_flattened_pictures(self) -> None:
        for part in self._observe.flat.values():
            if _is_picture(part) and sorted(part.shape)[-2] > _LARGEST_FLAT:
                hint = "For convolutions, set levels.pictures=true."
                warnings.warn(f"a picture of shape {part.shape} is flattened. {hint}", stacklevel=2)

    def prepare(self, levels: Sequence[int]) -> None:
        pass

    def step(self, actions: np.ndarray, starts: Mapping[int, tuple[int, int]]) -> Step:
        rewards, ends = np.zeros(self.slots, np.float32), np.zeros(self.slots, np.int8)
        won = set()
        for slot, (env, is_waiting) in enumerate(zip(self._envs, is_idle(actions).tolist(), strict=True)):
            if slot in starts:
                observation, _ = env.reset(seed=starts[slot][0])
                self._steps[slot] = self._returns[slot] = 0
                self._best_rewards[slot] = -np.inf
            elif not is_waiting:
                observation, rewards[slot], terminated, truncated, info = env.step(self.own_action(actions[slot]))
                self._steps[slot] += 1
                self._returns[slot] += rewards[slot]
                if terminated or truncated or self._steps[slot] >= self._settings.max_steps:
                    is_won = self._is_won(slot, terminated, rewards[slot], info)
                    ends[slot] = (End.SOLVED if is_won else End.DIED) if terminated else End.TIMED_OUT
                    won |= {slot} if is_won and not terminated else set()
                self._best_rewards[slot] = max(self._best_rewards[slot], rewards[slot])
            else:
                continue
            for key, array in self._observe(observation).items():
                self.observation[key][slot] = array
        return Step(rewards, ends, won=frozenset(won))

    def close(self) -> None:
        for env in self._envs:
            env.close()

    def own_action(self, action: Any) -> Any:
        """A continuous one is stretched from [−1, 1] to its bounds, where it has both."""
        space: Any = self._actions
        if not self.spec.continuous:
            return action + space.start
        action = action.clip(-1, 1).reshape(space.shape)
        is_bounded = space.bounded_below & space.bounded_above
        low, high = np.where(is_bounded, space.low, -1), np.where(is_bounded, space.high, 1)
        return np.clip(low + (action + 1) / 2 * (high - low), space.low, space.high).astype(space.dtype)

    def _is_won(self, slot: int, terminated: bool, reward: float, info: Mapping[str, Any]) -> bool:
        if "is_success" in info:
            return bool(info["is_success"])
        has_enough = self._threshold is not None and self._returns[slot] >= self._threshold
        if self._settings.solved_return is not None:
            return bool(has_enough)
        # Where every step costs, the aim is to finish. A last step that costs more than the others is a crash.
        best = self._best_rewards[slot]
        has_arrived = terminated and -np.inf < best < 0 and reward >= best
        # Where every step pays alike, as for keeping a pole up, the last is no win.
        least_prize = max(best, 0) if self._settings.rules >= 3 else 0
        is_paid = terminated and self._threshold is None and reward > least_prize
        # A short limit must not win a task whose threshold is a cost.
        return bool(has_arrived or is_paid or (has_enough and (terminated or best > 0)))


def size_of_returns(world: GymnasiumWorld) -> float:
    """From random play in its first slot, with continuous actions."""
    rng, total = np.random.default_rng(0), 0.0
    for seed in rng.integers(2**30, 2**31, _GAMES).tolist():
        world.step(no_actions(world.spec, 1), {0: (seed, seed)})
        for time in range(_STEPS):
            step = world.step(rng.uniform(-1, 1, (1, world.spec.actions)), {})
            total += _DISCOUNT**time * abs(step.rewards[0])
            if step.ends[0]:
                break
    return return_scale_for(total / _GAMES)
