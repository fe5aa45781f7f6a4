"""Pays a bonus for a whole rollout at once, keeps its scale steady, and trains its networks."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ued.core.world import Spec
from ued.students.settings import PpoSettings
from ued.students.torch.bonuses.methods import BONUSES
from ued.students.torch.bonuses.states import States, count_visits
from ued.students.torch.devices import upload
from ued.students.torch.optimisers import Adam
from ued.students.torch.sequences import Sequences

_LEARNING_RATE = 3e-4


class ReturnScale:
    """The running deviation of the discounted sums of each slot's rewards so far."""

    def __init__(self, slots: int, gamma: float) -> None:
        self.gamma, self.returns = gamma, np.zeros(slots)
        self.sums = np.zeros(3)  # of the returns to the powers 0, 1 and 2

    def normalise(self, rewards: np.ndarray, first: np.ndarray, counted: np.ndarray) -> np.ndarray:
        for now, begins, wanted in zip(rewards, first, counted, strict=True):
            self.returns = (self.gamma * self.returns * ~begins + now) * wanted
            self.sums += wanted.sum(), self.returns.sum(), self.returns @ self.returns
        _, mean, mean_square = self.sums / max(self.sums[0], 1)
        deviation = np.sqrt(max(mean_square - mean**2, 0))
        return (rewards / (deviation if deviation > 1e-8 else 1)).astype(np.float32)


class Curiosity:
    def __init__(self, spec: Spec, settings: PpoSettings, device: torch.device) -> None:
        self._states = States(spec)
        self.keys = self._states.keys
        self.bonus: Any = BONUSES[settings.bonus](self._states.size, spec.actions, settings).to(device)
        learned = [parameter for parameter in self.bonus.parameters() if parameter.requires_grad]
        self._optimiser = Adam(learned, _LEARNING_RATE) if learned else None
        self._visits = [Counter[int]() for _ in range(settings.slots)]
        self._scale = ReturnScale(settings.slots, settings.gamma)

    @torch.no_grad()
    def pay(self, sequences: Sequences, learn: np.ndarray) -> np.ndarray:
        """[time, slot]"""
        first = sequences.chunk.first
        seen = {key: sequences.chunk.observations[key] for key in self.keys}
        identities = self._states.identify({key: array.reshape(-1, *array.shape[2:]) for key, array in seen.items()})
        visits = upload(count_visits(self._visits, identities.reshape(first.shape), first), sequences.device)
        bonuses = self.bonus(self._states.describe(sequences.observations), visits, sequences.first)
        return self._scale.normalise(bonuses.cpu().numpy(), first[:-1], learn)

    def learn(
        self, observation: Mapping[str, Tensor], actions: Tensor, following: Mapping[str, Tensor], weights: Tensor
    ) -> dict[str, Tensor]:
        if self._optimiser is None:
            return {}
        describe = self._states.describe
        loss = (weights * self.bonus.loss(describe(observation), actions, describe(following))).sum()
        self._optimiser.zero_grad()
        loss.backward()
        self._optimiser.step()
        return {"bonus_loss": loss}

    def state_dict(self) -> dict[str, Any]:
        return {
            "bonus": self.bonus.state_dict(),
            "optimiser": self._optimiser and self._optimiser.state_dict(),
            "visits": [np.array(list(seen.items()), np.int64) for seen in self._visits],
            "scale": [self._scale.returns, self._scale.sums],
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.bonus.load_state_dict(state["bonus"])
        if self._optimiser:
            self._optimiser.load_state_dict(state["optimiser"])
        self._visits = [Counter(dict(seen.tolist())) for seen in state["visits"]]
        self._scale.returns, self._scale.sums = state["scale"]
