"""Gymnasium environments whose levels come from a teacher, for training your own learner."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from ued.config import load_config
from ued.config.layers import Source
from ued.core import End, InputError
from ued.core.errors import unknown
from ued.core.seeds import stream
from ued.core.world import IDLE
from ued.levels.worlds import make_world
from ued.snapshot import load_state, save_state
from ued.training.assembly import make_space
from ued.training.roster import Roster

__all__ = ["CurriculumEnv", "CurriculumVectorEnv"]

Arrays = dict[str, np.ndarray]


def _box(shape: tuple[int, ...], dtype: str) -> spaces.Box:
    kind = np.dtype(dtype)
    if kind.kind == "b":
        return spaces.Box(0, 1, shape, np.bool_)  # type: ignore[arg-type]
    limits: Any = np.finfo(kind) if kind.kind == "f" else np.iinfo(kind)
    return spaces.Box(max(limits.min, -(2**62)), min(limits.max, 2**62), shape, kind.type)


class CurriculumVectorEnv(VectorEnv):
    """`num_envs` episodes under one teacher. A finished episode is reset by the next step, as is Gymnasium's default.

    `source` and `keys` are a config, as for `ued.train`: CurriculumVectorEnv(8, "lava", teacher="plr").
    """

    metadata: ClassVar[dict[str, Any]] = {"autoreset_mode": AutoresetMode.NEXT_STEP}  # type: ignore[misc]

    def __init__(
        self, num_envs: int, source: Source = None, /, observation_keys: Sequence[str] | None = None, **keys: Any
    ) -> None:
        if num_envs < 1:
            raise InputError(f"num_envs must be at least 1, and is {num_envs}")
        self.num_envs, self._config = num_envs, load_config(source, **keys)
        config = self._config
        self._space = make_space(config)
        self._world = make_world(self._space, num_envs, config.workers, config.reward, config.calendar, config.actions)
        if self._world.spec.continuous:
            raise InputError("these environments take discrete actions, and this world's are continuous")
        shown = self._world.spec.observation
        self._keys = list(observation_keys or shown)
        for key in set(self._keys) - set(shown):
            self._world.close()
            raise unknown("observation", key, shown)
        self.single_observation_space = spaces.Dict({key: _box(*shown[key]) for key in self._keys})
        self.single_action_space = spaces.Discrete(self._world.spec.actions)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._values, self._entropies = np.full((2, num_envs), np.nan)
        self._last_values = self._values.copy()
        self._ends = np.zeros(num_envs, np.int64)
        self._begun = False
        self._start_curriculum(config.seed)
        # A teacher passed as an object cannot be built again, so it is put back as it was.
        self._initial_state = save_state(self.teacher) if self.teacher is config.make_teacher.target else None

    def report_values(self, values: Any, entropies: Any = None) -> None:
        """Your value estimates [env] for the observations that `reset` or `step` has just returned.

        Teachers that score by value error need this after every call. `entropies` are fractions of the maximum.
        """
        for stored, given in ((self._values, values), (self._entropies, entropies)):
            if given is not None:
                array = np.asarray(given.detach().cpu() if hasattr(given, "detach") else given, float).ravel()
                if len(array) != self.num_envs:
                    raise InputError(f"report_values needs {self.num_envs} numbers, and got {len(array)}")
                stored[:] = array

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Arrays, dict[str, Any]]:
        """With a seed, the curriculum starts afresh from it. Without, the teacher keeps what it has learned."""
        super().reset(seed=seed)
        if seed is None:
            self._finish_episodes()
        else:
            if self._initial_state:
                load_state(*self._initial_state, self.teacher)
            self._start_curriculum(seed)
        self._begun = True
        self._advance(np.full(self.num_envs, IDLE), list(range(self.num_envs)))
        return self._observation(), self._info()

    def step(self, actions: Any) -> tuple[Arrays, np.ndarray, np.ndarray, np.ndarray, dict[str, Any]]:
        if not self._begun:
            raise gymnasium.error.ResetNeeded("call reset() before step()")
        actions = np.asarray(actions)
        if not self.action_space.contains(actions):
            raise InputError(f"actions must be in {self.action_space}, and are {actions!r}")
        finished = self._finish_episodes()
        actions = actions.astype(np.int64)
        actions[finished] = IDLE
        rewards = self._advance(actions, finished)
        terminated = (self._ends == End.SOLVED) | (self._ends == End.DIED)
        return self._observation(), rewards, terminated, self._ends == End.TIMED_OUT, self._info()

    def close_extras(self, **_: Any) -> None:
        self._world.close()

    def _start_curriculum(self, seed: int) -> None:
        student = self._config.student
        self.teacher = self._config.make_teacher(self._space, stream(seed, "teacher"))
        self._roster = Roster(self.teacher, self.num_envs, stream(seed, "games"), student.gamma, student.gae_lambda)

    def _finish_episodes(self) -> list[int]:
        finished = np.flatnonzero(self._ends).tolist()
        final_values = np.where(np.isnan(self._values), self._last_values, self._values)
        self._roster.finish(finished, self._ends, final_values)
        return finished

    def _advance(self, actions: np.ndarray, starting: list[int]) -> np.ndarray:
        roster, world = self._roster, self._world
        step = world.step(actions, roster.seat(starting, world))
        roster.record(np.flatnonzero(actions != IDLE), actions, step.rewards, self._values, self._entropies)
        # A game that crashed is cut short. Its level is refused from then on.
        crashed = [slot for slot in step.refused if actions[slot] != IDLE]
        refused: Mapping[int, str] = {slot: reason for slot, reason in step.refused.items() if slot not in crashed}
        while refused:
            roster.refuse(refused)
            refused = world.step(np.full(self.num_envs, IDLE), roster.seat(list(refused), world)).refused
        self._ends[:], self._last_values[:] = step.ends, self._values
        self._ends[crashed] = End.TIMED_OUT
        self._values[:] = self._entropies[:] = np.nan
        return step.rewards.astype(np.float64)

    def _observation(self) -> Arrays:
        return {key: self._world.observation[key].copy() for key in self._keys}

    def _info(self) -> dict[str, Any]:
        tasks = [self._roster.seats[slot].task for slot in range(self.num_envs)]
        info = {
            "learn": np.array([task.learn for task in tasks]),
            "student": np.array([task.student for task in tasks]),
            "is_success": self._ends == End.SOLVED,
        }
        return info | {f"_{key}": np.ones(self.num_envs, bool) for key in info}


class CurriculumEnv(gymnasium.Env):
    """One episode at a time under a teacher: CurriculumEnv("lava", teacher="plr")."""

    def __init__(self, source: Source = None, /, observation_keys: Sequence[str] | None = None, **keys: Any) -> None:
        self._vector = CurriculumVectorEnv(1, source, observation_keys, **keys)
        self.observation_space = self._vector.single_observation_space
        self.action_space = self._vector.single_action_space
        self._playing = False

    @property
    def teacher(self) -> Any:
        return self._vector.teacher

    def report_values(self, value: Any, entropy: Any = None) -> None:
        """Your value estimate for the observation that `reset` or `step` has just returned."""
        self._vector.report_values(value, entropy)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Arrays, dict[str, Any]]:
        super().reset(seed=seed)
        self._playing = True
        return self._only(*self._vector.reset(seed=seed))

    def step(self, action: Any) -> tuple[Arrays, float, bool, bool, dict[str, Any]]:
        if not self._playing:
            raise gymnasium.error.ResetNeeded("no episode is in play: call reset()")
        observations, rewards, terminated, truncated, infos = self._vector.step(np.reshape(action, 1))
        self._playing = not (terminated[0] or truncated[0])
        observation, info = self._only(observations, infos)
        return observation, float(rewards[0]), bool(terminated[0]), bool(truncated[0]), info

    def close(self) -> None:
        self._vector.close()

    @staticmethod
    def _only(observations: Arrays, infos: dict[str, Any]) -> tuple[Arrays, dict[str, Any]]:
        info = {key: values[0].item() for key, values in infos.items() if not key.startswith("_")}
        return {key: array[0] for key, array in observations.items()}, info
