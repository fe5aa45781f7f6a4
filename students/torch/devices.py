"""Choosing a device, and moving arrays to it."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor, nn

from ued.core import InputError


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


def upload(array: np.ndarray, device: torch.device) -> Tensor:
    """In its own type, and through pinned memory, so that the host does not wait. On the CPU it is the same array."""
    tensor = torch.from_numpy(array)
    # torch keeps pinned buffers for reuse, and hands one out again only once its copy has finished.
    return (tensor.contiguous().pin_memory() if device.type == "cuda" else tensor).to(device, non_blocking=True)


def weights_of(network: nn.Module) -> dict[str, np.ndarray]:
    """A copy on the host."""
    return {name: tensor.cpu().numpy().copy() for name, tensor in network.state_dict().items()}
