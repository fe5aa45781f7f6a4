"""A network whose actions are continuous. Its policy is the JAX student's Gaussian."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ued.core.world import Spec
from ued.students.torch.masked import MaskedNetwork

_HALF_LOG_TWO_PI = math.log(2 * math.pi) / 2
_LEAST_UNIFORM = 1e-12  # 0 would be infinitely far from the mean


class GaussianNetwork(MaskedNetwork):
    """Its policy is each dimension's mean and then its log deviation. Values are learned in units of `return_scale`."""

    def __init__(self, network: Any, spec: Spec, precision: str = "float32") -> None:
        super().__init__(network, precision)
        self.action_shape, self._return_scale = spec.action_shape, spec.return_scale

    def _finish(self, logits: Tensor, values: Tensor, observation: Mapping[str, Tensor]) -> tuple[Tensor, Tensor]:
        means, spreads = logits.chunk(2, -1)
        policy = torch.cat([1.5 * (means / 1.5).tanh(), 3.5 * (spreads + 1).sigmoid() - 3.2], -1)
        return policy, values * self._return_scale

    def sample(self, policy: Tensor, uniforms: Tensor) -> Tensor:
        means, log_deviations = policy.chunk(2, -1)
        noise = math.sqrt(2) * torch.erfinv(2 * uniforms.clamp(min=_LEAST_UNIFORM) - 1)
        actions = means + log_deviations.exp() * noise.float()
        indecision = ((self.entropy(policy) / means.shape[-1]).exp() / 2).clamp(max=1)
        return torch.cat([actions, torch.stack([self.log_probability(policy, actions), indecision], -1)], -1)

    def log_probability(self, policy: Tensor, actions: Tensor) -> Tensor:
        means, log_deviations = policy.chunk(2, -1)
        noise = (actions.float() - means) * (-log_deviations).exp()
        return -(noise.square() / 2 + log_deviations + _HALF_LOG_TWO_PI).sum(-1)

    def entropy(self, policy: Tensor) -> Tensor:
        return (policy.chunk(2, -1)[1] + _HALF_LOG_TWO_PI + 0.5).sum(-1)

    def likeliest(self, policy: Tensor) -> tuple[np.ndarray, None]:
        return policy.chunk(2, -1)[0].cpu().numpy().copy(), None
