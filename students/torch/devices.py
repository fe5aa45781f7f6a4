"""Choosing a device, and moving arrays to it."""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor, nn

from ued.core import InputError

_ALIGNMENT = 64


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


class PackedArrays:
    """Write to `arrays`, call `upload`, and read `tensors`. Neither ever moves. On the CPU they are one memory."""

    def __init__(self, examples: Mapping[str, np.ndarray], device: torch.device) -> None:
        spans, size = {}, 0
        for name, example in examples.items():
            spans[name] = slice(size, size + example.nbytes)
            size += _ALIGNMENT * math.ceil(example.nbytes / _ALIGNMENT)
        self._host = torch.zeros(size, dtype=torch.uint8, pin_memory=device.type == "cuda")
        self._there = self._host if device.type == "cpu" else torch.zeros(size, dtype=torch.uint8, device=device)
        self.arrays, self.tensors = {}, {}
        for name, example in examples.items():
            self.arrays[name] = array = self._host.numpy()[spans[name]].view(example.dtype).reshape(example.shape)
            self.tensors[name] = self._there[spans[name]].view(torch.from_numpy(array).dtype).view(example.shape)

    def upload(self) -> None:
        """The host goes on at once, so it must not write again until it has next waited for the device."""
        if self._there is not self._host:
            self._there.copy_(self._host, non_blocking=True)
