"""A stock NLE or MiniHack environment, as one of our agents sees and plays it."""

from typing import Any, SupportsFloat

import gymnasium
import numpy as np
from gymnasium import spaces

from ued.core import InputError
from ued.envs.spaces import box_of
from ued.nethack.interface import Interface

Arrays = dict[str, np.ndarray]


class AsOurGame(gymnasium.Wrapper[Arrays, int, Any, int]):
    """One step sends the environment all the keys of an action, and pays the sum of their rewards."""

    def __init__(self, env: gymnasium.Env[Any, int], interface: Interface) -> None:
        from ued.nethack.play.stock import StockGame

        super().__init__(env)
        spec = interface.spec
        self.observation_space = spaces.Dict({key: box_of(key, *kind) for key, kind in spec.observation.items()})
        self.action_space = spaces.Discrete(spec.actions)  # type: ignore[assignment]
        self._game = StockGame(env.unwrapped, interface, self._send)
        self._reward, self._terminated, self._truncated = 0.0, True, False
        self._info: dict[str, Any] = {}

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Arrays, dict[str, Any]]:
        _, self._info = self.env.reset(seed=seed, options=options)
        self._terminated = self._truncated = False
        self._game.begin()
        return self._game.observation(), dict(self._info)

    def step(self, action: int) -> tuple[Arrays, SupportsFloat, bool, bool, dict[str, Any]]:
        if self._terminated or self._truncated:
            raise gymnasium.error.ResetNeeded("no game is in play: call reset()")
        if not self.action_space.contains(action):
            raise InputError(f"an action must be in {self.action_space}, and is {action!r}")
        self._reward = 0.0
        self._game.act(int(action))
        return self._game.observation(), self._reward, self._terminated, self._truncated, dict(self._info)

    def _send(self, stock_action: int) -> bool:
        """Returns whether the episode is over."""
        _, reward, terminated, truncated, self._info = self.env.step(stock_action)
        self._reward += float(reward)
        self._terminated, self._truncated = bool(terminated), bool(truncated)
        return self._terminated or self._truncated


def wrap_nle(env: gymnasium.Env[Any, int], agent: Any) -> gymnasium.Env[Arrays, int]:
    """`env` with the observations and actions of `agent`, which is what `ued.load_agent` takes or returns.

    Its rewards, limits, character and options stay its own. An action is masked if `env` lacks its command.
    """
    from nle.env.base import NLE

    from ued.analysis.evaluating.loaded_agent import LoadedAgent, load_agent

    if not isinstance(env, gymnasium.Env) or not isinstance(env.unwrapped, NLE):
        raise InputError(f"wrap_nle takes an environment of NLE or MiniHack, and {env!r} is neither")
    agent = agent if isinstance(agent, LoadedAgent) else load_agent(agent)
    if agent.interface is None:
        raise InputError("this agent was trained in another world, and cannot play NetHack")
    return AsOurGame(env, agent.interface)
