"""The frozen policy from which a fine-tuned student is paid not to drift."""

import copy
from typing import Any

import torch
from torch import Tensor

from ued.students.settings import PpoSettings
from ued.students.torch.actor import Actor, Brain
from ued.students.torch.devices import upload
from ued.students.torch.rollout import Rollout


class Anchor:
    def __init__(self, network: Any, settings: PpoSettings, device: torch.device) -> None:
        self.actor = Actor(Brain(copy.deepcopy(network), settings.precision).eval(), settings.slots, device)
        self._sequence = settings.sequence

    @torch.no_grad()
    def follow(self, rollout: Rollout) -> Tensor:
        """Its log probabilities [time, slot, action] in the student's games, with a memory of its own."""
        actor, first, parts = self.actor, upload(rollout.first, rollout.device), []
        for begin in range(0, len(rollout.learn), self._sequence):
            times = slice(begin, begin + self._sequence)
            seen = {key: stored[times] for key, stored in rollout.observations.items()}
            log_policy, _, actor.memory = actor.brain(seen, actor.memory, first[times])
            parts.append(log_policy)
        return torch.cat(parts)


def divergence(anchor: Tensor, log_policy: Tensor) -> Tensor:
    """KL(anchor ‖ policy), from the log probabilities of both."""
    return (anchor.exp() * (anchor - log_policy)).sum(-1)
