"""Box-World's rules in JAX."""

from typing import Any

import jax.numpy as jnp
import numpy as np

from ued.core import End, LevelError
from ued.core.rules import Arrays
from ued.core.world import RUNNING, Spec
from ued.levels.boxworld import level as facts
from ued.levels.boxworld.level import AGENT, FLOOR, GEM, PALETTE, WALL, BoxLevel

_OPEN, _SOLUTION_LOCK, _DISTRACTOR_LOCK = range(3)


class BoxRules:
    """`pixels` is the whole board, a pixel to a cell, with the held key in the top left corner."""

    def __init__(self, size: int) -> None:
        self._size, self._stride = size, size + 2
        self._moves = np.array([dy * self._stride + dx for dx, dy in facts.MOVES], np.int32)
        observation, names = {"pixels": ((size + 2, size + 2, 3), "uint8")}, ("north", "east", "south", "west")
        self.spec = Spec(observation, len(self._moves), return_scale=facts.GEM_REWARD, action_names=names)

    def encode(self, level: BoxLevel) -> dict[str, np.ndarray]:
        if not isinstance(level, BoxLevel):
            raise LevelError(f"Box-World plays a BoxLevel, not a {type(level).__name__}")
        if level.size != self._size:
            raise LevelError(f"a room of size {level.size} does not fit a world of levels.size={self._size}")
        locks = np.full((self._stride, self._stride), _OPEN, np.int32)
        for kind, boxes in ((_SOLUTION_LOCK, level.solution[1:]), (_DISTRACTOR_LOCK, level.distractors)):
            for box in boxes:
                locks[box.y + 1, box.x + 2] = kind
        start = np.array((level.start[1] + 1) * self._stride + level.start[0] + 1, np.int32)
        return {"board": level.board().ravel(), "locks": locks.ravel(), "start": start}

    def reset(self, level: Arrays) -> Arrays:
        return {"board": level["board"], "cell": level["start"], "key": jnp.int32(WALL), "time": jnp.int32(0)}

    def step(self, level: Arrays, state: Arrays, action: Any) -> tuple[Arrays, Any, Any]:
        board, there = state["board"], state["cell"] + jnp.asarray(self._moves)[action]
        colour, lock = board[there], level["locks"][there]
        opens = (lock != _OPEN) & (colour == state["key"])
        still_locked = (level["locks"][there + 1] != _OPEN) & (board[there + 1] != FLOOR)
        collects = (lock == _OPEN) & (colour <= GEM) & ~still_locked
        moves, time = opens | collects | (colour == FLOOR), state["time"] + 1
        won, lost = collects & (colour == GEM), opens & (lock == _DISTRACTOR_LOCK)
        state = {
            "board": jnp.where(moves & (jnp.arange(len(board)) == there), FLOOR, board),
            "cell": jnp.where(moves, there, state["cell"]),
            "key": jnp.where(collects, colour, jnp.where(opens, WALL, state["key"])),
            "time": time,
        }
        reward = jnp.select([won, lost, opens], [facts.GEM_REWARD, facts.DISTRACTOR_REWARD, facts.LOCK_REWARD], 0.0)
        end = jnp.select([won, lost, time >= facts.MAX_STEPS], [End.SOLVED, End.DIED, End.TIMED_OUT], RUNNING)
        return state, reward, end

    def observe(self, level: Arrays, state: Arrays) -> Arrays:
        return {"pixels": jnp.asarray(PALETTE)[self._shown(state, jnp)]}

    def place(self, state: Arrays) -> tuple[Any, Any, Any]:
        cell = state["cell"]
        return cell % self._stride - 1, cell // self._stride - 1, 0 * cell

    def draw(self, level: BoxLevel, state: Arrays) -> np.ndarray:
        return PALETTE[self._shown(state, np)].repeat(24, 0).repeat(24, 1)

    def _shown(self, state: Arrays, arrays: Any) -> Any:
        cells = arrays.arange(self._stride**2)
        board = arrays.where(cells == 0, state["key"], arrays.where(cells == state["cell"], AGENT, state["board"]))
        return board.reshape(self._stride, self._stride)
