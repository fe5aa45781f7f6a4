"""Gymnasium environments whose levels come from a teacher, for training your own learner."""

import secrets
import warnings
from collections.abc import Sequence
from functools import partial
from typing import Any, ClassVar

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from ued.config import Config, load_config
from ued.config.layers import Source
from ued.config.spaces import make_space
from ued.core import End, InputError, Task
from ued.core.chunks import Chunk, ChunkShape
from ued.core.context import Context, take_logged
from ued.core.errors import unknown
from ued.core.plans import Plan
from ued.core.ranges import MAX_GAMES
from ued.core.seeds import stream, training_seed
from ued.core.world import RUNNING, DrawnWorld, no_actions
from ued.envs.spaces import action_space_of, box_of
from ued.io.state import load_state, save_state
from ued.rollouts.queued import QueuedSlots
from ued.rollouts.scheduler import TaskScheduler
from ued.rollouts.shard import Shard
from ued.rollouts.sources import TeacherTasks

Arrays = dict[str, np.ndarray]
_RENDERING = {"render_modes": ["rgb_array"], "render_fps": 10}


class CurriculumVectorEnv(VectorEnv):
    """`num_envs` episodes under one teacher. A finished episode is reset by the next step, as is Gymnasium's default.

    `source` and `keys` are a config, by default `dungeon`: CurriculumVectorEnv(8, "lava", teacher="plr").
    """

    metadata: ClassVar[dict[str, Any]] = {"autoreset_mode": AutoresetMode.NEXT_STEP, **_RENDERING}  # type: ignore[misc]

    def __init__(
        self,
        num_envs: int,
        source: Source = None,
        /,
        observation_keys: Sequence[str] | None = None,
        render_mode: str | None = None,
        **keys: Any,
    ) -> None:
        self.closed = True  # until there is a world to close
        if not 1 <= num_envs <= MAX_GAMES:
            raise InputError(f"num_envs must be from 1 to {MAX_GAMES:,}, and is {num_envs}")
        if render_mode not in (None, "rgb_array"):
            raise unknown("render mode", str(render_mode), ["rgb_array"])
        self.render_mode = render_mode
        self.num_envs, self._config = num_envs, load_config(source or "dungeon", **keys)
        config = self._config
        self._space = make_space(config)
        self._world = config.world_recipe(self._space).open(num_envs, config.workers)
        self.closed = False
        shown = self._world.spec.observation
        self._keys = list(observation_keys or shown)
        for key in set(self._keys) - set(shown):
            self.close()
            raise unknown("observation", key, shown)
        self.single_observation_space = spaces.Dict({key: box_of(key, *shown[key]) for key in self._keys})
        self.single_action_space = action_space_of(self._world.spec)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._values, self._entropies = np.full((2, num_envs), np.nan)
        self._ends = np.zeros(num_envs, np.int64)
        self._won = np.zeros(num_envs, bool)
        self._begun = False
        self._shard = Shard(self._world)
        # Copies that nobody has seeded must not play the same levels.
        is_seeded = "seed" in keys or config.seed != Config.seed
        self._start_curriculum(config.seed if is_seeded else secrets.randbits(63))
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
        """With a seed, the curriculum starts afresh from it. Without, the teacher keeps what it has learned.

        The option `reset_mask` names the only environments to reset.
        """
        chosen = self._chosen_by(options or {}, seed)
        super().reset(seed=seed)
        if seed is None:
            self._finish_step()
            for slot in self._shard.plays.keys() & set(np.flatnonzero(chosen).tolist()):
                self._shard.plays.pop(slot).restart(training_seed(self._rng))
        else:
            if self._initial_state:
                load_state(*self._initial_state, self.teacher)
            self._start_curriculum(seed)
        self._begun = True
        self._start_episodes(chosen)
        self._values[chosen] = self._entropies[chosen] = np.nan
        self._ends[chosen], self._won[chosen] = RUNNING, False
        return self._observation(), self._info()

    def _chosen_by(self, options: dict[str, Any], seed: int | None) -> np.ndarray:
        for name in options.keys() - {"reset_mask"}:
            warnings.warn(f"reset ignores the option {name!r}, since the teacher chooses the levels", stacklevel=3)
        chosen = np.asarray(options.get("reset_mask", np.ones(self.num_envs, bool)))
        if chosen.shape != (self.num_envs,) or chosen.dtype != bool:
            raise InputError(f"reset_mask must be an array of {self.num_envs} booleans")
        if not chosen.all() and (seed is not None or not self._begun):
            raise InputError("a seed, or the first reset, starts the whole curriculum, so it takes no reset_mask")
        return chosen

    def step(self, actions: Any) -> tuple[Arrays, np.ndarray, np.ndarray, np.ndarray, dict[str, Any]]:
        if not self._begun:
            raise gymnasium.error.ResetNeeded("call reset() before step()")
        actions, idle = np.asarray(actions), no_actions(self._world.spec, self.num_envs)
        if self._world.spec.continuous:
            actions = actions.astype(np.float32).clip(-1, 1)
        if not self.action_space.contains(actions):
            raise InputError(f"actions must be in {self.action_space}, and are {actions!r}")
        self._finish_step()
        actions = actions.astype(idle.dtype)
        actions[self._ends != RUNNING] = idle[self._ends != RUNNING]
        self._start_episodes(np.ones(self.num_envs, bool))
        rewards = self._act(actions)
        terminated = (self._ends == End.SOLVED) | (self._ends == End.DIED)
        return self._observation(), rewards, terminated, self._ends == End.TIMED_OUT, self._info()

    def render(self) -> tuple[Any, ...]:
        """A picture [row, column, RGB] of each game."""
        if not isinstance(self._world, DrawnWorld):
            raise InputError("this world cannot draw its games")
        if not self._begun:
            raise gymnasium.error.ResetNeeded("call reset() before render()")
        return tuple(self._world.draw(slot) for slot in range(self.num_envs))

    def close_extras(self, **_: Any) -> None:
        self._world.close()

    def _start_curriculum(self, seed: int) -> None:
        student = self._config.student
        self._context = Context(self._config.steps)
        self.teacher = self._config.teacher_for(self._space, self._context, seed)
        self._rng = stream(seed, "games")
        make_batch = partial(QueuedSlots, self.num_envs, 0, student.gamma, student.gae_lambda)
        self._scheduler = TaskScheduler(TeacherTasks(self.teacher, self._rng, self.num_envs), make_batch)
        self._shard = Shard(self._world)
        self._last_step: tuple[Plan, Chunk] | None = None
        self._tasks: dict[int, Task[Any]] = {}

    def _next_chunk(self) -> tuple[Plan, Chunk]:
        shape = ChunkShape(self.num_envs, 1, 1, self._keys if self._keeps_observations() else ())
        plan, chunk = self._scheduler.plan(), Chunk.blank(self._world.spec, shape, has_map=self._shard.has_map)
        assert plan is not None  # a teacher never runs dry
        self._shard.follow(plan, chunk)
        return plan, chunk

    def _keeps_observations(self) -> bool:
        return any(play.task.observations for play in self._shard.plays.values())

    def _start_episodes(self, chosen: np.ndarray) -> None:
        # Again, where a level was refused.
        while idle := [slot for slot in np.flatnonzero(chosen).tolist() if slot not in self._shard.plays]:
            plan, chunk = self._next_chunk()
            self._shard.start(idle)
            self._scheduler.finish(plan, chunk)
        if any(play.task.features for play in self._shard.plays.values()):
            raise InputError("this teacher asks for the features of our own student, so it needs ued.train")
        self._tasks |= {slot: play.task for slot, play in self._shard.plays.items()}

    def _act(self, actions: np.ndarray) -> np.ndarray:
        """A step is a chunk of one row. It is whole only once the values of its next states have been reported."""
        _, chunk = self._last_step = self._next_chunk()
        chunk.actions[0], chunk.values[0, :, 0], chunk.entropies[0] = actions, self._values, self._entropies
        for key, stored in chunk.observations.items():
            stored[0] = self._world.observation[key]
        self._shard.submit(actions, may_start=False)
        self._shard.collect(0)
        self._forget_reports()
        self._ends[:] = chunk.ends[0]  # a game that crashed is cut short, as by a time-out
        self._won = self._ends == End.SOLVED
        self._won[[slot for slot, _ in chunk.won]] = True
        return chunk.rewards[0].astype(np.float64)

    def _finish_step(self) -> None:
        if self._last_step:
            (plan, chunk), self._last_step = self._last_step, None
            chunk.values[1, :, 0] = np.where(np.isnan(self._values), chunk.values[0, :, 0], self._values)
            self._context.steps += int(chunk.acted.sum())
            self._scheduler.finish(plan, chunk)
            take_logged(self._context)  # there are no metrics here

    def _forget_reports(self) -> None:
        self._values[:] = self._entropies[:] = np.nan

    def _observation(self) -> Arrays:
        return {key: self._world.observation[key].copy() for key in self._keys}

    def _info(self) -> dict[str, Any]:
        tasks = [self._tasks[slot] for slot in range(self.num_envs)]
        info = {
            "learn": np.array([task.learn for task in tasks]),
            "student": np.array([task.student for task in tasks]),
            "is_success": self._won.copy(),
            "level": np.fromiter((task.level for task in tasks), object),
            "tag": np.fromiter((task.tag for task in tasks), object),
        }
        return info | {f"_{key}": np.ones(self.num_envs, bool) for key in info}


