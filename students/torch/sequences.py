"""A chunk on the learner's device, cut into the sequences that gradients pass through."""

import numpy as np
import torch
from torch import Tensor

from ued.core.chunks import Chunk
from ued.students.torch.devices import upload, upload_observations


class Sequences:
    """Observations stay in their compact types. Sequences are numbered by their place in time, and then by slot."""

    def __init__(self, chunk: Chunk, length: int, device: torch.device) -> None:
        self.chunk, self.length, self.device = chunk, length, device
        self.slots = chunk.acted.shape[1]
        self.observations = upload_observations(chunk.observations, device)
        self.first = upload(chunk.first, device)
        self.memories = upload(chunk.memories, device).flatten(0, 1)  # at the start of each

    def holding(self, steps: np.ndarray) -> np.ndarray:
        """The numbers of those with any of `steps` [time, slot]."""
        return np.flatnonzero(steps.reshape(-1, self.length, self.slots).any(1))

    def rows_of(self, sequences: Tensor) -> Tensor:
        """[step, sequence]: where these sequences lie once time and slot are one axis."""
        steps = torch.arange(self.length, device=self.device)[:, None]
        return (sequences // self.slots * self.length + steps) * self.slots + sequences % self.slots


def take(column: Tensor, rows: Tensor) -> Tensor:
    return column.flatten(0, 1).index_select(0, rows.flatten()).unflatten(0, rows.shape)
