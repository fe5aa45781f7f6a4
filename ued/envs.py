"""Gymnasium environments whose levels come from a teacher, for training your own learner."""

from collections.abc import Sequence
from functools import partial
from typing import Any, ClassVar

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from ued.config import load_config
from ued.config.layers import Source
from ued.config.spaces import make_space
from ued.core import End, InputError, Task
from ued.core.chunks import Chunk, ChunkShape
from ued.core.errors import unknown
from ued.core.plans import Plan
from ued.core.seeds import stream, training_seed
from ued.core.world import IDLE, RUNNING
from ued.io.state import load_state, save_state
from ued.rollouts.queued import QueuedSlots
from ued.rollouts.scheduler import TaskScheduler
from ued.rollouts.shard import Shard
from ued.rollouts.sources import TeacherTasks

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
        self._world = config.world_recipe(self._space).open(num_envs, config.workers)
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
        self._ends = np.zeros(num_envs, np.int64)
        self._begun = False
        self._shard = Shard(self._world)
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
            self._finish_step()
            for play in self._shard.plays.values():
                play.restart(training_seed(self._rng))
            self._shard = Shard(self._world)
        else:
            if self._initial_state:
                load_state(*self._initial_state, self.teacher)
            self._start_curriculum(seed)
        self._begun = True
        self._start_episodes()
        self._forget_reports()
        self._ends[:] = RUNNING
        return self._observation(), self._info()

    def step(self, actions: Any) -> tuple[Arrays, np.ndarray, np.ndarray, np.ndarray, dict[str, Any]]:
        if not self._begun:
            raise gymnasium.error.ResetNeeded("call reset() before step()")
        actions = np.asarray(actions)
        if not self.action_space.contains(actions):
            raise InputError(f"actions must be in {self.action_space}, and are {actions!r}")
        self._finish_step()
        actions = np.where(self._ends == RUNNING, actions.astype(np.int64), IDLE)
        self._start_episodes()
        rewards = self._act(actions)
        terminated = (self._ends == End.SOLVED) | (self._ends == End.DIED)
        return self._observation(), rewards, terminated, self._ends == End.TIMED_OUT, self._info()

    def close_extras(self, **_: Any) -> None:
        self._world.close()

    def _start_curriculum(self, seed: int) -> None:
        student = self._config.student
        self.teacher = self._config.make_teacher(self._space, stream(seed, "teacher"))
        self._rng = stream(seed, "games")
        make_batch = partial(QueuedSlots, self.num_envs, 0, student.gamma, student.gae_lambda)
        self._scheduler = TaskScheduler(TeacherTasks(self.teacher, self._rng, self.num_envs), make_batch)
        self._shard = Shard(self._world)
        self._last_step: tuple[Plan, Chunk] | None = None
        self._tasks: dict[int, Task[Any]] = {}

    def _next_chunk(self) -> tuple[Plan, Chunk]:
        plan, chunk = self._scheduler.plan(), Chunk.blank(self._world.spec, ChunkShape(self.num_envs, 1, 1))
        assert plan is not None  # a teacher never runs dry
        self._shard.follow(plan, chunk)
        return plan, chunk

    def _start_episodes(self) -> None:
        while len(self._shard.plays) < self.num_envs:  # again, where a level was refused
            plan, chunk = self._next_chunk()
            self._shard.start_idle_slots()
            self._scheduler.finish(plan, chunk)
        self._tasks = {slot: play.task for slot, play in self._shard.plays.items()}

    def _act(self, actions: np.ndarray) -> np.ndarray:
        """A step is a chunk of one row. It is whole only once the values of its next states have been reported."""
        _, chunk = self._last_step = self._next_chunk()
        chunk.actions[0], chunk.values[0, :, 0], chunk.entropies[0] = actions, self._values, self._entropies
        self._shard.submit(actions, may_start=False)
        self._shard.collect(0)
        self._forget_reports()
        self._ends[:] = chunk.ends[0]  # a game that crashed is cut short, as by a time-out
        return chunk.rewards[0].astype(np.float64)

    def _finish_step(self) -> None:
        if self._last_step:
            (plan, chunk), self._last_step = self._last_step, None
            chunk.values[1, :, 0] = np.where(np.isnan(self._values), chunk.values[0, :, 0], self._values)
            self._scheduler.finish(plan, chunk)

    def _forget_reports(self) -> None:
        self._values[:] = self._entropies[:] = np.nan

    def _observation(self) -> Arrays:
        return {key: self._world.observation[key].copy() for key in self._keys}

    def _info(self) -> dict[str, Any]:
        tasks = [self._tasks[slot] for slot in range(self.num_envs)]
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
