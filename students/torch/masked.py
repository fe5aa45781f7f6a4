"""A network as the learner and the policy both run it."""

import math
from collections import deque
from collections.abc import Mapping
from contextlib import nullcontext
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ued.core import InputError
from ued.core.chunks import Weights
from ued.core.world import Spec
from ued.students.settings import BONUS_HEAD, IMPOSSIBLE
from ued.students.torch.devices import weights_of
from ued.students.torch.modules import linear

_HALF_LOG_TWO_PI = math.log(2 * math.pi) / 2
_LEAST_UNIFORM = 1e-12  # 0 would be infinitely far from the mean


def _in_float32(head: Any, inputs: tuple[Tensor, ...], _: Tensor) -> Tensor:
    """bf16 keeps under three digits, and teachers read the small differences between values."""
    with torch.autocast(inputs[0].device.type, enabled=False):
        return nn.functional.linear(inputs[0].float(), head.weight, head.bias)


class MaskedNetwork(nn.Module):
    """A network under the mask, at a precision, and with a second value head if a bonus needs one."""

    action_shape: tuple[int, ...] = ()

    def __init__(self, network: Any, precision: str = "float32", values_bonus: bool = False) -> None:
        super().__init__()
        self.network, self._is_bf16 = network, precision == "bf16"
        self.bonus_value: nn.Linear | None = None
        self._features: deque[Tensor] = deque(maxlen=1)  # a teacher's own passes reach the hook too
        head = getattr(network, "value", None)
        if self._is_bf16 and isinstance(head, nn.Linear):
            head.register_forward_hook(_in_float32)
        if values_bonus:
            if not isinstance(head, nn.Linear):
                raise InputError(
                    f"a bonus has a value head beside the network's own, so {type(network).__name__} must compute "
                    "its value with an nn.Linear named `value`"
                )
            self.bonus_value = linear(head.in_features, 1, gain=0.1)
            head.register_forward_pre_hook(lambda _, inputs: self._features.append(inputs[0]))

    @property
    def value_heads(self) -> int:
        return 1 if self.bonus_value is None else 2

    def copy_weights(self) -> dict[str, np.ndarray]:
        """The network's under their own names, and beside them the second value head's."""
        bonus = weights_of(self.bonus_value) if self.bonus_value else {}
        return weights_of(self.network) | {f"{BONUS_HEAD}.{name}": array for name, array in bonus.items()}

    def load_weights(self, weights: Weights) -> None:
        tensors = {name: torch.from_numpy(np.require(array, requirements="W")) for name, array in weights.items()}
        try:
            if self.bonus_value:
                names = self.bonus_value.state_dict()
                self.bonus_value.load_state_dict({name: tensors.pop(f"{BONUS_HEAD}.{name}") for name in names})
            self.network.load_state_dict(tensors)
        except RuntimeError as error:
            raise InputError(f"the stored weights do not fit the network: {' '.join(str(error).split())}") from None

    def keys(self, available: Mapping[str, object]) -> list[str]:
        return [*self.network.keys, *(["mask"] if "mask" in available else [])]

    def forward(
        self, observation: Mapping[str, Tensor], memory: Tensor, first: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Log probabilities; values [time, slot, head], the task's first; and the memory after the last step."""
        # A cast that autocast had cached would be missing from a CUDA graph.
        with torch.autocast(first.device.type, torch.bfloat16, cache_enabled=False) if self._is_bf16 else nullcontext():
            logits, values, memory = self.network(observation, memory, first)
        logits, values = logits.float(), values.float()[..., None]
        if self.bonus_value is not None:
            values = torch.cat([values, self.bonus_value(self._features.pop().float()).reshape(values.shape)], -1)
        return *self._finish(logits, values, observation), memory.float()

    def _finish(self, logits: Tensor, values: Tensor, observation: Mapping[str, Tensor]) -> tuple[Tensor, Tensor]:
        if "mask" in observation:
            logits = logits.masked_fill(~observation["mask"], IMPOSSIBLE)
        return logits.log_softmax(-1), values

    # The rest read the first output of `forward`.

    def sample(self, policy: Tensor, uniforms: Tensor) -> Tensor:
        """[slot, ...]: an action, its log probability, and the entropy as a fraction of its maximum."""
        cumulative = policy.exp().cumsum(-1, dtype=torch.float64)
        # At most the total is asked for, so the count stops at an action that is possible.
        actions = (cumulative[:, :-1] <= uniforms[:, None] * cumulative[:, -1:]).sum(-1, keepdim=True)
        indecision = self.entropy(policy)[:, None] / math.log(max(policy.shape[-1], 2))
        return torch.cat([actions.float(), policy.gather(-1, actions), indecision], -1)

    def log_probability(self, policy: Tensor, actions: Tensor) -> Tensor:
        return policy.gather(-1, actions[..., None]).squeeze(-1)

    def entropy(self, policy: Tensor) -> Tensor:
        return -(policy.exp() * policy).sum(-1)

    def likeliest(self, policy: Tensor) -> tuple[np.ndarray, np.ndarray | None]:
        """The action, and the probability of each."""
        probabilities = policy.exp().cpu().numpy()
        return probabilities.argmax(-1), probabilities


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
