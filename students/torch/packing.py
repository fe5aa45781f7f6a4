"""Arrays that cross to a device together."""

import math
from collections.abc import Mapping

import numpy as np
import torch

_ALIGNMENT = 64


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
