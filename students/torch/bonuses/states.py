"""What a bonus takes a state to be. In NetHack that is a place, so neither the clock nor a message is ever novel."""

import math
from collections import Counter
from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor

from ued.core.world import Observation, Spec
from ued.students.layers.tensors import scaled

_PLACE = [0, 1, 23, 24]  # in the status line: x, y, the branch and the floor
_LASTING = 7  # channels of the crop. The last one fades with time.


class States:
    def __init__(self, spec: Spec) -> None:
        shapes = {key: shape for key, (shape, _) in spec.observation.items() if key != "mask"}
        self._map = shapes["glyphs"] if {"glyphs", "crop", "status", "inventory"} <= shapes.keys() else None
        self.keys = ["crop", "status", "inventory"] if self._map else list(shapes)
        self.size = sum(map(math.prod, shapes.values()))
        if self._map:
            self.size = math.prod(shapes["crop"][:2]) * _LASTING + sum(self._map)
        self._salt: np.ndarray = np.zeros(0, np.int64)

    def identify(self, observation: Observation) -> np.ndarray:
        """A hash [slot] of the hero's place and pack, or else of the whole observation."""
        if self._map:
            parts = [observation["status"][:, _PLACE], observation["inventory"]]
        else:
            parts = [observation[key].reshape(len(observation[key]), -1).copy().view(np.uint8) for key in self.keys]
        numbers = np.hstack(parts, dtype=np.int64)
        if len(self._salt) != numbers.shape[1]:
            self._salt = np.random.default_rng(0).integers(2**63, size=numbers.shape[1:])
        return numbers @ self._salt

    def describe(self, observation: Mapping[str, Tensor]) -> Tensor:
        """[time, slot, size]: the ground around the hero and the hero's position, or else the whole observation."""
        if not self._map:
            return torch.cat([scaled(observation[key])[..., None].flatten(2) for key in self.keys], -1)
        status, (rows, columns) = observation["status"], self._map
        x, y = (
            status[..., axis, None] == torch.arange(n, device=status.device) for axis, n in ((0, columns), (1, rows))
        )
        return torch.cat([scaled(observation["crop"][..., :_LASTING]).flatten(2), 3.0 * x, 3.0 * y], -1)


def count_visits(visits: list[Counter[int]], identities: np.ndarray, first: np.ndarray) -> np.ndarray:
    """N(s′) within the episode, for each step [time, slot]. It updates each slot's `visits`.

    `identities` and `first` have one more time than the steps. Their first row was the last of the call before.
    """
    counts = np.zeros(identities.shape, np.float32)
    for slot, (seen, states, begins) in enumerate(zip(visits, identities.T.tolist(), first.T.tolist(), strict=True)):
        for time, (state, is_first) in enumerate(zip(states, begins, strict=True)):
            if is_first:
                seen.clear()
            seen[state] += time > 0 or is_first
            counts[time, slot] = seen[state]
    return counts[1:]
