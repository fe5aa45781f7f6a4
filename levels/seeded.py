"""Any seedable Gymnasium environment as a level space whose levels are seeds."""

import inspect
from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

import gymnasium
import numpy as np

from ued.core import InputError
from ued.core.ranges import Count, Positive
from ued.core.rule_versions import rules_in_force
from ued.core.world import World
from ued.worlds.gymnasium import GymnasiumWorld, Settings, size_of_returns

FIRST_SEED, LAST_SEED = 10_000_000, 2**31 - 1  # held-out suites use seeds below these


def _make_env(env: Any, options: dict[str, Any]) -> Any:
    try:
        return env(**options) if callable(env) else gymnasium.make(env, **options)
    except (gymnasium.error.Error, ImportError) as error:
        raise InputError(f"levels.env={env}: {error}") from None
    except TypeError as error:
        if not options:
            raise
        raise InputError(f"levels.env={env} does not take levels.options={options}: {error}") from None


class GymnasiumSeeds:
    """The levels of a Gymnasium environment: one for each seed."""

    def __init__(
        self,
        env: str | Callable[..., Any],
        count: Count | None = None,
        max_steps: Count = 1000,
        solved_return: float | None = None,
        scale: float = 1.0,
        options: dict[str, Any] | None = None,
        pictures: bool = False,
        return_scale: Positive | None = None,
    ) -> None:
        """`env` is an id, such as "minigrid:MiniGrid-Empty-5x5-v0", or a function. Either is given the `options`."""
        self.env, self._options, self._return_scale = env, options or {}, return_scale
        self._given = Settings(max_steps, solved_return, scale, pictures, FIRST_SEED, rules=rules_in_force())
        self.last_seed = min(LAST_SEED, FIRST_SEED + count - 1) if count else LAST_SEED

    def sample(self, rng: np.random.Generator) -> int:
        return int(rng.integers(FIRST_SEED, self.last_seed + 1))

    def mutate(self, level: int, rng: np.random.Generator) -> int:
        """No seed is near another, so an edit is a new level."""
        return self.sample(rng)

    def held_out(self, seed: int) -> int:
        return seed

    def make_env(self) -> Any:
        return _make_env(self.env, self._options)

    def make_world(self, slots: int) -> World:
        return GymnasiumWorld(self.make_env, self._settings, slots)

    def spread_world(self, slots: int, workers: int) -> World:
        """A function passed from Python may share variables with its caller, so it stays in this process."""
        from ued.worlds.spread import spread

        if isinstance(self.env, str):
            sent: Any = gymnasium.registry.get(self.env, self.env)  # a worker has not registered it
            by_value = []
        elif inspect.isfunction(self.env) and self.env.__module__.startswith("ued_plugin_"):
            sent, by_value = self.env, [self.env.__module__]
        else:
            return self.make_world(slots)
        make_world = partial(GymnasiumWorld, partial(_make_env, sent, self._options), self._settings)
        return spread(make_world, slots, workers, by_value)

    @cached_property
    def _settings(self) -> Settings:
        world = GymnasiumWorld(self.make_env, self._given, 1)
        try:
            world.warn_of_flattened_pictures()
            # Students of discrete actions have always learned values as they come.
            found = self._return_scale or (size_of_returns(world) if world.spec.continuous else 1.0)
        finally:
            world.close()
        return self._given._replace(return_scale=found)
