"""What a student keeps of a rollout. Observations stay on the device, in their compact types."""

from collections.abc import Iterable

import numpy as np
import torch
from torch import Tensor

from ued.core.world import Observation, Spec
from ued.students.settings import PpoSettings
from ued.students.torch.devices import upload


class Rollout:
    """Arrays are [time, slot, ...]. Those that describe a state have one more time, which follows the last step."""

    def __init__(self, spec: Spec, keys: Iterable[str], settings: PpoSettings, heads: int, memory: Tensor) -> None:
        steps, states = (settings.rollout, settings.slots), (settings.rollout + 1, settings.slots)
        self.device, self._sequence = memory.device, settings.sequence
        self.observations = {
            key: upload(np.zeros(states + spec.observation[key][0], spec.observation[key][1]), self.device)
            for key in keys
        }
        self.first, self.values = np.zeros(states, bool), np.zeros((*states, heads), np.float32)
        self.identities = np.zeros(states, np.int64)  # of the states, for bonuses that count visits
        self.learn = np.zeros(steps, bool)
        self.actions, self.ends = np.zeros((2, *steps), np.int64)
        self.log_probabilities, self.rewards = np.zeros((2, *steps), np.float32)
        self.memories = memory.new_zeros(settings.rollout // settings.sequence, *memory.shape)  # at each sequence

    def store(self, time: int, observation: Observation, first: np.ndarray, part: slice) -> dict[str, Tensor]:
        """Returns the stored observation, with a time axis."""
        self.first[time, part] = first
        now = {key: stored[time : time + 1, part] for key, stored in self.observations.items()}
        for key, stored in now.items():
            if self.device.type == "cpu":
                stored.numpy()[0] = observation[key]
            else:
                stored.copy_(upload(observation[key], self.device))
        return now

    def sequences_to_learn(self) -> np.ndarray:
        """Sequences are numbered by their place in time, and then by their slot."""
        return np.flatnonzero(self.learn.reshape(-1, self._sequence, self.learn.shape[1]).any(1))

    def rows_of(self, sequences: Tensor) -> Tensor:
        """[step, sequence]: where these sequences lie once time and slot are one axis."""
        slots, steps = self.learn.shape[1], torch.arange(self._sequence, device=self.device)[:, None]
        return (sequences // slots * self._sequence + steps) * slots + sequences % slots


def take(column: Tensor, rows: Tensor) -> Tensor:
    return column.flatten(0, 1).index_select(0, rows.flatten()).unflatten(0, rows.shape)
