"""PPO's gradient step as one CUDA graph, which needs tensors that never move and minibatches of one size."""

import copy
from collections.abc import Callable, Mapping

import numpy as np
import torch
from torch import Tensor

from ued.students.torch.devices import upload
from ued.students.torch.graphs import Captured
from ued.students.torch.sequences import Sequences

# Takes the sequences, their columns, those chosen, and which of the chosen are no padding. Returns the losses.
GradientStep = Callable[[Sequences, Mapping[str, Tensor], Tensor, Tensor], dict[str, Tensor]]
PADDING = -1


def padded_minibatches(sequences: np.ndarray, size: int) -> np.ndarray:
    """[minibatch, size]: as few as hold them all, equally full."""
    count = -(-len(sequences) // size)
    return np.pad(sequences, (0, count * size - len(sequences)), constant_values=PADDING).reshape(size, count).T.copy()


class CapturedUpdate:
    """The first chunk's tensors are cloned, and each later chunk is copied over them on the device."""

    def __init__(self, step: GradientStep, sequences: Sequences, columns: Mapping[str, Tensor], size: int) -> None:
        self._gradient_step = step
        self._sequences = copy.copy(sequences)
        self._sequences.observations = {key: stored.clone() for key, stored in sequences.observations.items()}
        self._sequences.memories = sequences.memories.clone()
        self._columns = {name: column.clone() for name, column in columns.items()}
        self._chosen = torch.zeros(size, dtype=torch.int64, device=sequences.device)
        self._captured = Captured(self._step, sequences.device, capture=True)
        self._names: list[str] = []

    def learn(self, sequences: Sequences, columns: Mapping[str, Tensor], orders: list[np.ndarray]) -> dict[str, Tensor]:
        """`orders` holds each epoch's sequences. Returns the mean losses."""
        for fixed, new in ((self._sequences.observations, sequences.observations), (self._columns, columns)):
            for name, tensor in new.items():
                fixed[name].copy_(tensor)
        self._sequences.memories.copy_(sequences.memories)
        minibatches = np.concatenate([padded_minibatches(order, len(self._chosen)) for order in orders])
        losses = []
        for chosen in upload(minibatches, sequences.device):
            self._chosen.copy_(chosen)
            losses.append(self._captured().clone())
        return dict(zip(self._names, torch.stack(losses).mean(0), strict=True))

    def _step(self) -> Tensor:
        losses = self._gradient_step(self._sequences, self._columns, self._chosen.clamp(min=0), self._chosen != PADDING)
        self._names = list(losses)
        return torch.stack(list(losses.values()))
