"""An agent for one game at a time, outside the trainer."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from typing import Any

import numpy as np

from ued.analysis.evaluating.agents import Agent, find_agent, home_of
from ued.core import InputError
from ued.core.plans import action_noise
from ued.core.policies import Appraiser, Situation
from ued.core.world import HasOwnActions, Spec
from ued.nethack.interface import Interface
from ued.runs.trained_levels import TrainedLevels
from ued.worlds.recipe import WorldRecipe


def names_of_actions(spec: Spec, interface: Interface | None) -> tuple[str, ...]:
    if interface:
        from ued.nethack.play.action_keys import action_names

        return action_names(interface.action_set)[: spec.actions]
    return spec.action_names or tuple(map(str, range(spec.actions)))


class LoadedAgent:
    """After each `act`, a student's `value` and `probabilities` are those of the observation that it was given."""

    def __init__(
        self, agent: Agent, spec: Spec, interface: Interface | None, world: HasOwnActions | None = None
    ) -> None:
        """`interface` is None outside NetHack and MiniHack. `world` is given if it is another package's."""
        self._world = world
        self.unscaled_action: Any = None  # the last, as `ued.envs` takes it: from −1 to 1 if it is continuous
        self.interface, self._spec, self._weights = interface, spec, agent.player.weights
        self.action_set = interface and interface.action_set
        self.verbs = interface and interface.verbs
        self._keys = list(agent.student.spec["observation"]) if agent.student else []
        self._policy = agent.player.make_policy(spec, 1)
        self.value: float | None = None
        self.probabilities: np.ndarray | None = None  # of each action, unless they are continuous
        self.reset()

    @property
    def action_names(self) -> tuple[str, ...]:
        return names_of_actions(self._spec, self.interface)

    def reset(self, seed: int = 0) -> None:
        """Before each game. It forgets the last one, and `seed` decides its own random choices."""
        if not isinstance(seed, int | np.integer) or seed < 0:
            raise InputError(f"an agent's seed is a whole number, 0 or more, and not {seed!r}")
        self._policy.load(self._weights, np.zeros((1, self._policy.memory_size), np.float32))
        self._rng, self._is_first = action_noise(int(seed)), True
        self.value = self.probabilities = None

    def act(self, observation: Mapping[str, Any]) -> Any:
        """What its environment was given in training: a number, or an array for continuous actions or for units."""
        situation = Situation(self._batch_of(observation), np.array([self._is_first]), np.zeros(1, int), {0: self._rng})
        self._is_first = False
        if isinstance(self._policy, Appraiser):
            actions, _, values, probabilities = self._policy.appraise(situation)
            self.value, self.probabilities = float(values[0]), None if probabilities is None else probabilities[0]
        else:
            actions = self._policy.decide(situation).actions
        self.unscaled_action = actions[0].clip(-1, 1) if self._spec.continuous else actions[0]
        action = self._world.own_action(self.unscaled_action) if self._world else self.unscaled_action
        return np.asarray(action) if self._spec.action_shape else int(action)

    def _batch_of(self, observation: Mapping[str, Any]) -> dict[str, np.ndarray]:
        kinds, given = self._spec.observation, observation if isinstance(observation, Mapping) else {}
        if lacking := [key for key in self._keys or kinds if key not in given]:
            hint = " For a stock NLE environment, use ued.envs.wrap_nle." if self.action_set else ""
            raise InputError(f"this agent needs an observation with the key '{lacking[0]}'.{hint}")
        batch = {key: np.array(observation[key], kinds[key][1])[None] for key in kinds if key in observation}
        for key in self._keys:
            if batch[key].shape[1:] != kinds[key][0]:
                raise InputError(f"this agent needs a '{key}' of shape {kinds[key][0]}, not {batch[key].shape[1:]}")
        return batch


def load_agent(
    agent: Any, *, greedy: bool = False, network: Any = None, levels: Any = None, features: Sequence[Any] = ()
) -> LoadedAgent:
    """`agent` is a run folder, a snapshot's file, a shipped student's name, or any other agent of `evaluate`.

    A `greedy` student takes its likeliest action. Custom `network`, `features` and `levels` load only if named here.
    """
    found = find_agent(agent, network, greedy, features)
    interface = found.interface_for()
    if found.student is None or found.student.fits(interface.spec):
        return LoadedAgent(found, interface.spec, interface)
    if levels is None and not home_of(agent).config_file.is_file():
        raise InputError(f"{agent} plays a world of its own, so keep it in its run folder or name its `levels`")
    recipe = WorldRecipe(TrainedLevels(home_of(agent), levels).space())
    with closing(recipe.open(1)) as world:
        outsider = recipe.abilities.make_rules() if recipe.abilities.make_rules else world
        return LoadedAgent(found, world.spec, None, outsider if isinstance(outsider, HasOwnActions) else None)
