"""What a teacher may see inside a torch network."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ued.core.chunks import Chunk
from ued.students.networks import owner_of_value_head
from ued.students.torch.devices import threads, upload


def _on(device: torch.device, network: Any, observation: Mapping[str, np.ndarray]) -> dict[str, Tensor]:
    return {key: upload(observation[key], device) for key in network.keys}


@torch.no_grad()
def first_values(network: Any, observation: Mapping[str, np.ndarray], device: torch.device) -> np.ndarray:
    """`observation` is [1, slot, ...], and each slot's episode begins."""
    slots = len(next(iter(observation.values()))[0])
    memory = torch.zeros(slots, network.memory_size, device=device)
    with threads(1):
        _, values, _ = network(_on(device, network, observation), memory, torch.ones(1, slots, device=device).bool())
    return np.asarray(values[0].cpu())


@torch.no_grad()
def features(network: Any, chunk: Chunk, device: torch.device) -> np.ndarray:
    """[time, slot, size]: what its value head reads."""
    head, read = owner_of_value_head(network).value, list[Tensor]()
    memory, first = upload(chunk.memories[0], device), upload(chunk.first, device)
    with head.register_forward_pre_hook(lambda _, inputs: read.append(inputs[0])), threads(1):
        network(_on(device, network, chunk.observations), memory, first)
    return np.asarray(read[0].reshape(*first.shape, -1)[:-1].float().cpu())
