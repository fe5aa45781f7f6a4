"""The five bonuses.

Each is given `states` [time + 1, slot, feature], `visits` N(s′) [time, slot] and `first` [time + 1, slot], and pays
each step from s to s′. Its `loss` is for each such step.
"""

import torch
from torch import Tensor, nn

from ued.students.settings import PpoSettings
from ued.students.torch.modules import linear

_HIDDEN = 128


def _mlp(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(linear(inputs, _HIDDEN), nn.ReLU(), linear(_HIDDEN, outputs, gain=1))


class Counts(nn.Module):
    """1 / √N(s′)."""

    def __init__(self, size: int, actions: int, settings: PpoSettings) -> None:
        super().__init__()

    def forward(self, states: Tensor, visits: Tensor, first: Tensor) -> Tensor:
        return visits.rsqrt()


class Rnd(nn.Module):
    """½‖predictor(s′) − frozen(s′)‖² (Burda et al., 2019)."""

    def __init__(self, size: int, actions: int, settings: PpoSettings) -> None:
        super().__init__()
        self.predictor = _mlp(size, settings.bonus_width)
        self.frozen = _mlp(size, settings.bonus_width).requires_grad_(False)

    def errors(self, states: Tensor) -> Tensor:
        return self.predictor(states) - self.frozen(states)

    def forward(self, states: Tensor, visits: Tensor, first: Tensor) -> Tensor:
        return self.errors(states[1:]).square().sum(-1) / 2

    def loss(self, states: Tensor, actions: Tensor, following: Tensor) -> Tensor:
        return self.errors(following).square().mean(-1)


class NovelD(Rnd):
    """max(e(s′) − α e(s), 0) on an episode's first visit to s′; e is RND's error unsquared (Zhang et al., 2021)."""

    def __init__(self, size: int, actions: int, settings: PpoSettings) -> None:
        super().__init__(size, actions, settings)
        self.alpha = settings.bonus_alpha

    def forward(self, states: Tensor, visits: Tensor, first: Tensor) -> Tensor:
        novelty = self.errors(states).norm(dim=-1)
        return (novelty[1:] - self.alpha * novelty[:-1]).relu() * (visits == 1)


class _InverseDynamics(nn.Module):
    """An embedding φ from which the action between two states can be told, so it holds what the student controls."""

    def __init__(self, size: int, actions: int, settings: PpoSettings) -> None:
        super().__init__()
        self.embed, self.inverse = _mlp(size, settings.bonus_width), _mlp(2 * settings.bonus_width, actions)

    def inverse_loss(self, before: Tensor, actions: Tensor, after: Tensor) -> Tensor:
        return -self.inverse(torch.cat([before, after], -1)).log_softmax(-1).gather(-1, actions[..., None]).squeeze(-1)


class Ride(_InverseDynamics):
    """‖φ(s′) − φ(s)‖ / √N(s′), with φ trained on forward and inverse dynamics (Raileanu and Rocktäschel, 2020)."""

    def __init__(self, size: int, actions: int, settings: PpoSettings) -> None:
        super().__init__(size, actions, settings)
        self.actions, self.predict = nn.Embedding(actions, 16), _mlp(settings.bonus_width + 16, settings.bonus_width)

    def forward(self, states: Tensor, visits: Tensor, first: Tensor) -> Tensor:
        return self.embed(states).diff(dim=0).norm(dim=-1) * visits.rsqrt()

    def loss(self, states: Tensor, actions: Tensor, following: Tensor) -> Tensor:
        before, after = self.embed(states), self.embed(following)
        predicted = self.predict(torch.cat([before, self.actions(actions)], -1))
        return self.inverse_loss(before, actions, after) + (predicted - after).square().mean(-1)


class E3b(_InverseDynamics):
    """φ(s′)ᵀ C⁻¹ φ(s′), where C = λI + Σ φφᵀ over the episode's earlier states (Henaff et al., 2022)."""

    inverses: Tensor

    def __init__(self, size: int, actions: int, settings: PpoSettings) -> None:
        super().__init__(size, actions, settings)
        self.ridge = settings.bonus_ridge
        self.register_buffer("inverses", torch.eye(settings.bonus_width).repeat(settings.slots, 1, 1) / self.ridge)

    def forward(self, states: Tensor, visits: Tensor, first: Tensor) -> Tensor:
        embedded, bonuses = self.embed(states), []
        fresh = torch.eye(embedded.shape[-1], device=states.device) / self.ridge
        for time, (phi, begins) in enumerate(zip(embedded, first, strict=True)):
            if time == 0:
                phi = phi * begins[:, None]  # otherwise it was added as the last state of the call before
            inverses = torch.where(begins[:, None, None], fresh, self.inverses)
            direction = (inverses * phi[:, None]).sum(-1)
            bonus = (phi * direction).sum(-1).relu()
            # Sherman and Morrison's update of an inverse by one vector.
            self.inverses = inverses - direction[:, :, None] * (direction / (1 + bonus[:, None]))[:, None]
            bonuses.append(bonus * ~begins)
        return torch.stack(bonuses[1:])

    def loss(self, states: Tensor, actions: Tensor, following: Tensor) -> Tensor:
        return self.inverse_loss(self.embed(states), actions, self.embed(following))


BONUSES = {"counts": Counts, "rnd": Rnd, "noveld": NovelD, "ride": Ride, "e3b": E3b}
