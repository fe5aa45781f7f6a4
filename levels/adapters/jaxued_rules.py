"""A JaxUED environment as compiled rules. The same key and action give what its `reset_to_level` and `step` give."""

import dataclasses
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from ued.core import InputError, LevelError
from ued.core.rule_versions import rules_in_force
from ued.core.rules import Arrays, StochasticRules, Transition
from ued.levels.adapters.common import Game, named_arrays, own_action, size_of_returns, spec_of

vars(jax).setdefault("tree_map", jax.tree.map)  # JaxUED 0.0.1 calls it throughout, and JAX has dropped it


class Parts(NamedTuple):
    env: Any
    generate: Callable[[Array], Any]
    mutate: Callable[[Array, Any, int], Any] | None  # of a key, a level and a number of edits
    draw: Callable[[Any], Any] | None = None  # of a state


def maze(size: int = 13, walls: int = 25) -> Parts:
    from jaxued.environments import maze

    env = maze.Maze(size, size, normalize_obs=True)

    def draw(state: Any) -> np.ndarray:
        from ued.levels.maze import MazeLevel

        place, goal = (tuple(np.asarray(cell).tolist()) for cell in (state.agent_pos, state.goal_pos))
        return MazeLevel.of(np.asarray(state.wall_map), place, int(state.agent_dir), goal, 1).picture()

    return Parts(env, maze.make_level_generator(size, size, walls), maze.make_level_mutator_minimax(1), draw)


def _words(seed: int) -> np.ndarray:
    return np.array(divmod(seed, 2**32), np.uint32)


class JaxUedRules(StochasticRules):
    def __init__(self, parts: Sequence[Any], solved_return: float | None, return_scale: float | None) -> None:
        if not isinstance(parts, tuple | list) or len(parts) not in (3, 4):
            raise InputError(
                "levels.env must return (environment, generator, mutator), and may add a fourth that draws"
            )
        self.env, generate, mutate, self._draw = Parts(*parts)
        mutate = mutate or (lambda key, level, edits: generate(key))
        self._params, self._solved_return = self.env.default_params, solved_return
        self._limit = vars(self._params).get("max_steps_in_episode", np.iinfo(np.int32).max)
        self._is_mended = rules_in_force() >= 3
        self._outline, self._structure = jax.tree.flatten(jax.eval_shape(generate, jax.random.key(0)))
        self._generate = jax.jit(lambda words: generate(jax.random.wrap_key_data(words)))
        self._mutate = jax.jit(lambda words, level: mutate(jax.random.wrap_key_data(words), self._own(level), 1))
        level = self._arrays_of(self.generate(0))
        first = jax.eval_shape(self.reset, jax.random.key(0), level)
        self.spec = spec_of(first.observation, self.env.action_space(self._params))
        self.spec = dataclasses.replace(self.spec, return_scale=return_scale or size_of_returns(self, level))

    def generate(self, seed: int) -> tuple[str, ...]:
        with jax.default_device(jax.devices("cpu")[0]):
            return self.leaves_of(self._generate(_words(seed)))

    def edit(self, seed: int, level: Arrays) -> tuple[str, ...]:
        with jax.default_device(jax.devices("cpu")[0]):
            return self.leaves_of(self._mutate(_words(seed), level))

    def leaves_of(self, level: Any) -> tuple[str, ...]:
        leaves = jax.tree.leaves(level)
        if (shapes := list(map(np.shape, leaves))) != (wanted := [leaf.shape for leaf in self._outline]):
            raise LevelError(f"a level of this world has arrays of the shapes {wanted}, not {shapes}")
        pairs = zip(leaves, self._outline, strict=True)
        return tuple(np.asarray(leaf).astype(kind.dtype).tobytes().hex() for leaf, kind in pairs)

    def encode(self, level: Any) -> dict[str, np.ndarray]:
        try:
            return self._arrays_of(level.leaves)
        except (AttributeError, ValueError):
            raise LevelError(f"this {type(level).__name__} is no level of this world: use the space's pack()") from None

    def reset(self, key: Array, level: Arrays) -> Game:
        observation, state = self.env.reset_to_level(key, self._own(level), self._params)
        return Game(state, observation)

    def step(self, key: Array, level: Arrays, state: Game, action: Array) -> Transition:
        observation, after, reward, done, _ = self.env.step(key, state.state, self.own_action(action), self._params)
        reward = jnp.reshape(reward, ())
        game = Game(after, observation, state.total_reward + reward, state.steps + 1)
        won = game.total_reward > 0 if self._solved_return is None else game.total_reward >= self._solved_return
        if self._solved_return is None and self._is_mended:
            # Where every step pays alike, as for keeping a pole up, the last is no win.
            won &= reward * state.steps > state.total_reward - (state.steps == 0) * reward
        # It says only that it is done. At the limit that is a time-out, unless this step paid the episode's one reward.
        is_first_reward = (reward != 0) & (state.total_reward == 0)
        truncated = done & (game.steps >= self._limit) & ~is_first_reward
        return Transition(game, reward, done & ~truncated, truncated, won)

    def own_action(self, action: Any) -> Any:
        return own_action(action, self.spec, lambda: self.env.action_space(self._params))

    def observe(self, level: Arrays, state: Game) -> Arrays:
        return named_arrays(state.observation)

    def draw(self, level: Any, state: Game) -> np.ndarray | None:
        return np.asarray(self._draw(state.state)) if self._draw else None

    def _arrays_of(self, leaves: Sequence[str]) -> dict[str, np.ndarray]:
        pairs = enumerate(zip(leaves, self._outline, strict=True))
        return {
            str(index): np.frombuffer(bytes.fromhex(text), kind.dtype).reshape(kind.shape)
            for index, (text, kind) in pairs
        }

    def _own(self, level: Arrays) -> Any:
        return jax.tree.unflatten(self._structure, [level[str(index)] for index in range(len(self._outline))])
