"""Policies that only evaluation has: a user's class, the simplest of all, and a student that takes no chances."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ued.core import InputError
from ued.core.chunks import Weights
from ued.core.policies import Appraisal, Appraiser, Decision, Situation, Unweighted
from ued.core.world import Spec, no_actions


class OnePerGame(Unweighted):
    """Runs an agent that knows one game at a time: a fresh object for each, asked to `act(observation)`."""

    def __init__(
        self, build: Callable[[np.random.Generator], Any], spec: Spec, explain: Callable[[Exception], str]
    ) -> None:
        self._build, self._spec, self._explain = build, spec, explain
        self._agents: dict[int, Any] = {}

    def decide(self, situation: Situation) -> Decision:
        actions = no_actions(self._spec, len(situation.first))
        for slot, rng in situation.rngs.items():
            if situation.first[slot]:
                self._agents[slot] = self._call(self._build, rng)
            # Copies, since the agent may keep them or write to them.
            seen = {key: array[slot].copy() for key, array in situation.observation.items()}
            actions[slot] = self._checked(self._call(self._agents[slot].act, seen))
        return Decision(actions)

    def _checked(self, action: Any) -> Any:
        count = self._spec.actions
        if self._spec.continuous:
            numbers = self._call(lambda given: np.asarray(given, float), action)
            if numbers.shape != (count,) or not np.isfinite(numbers).all():
                raise InputError(f"act must return {count} numbers from -1 to 1, not {action!r}")
        elif units := self._spec.units:
            orders = self._call(np.asarray, action)
            if orders.shape != (units,) or orders.dtype.kind not in "iu" or not np.isin(orders, range(count)).all():
                raise InputError(f"act must return {units} whole numbers from 0 to {count - 1}, not {action!r}")
        elif not isinstance(action, int | np.integer) or not 0 <= action < count:
            raise InputError(f"act must return a whole number from 0 to {count - 1}, not {action!r}")
        return action

    def _call(self, function: Callable[[Any], Any], argument: Any) -> Any:
        try:
            return function(argument)
        except Exception as error:
            raise InputError(self._explain(error)) from error


class RandomPolicy(Unweighted):
    """Uniform over the actions that the mask allows."""

    def __init__(self, spec: Spec) -> None:
        self._spec = spec

    def decide(self, situation: Situation) -> Decision:
        actions = no_actions(self._spec, len(situation.first))
        slots, rngs, count = list(situation.rngs), situation.rngs.values(), self._spec.actions
        if slots and self._spec.continuous:
            actions[slots] = [rng.uniform(-1, 1, count) for rng in rngs]
        elif slots:
            mask = situation.observation.get("mask")
            counts = (np.ones((len(slots), *self._spec.choice_shape)) if mask is None else mask[slots]).cumsum(-1)
            uniforms = np.array([rng.random(self._spec.action_shape) for rng in rngs])
            actions[slots] = (counts > uniforms[..., None] * counts[..., -1:]).argmax(-1)
        return Decision(actions)


class Greedy:
    """Always takes a student's likeliest action."""

    def __init__(self, policy: Appraiser) -> None:
        self._policy, self.memory_size, self.value_heads = policy, policy.memory_size, policy.value_heads

    def load(self, weights: Sequence[Weights], memories: np.ndarray) -> None:
        self._policy.load(weights, memories)

    def memories(self) -> np.ndarray:
        return self._policy.memories()

    def appraise(self, situation: Situation) -> Appraisal:
        appraisal = self._policy.appraise(situation)
        return appraisal._replace(actions=appraisal.likeliest)

    def decide(self, situation: Situation) -> Decision:
        return Decision(self.appraise(situation).actions)