class CurriculumEnv(gymnasium.Env):
    """One episode at a time under a teacher: CurriculumEnv("lava", teacher="plr")."""

    metadata = _RENDERING

    def __init__(
        self,
        source: Source = None,
        /,
        observation_keys: Sequence[str] | None = None,
        render_mode: str | None = None,
        **keys: Any,
    ) -> None:
        self._vector = CurriculumVectorEnv(1, source, observation_keys, render_mode, **keys)
        self.render_mode = render_mode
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
        return self._only(*self._vector.reset(seed=seed, options=options))

    def step(self, action: Any) -> tuple[Arrays, float, bool, bool, dict[str, Any]]:
        if not self._playing:
            raise gymnasium.error.ResetNeeded("no episode is in play: call reset()")
        observations, rewards, terminated, truncated, infos = self._vector.step(
            np.reshape(action, self._vector.action_space.shape or -1)
        )
        self._playing = not (terminated[0] or truncated[0])
        observation, info = self._only(observations, infos)
        return observation, float(rewards[0]), bool(terminated[0]), bool(truncated[0]), info

    def render(self) -> Any:
        return self._vector.render()[0]

    def close(self) -> None:
        self._vector.close()

    @staticmethod
    def _only(observations: Arrays, infos: dict[str, Any]) -> tuple[Arrays, dict[str, Any]]:
        info = {key: values.tolist()[0] for key, values in infos.items() if not key.startswith("_")}
        return {key: array[0] for key, array in observations.items()}, info
