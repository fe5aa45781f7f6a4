"""The frozen policy from which a fine-tuned student is paid not to drift."""

import copy
from typing import Any

import torch
from torch import Tensor

from ued.students.settings import PpoSettings
from ued.students.torch.masked import MaskedNetwork
from ued.students.torch.sequences import Sequences


class ReferencePolicy:
    def __init__(self, network: Any, settings: PpoSettings, device: torch.device) -> None:
        self._masked = MaskedNetwork(copy.deepcopy(network), settings.precision).eval().to(device)
        self.memory = torch.zeros(settings.slots, network.memory_size, device=device)

    @torch.no_grad()
    def follow(self, sequences: Sequences) -> Tensor:
        """Its log probabilities [time, slot, action] in the student's games, with a memory of its own."""
        parts = []
        for begin in range(0, len(sequences.chunk.acted), sequences.length):
            times = slice(begin, begin + sequences.length)
            seen = {key: stored[times] for key, stored in sequences.observations.items()}
            log_policy, _, self.memory = self._masked(seen, self.memory, sequences.first[times])
            parts.append(log_policy)
        return torch.cat(parts)


def divergence(reference: Tensor, log_policy: Tensor) -> Tensor:
    """KL(reference ‖ policy), from the log probabilities of both."""
    return (reference.exp() * (reference - log_policy)).sum(-1)
