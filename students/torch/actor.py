"""Runs a network forward, one step at a time, for many slots."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ued.core import InputError
from ued.core.world import Observation
from ued.students.networks import Decision

_IMPOSSIBLE = -1e9  # not minus infinity, which would make the entropy NaN


def pick_device(name: str) -> torch.device:
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    device = torch.device(name)
    if device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count():
        raise InputError(f"device={name}, but torch finds {torch.cuda.device_count()} GPUs. Use device=auto or cpu.")
    return device


@contextmanager
def threads(count: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def run_network(
    network: Any, observation: Mapping[str, Tensor], memory: Tensor, first: Tensor
) -> tuple[Tensor, Tensor, Tensor]:
    """Log probabilities with masked actions ruled out, values, and the memory after the last step."""
    logits, values, memory = network(observation, memory, first)
    if "mask" in observation:
        logits = logits.masked_fill(~observation["mask"], _IMPOSSIBLE)
    return logits.log_softmax(-1), values, memory


class Actor:
    def __init__(self, network: Any, slots: int, device: torch.device) -> None:
        self.network, self.device = network.to(device), device
        self.memory = torch.zeros(slots, network.memory_size, device=device)

    def keys(self, available: Mapping[str, object]) -> list[str]:
        return [*self.network.keys, *(["mask"] if "mask" in available else [])]

    @torch.inference_mode()
    def look(self, observation: Observation, first: np.ndarray) -> tuple[np.ndarray, np.ndarray, Tensor]:
        """Log probabilities [slot, action], values [slot] and the next memory. Changes nothing."""
        inputs = {key: torch.from_numpy(array[None]).to(self.device) for key, array in observation.items()}
        starts = torch.from_numpy(first[None]).to(self.device)
        log_policy, values, memory = run_network(self.network, inputs, self.memory, starts)
        return log_policy[0].cpu().numpy(), values[0].cpu().numpy(), memory

    def act(self, observation: Observation, first: np.ndarray, uniforms: np.ndarray) -> Decision:
        """The caller's `uniforms` [slot] do the sampling, so torch's random state plays no part."""
        log_policy, values, self.memory = self.look(observation, first)
        policy = np.exp(log_policy)
        cumulative = policy.cumsum(-1, dtype=np.float64)
        actions = (cumulative > uniforms[:, None] * cumulative[:, -1:]).argmax(-1)
        entropies = -(policy * log_policy).sum(-1) / np.log(max(policy.shape[-1], 2))
        return Decision(actions, log_policy[np.arange(len(actions)), actions], values, entropies)
