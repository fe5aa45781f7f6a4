"""Runs a network forward: over sequences, or one step at a time for many slots."""

from collections.abc import Mapping
from contextlib import nullcontext
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ued.core import InputError
from ued.core.world import Observation
from ued.students.networks import Decision
from ued.students.torch.devices import upload
from ued.students.torch.layers import linear

_IMPOSSIBLE = -1e9  # not minus infinity, which would make the entropy NaN


class Brain(nn.Module):
    """A network under the mask, at a precision, and with a second value head if a bonus needs one."""

    def __init__(self, network: Any, precision: str = "float32", values_bonus: bool = False) -> None:
        super().__init__()
        self.network, self._is_bf16 = network, precision == "bf16"
        self.bonus_value: nn.Linear | None = None
        self._features: list[Tensor] = []
        if values_bonus:
            if not isinstance(head := getattr(network, "value", None), nn.Linear):
                raise InputError(
                    f"a bonus has a value head beside the network's own, so {type(network).__name__} must compute "
                    "its value with an nn.Linear named `value`"
                )
            self.bonus_value = linear(head.in_features, 1, gain=0.1)
            head.register_forward_pre_hook(lambda _, inputs: self._features.append(inputs[0]))

    def keys(self, available: Mapping[str, object]) -> list[str]:
        return [*self.network.keys, *(["mask"] if "mask" in available else [])]

    def forward(
        self, observation: Mapping[str, Tensor], memory: Tensor, first: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Log probabilities; values [time, slot, head], the task's first; and the memory after the last step."""
        with torch.autocast(first.device.type, torch.bfloat16) if self._is_bf16 else nullcontext():
            logits, values, memory = self.network(observation, memory, first)
        logits, values = logits.float(), values.float()[..., None]
        if self.bonus_value is not None:
            values = torch.cat([values, self.bonus_value(self._features.pop().float()).reshape(values.shape)], -1)
        if "mask" in observation:
            logits = logits.masked_fill(~observation["mask"], _IMPOSSIBLE)
        return logits.log_softmax(-1), values, memory.float()


class Actor:
    def __init__(self, brain: Brain, slots: int, device: torch.device) -> None:
        self.brain, self.device = brain.to(device), device
        self.memory = torch.zeros(slots, brain.network.memory_size, device=device)

    def inputs(self, observation: Observation) -> dict[str, Tensor]:
        return {key: upload(observation[key][None], self.device) for key in self.brain.keys(observation)}

    @torch.inference_mode()
    def look(
        self, inputs: Mapping[str, Tensor], first: np.ndarray, part: slice = slice(None)
    ) -> tuple[np.ndarray, np.ndarray, Tensor]:
        """Log probabilities [slot, action], values [slot, head] and the next memory. Changes nothing."""
        log_policy, values, memory = self.brain(inputs, self.memory[part], upload(first[None], self.device))
        both = torch.cat([log_policy[0], values[0]], -1).cpu().numpy()  # one wait for the device
        return both[:, : log_policy.shape[-1]], both[:, log_policy.shape[-1] :], memory

    def act(
        self, inputs: Mapping[str, Tensor], first: np.ndarray, uniforms: np.ndarray, part: slice = slice(None)
    ) -> tuple[Decision, np.ndarray]:
        """The caller's `uniforms` [slot] do the sampling, so torch's random state plays no part.

        The decision holds the task's value. Those of every head come beside it.
        """
        log_policy, values, self.memory[part] = self.look(inputs, first, part)
        policy = np.exp(log_policy)
        cumulative = policy.cumsum(-1, dtype=np.float64)
        actions = (cumulative > uniforms[:, None] * cumulative[:, -1:]).argmax(-1)
        entropies = -(policy * log_policy).sum(-1) / np.log(max(policy.shape[-1], 2))
        return Decision(actions, log_policy[np.arange(len(actions)), actions], values[:, 0], entropies), values
