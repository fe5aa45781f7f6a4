"""The maze's rules in JAX. They are MiniGrid's as JaxUED has them: walls do not block the view."""

from typing import Any

import jax.numpy as jnp
import numpy as np

from ued.core import End, LevelError
from ued.core.rules import Arrays
from ued.core.world import RUNNING, Spec
from ued.levels.maze.level import MOVES, TIME_COST, MazeLevel

LEFT, RIGHT, FORWARD = range(3)
ACTIONS = 7  # MiniGrid's other four do nothing here
_NAMES = ("left", "right", "forward", "pick-up", "drop", "toggle", "done")
VIEW = 5
_FLOOR, _WALL, _GOAL = range(3)
_MARGIN = VIEW - 1


class MazeRules:
    """`view` is [ahead, across, floor or wall or goal], with the agent at the bottom centre and facing up."""

    spec = Spec({"view": ((VIEW, VIEW, 3), "bool"), "direction": ((4,), "bool")}, ACTIONS, action_names=_NAMES)

    def __init__(self, size: int) -> None:
        """A cell is its index in the flattened map, which has a margin of wall as deep as the view."""
        self._size, self._stride = size, size + 2 * _MARGIN
        self._ahead = np.array([dy * self._stride + dx for dx, dy in MOVES], np.int32)
        forward, rightward = np.mgrid[_MARGIN:-1:-1, -(VIEW // 2) : VIEW // 2 + 1]
        self._seen = forward * self._ahead[:, None, None] + rightward * np.roll(self._ahead, -1)[:, None, None]

    def encode(self, level: MazeLevel) -> dict[str, np.ndarray]:
        if not isinstance(level, MazeLevel):
            raise LevelError(f"the maze world plays a MazeLevel, not a {type(level).__name__}")
        if level.size > self._size:
            raise LevelError(f"a maze of size {level.size} does not fit a world of levels.size={self._size}")
        tiles, walls = np.full((self._stride, self._stride), _WALL, np.uint8), level.walls()
        tiles[_MARGIN:, _MARGIN:][: walls.shape[0], : walls.shape[1]] = walls
        start, goal = ((y + _MARGIN) * self._stride + x + _MARGIN for x, y in (level.start, level.goal))
        tiles.flat[goal] = _GOAL
        return {"tiles": tiles.ravel(), "facts": np.array([start, level.direction, level.max_steps], np.int32)}

    def reset(self, level: Arrays) -> Arrays:
        return {"cell": level["facts"][0], "direction": level["facts"][1], "time": jnp.int32(0)}

    def step(self, level: Arrays, state: Arrays, action: Any) -> tuple[Arrays, Any, Any]:
        there = state["cell"] + jnp.asarray(self._ahead)[state["direction"]] * (action == FORWARD)
        tile, time, max_steps = level["tiles"][there], state["time"] + 1, level["facts"][2]
        state = {
            "cell": jnp.where(tile == _FLOOR, there, state["cell"]),
            "direction": (state["direction"] + (action == RIGHT) - (action == LEFT)) % 4,
            "time": time,
        }
        end = jnp.where(tile == _GOAL, End.SOLVED, jnp.where(time >= max_steps, End.TIMED_OUT, RUNNING))
        return state, (tile == _GOAL) * (1 - TIME_COST * time / max_steps), end

    def observe(self, level: Arrays, state: Arrays) -> Arrays:
        tiles = level["tiles"][state["cell"] + jnp.asarray(self._seen)[state["direction"]]]
        return {"view": tiles[..., None] == jnp.arange(3), "direction": state["direction"] == jnp.arange(4)}

    def place(self, state: Arrays) -> tuple[Any, Any, Any]:
        cell = state["cell"]
        return cell % self._stride - _MARGIN, cell // self._stride - _MARGIN, 0 * cell

    def draw(self, level: MazeLevel, state: Arrays) -> np.ndarray:
        y, x = divmod(int(state["cell"]), self._stride)
        return level.picture((x - _MARGIN, y - _MARGIN), int(state["direction"]))
