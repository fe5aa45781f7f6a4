"""Choosing a device, and moving arrays to it."""

import math
import weakref
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ued.core import InputError
from ued.core.packed import PackedObservations

_ALIGNMENT = 64
_locked: set[int] = set()  # addresses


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


def _lock_pages(memory: np.ndarray) -> None:
    """The card can then read it directly, for as long as the array lives."""
    address = memory.ctypes.data
    if address not in _locked:
        torch.cuda.check_error(torch.cuda.cudart().cudaHostRegister(address, memory.nbytes, 0))
        _locked.add(address)
        weakref.finalize(memory, _unlock_pages, address).atexit = False


def _unlock_pages(address: int) -> None:
    torch.cuda.cudart().cudaHostUnregister(address)
    _locked.remove(address)


def bytes_for(device: torch.device, packed: PackedObservations) -> Tensor:
    """On the host, ready to be copied there."""
    if device.type == "cuda":
        _lock_pages(packed.memory)
    return torch.from_numpy(packed.bytes)


def unpacked(stored: Tensor, fields: Mapping[str, Any]) -> dict[str, Tensor]:
    """`stored` is [..., byte], and `fields` are those of its `PackedObservations`."""
    tensors = {}
    for key, (kind, offset) in fields.items():
        numbers = stored[..., offset : offset + kind.itemsize].contiguous()
        tensors[key] = numbers.view(torch.from_numpy(np.empty(0, kind.base)).dtype).view(stored.shape[:-1] + kind.shape)
    return tensors


def upload_observations(observations: Mapping[str, np.ndarray], device: torch.device) -> dict[str, Tensor]:
    if isinstance(observations, PackedObservations):  # the host waits, since that memory will be written again
        return unpacked(bytes_for(device, observations).to(device), observations.fields)
    return {key: upload(array, device) for key, array in observations.items()}


def weights_of(network: nn.Module) -> dict[str, np.ndarray]:
    """A copy on the host."""
    return {name: tensor.to("cpu", copy=True).numpy() for name, tensor in network.state_dict().items()}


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
