"""CUDA graphs: hundreds of small operations, recorded once and then launched as one."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Generic, TypeVar

import torch

T = TypeVar("T")
WARM_UP_CALLS = 3  # in which libraries choose their kernels and take their memory, which cannot be recorded


@contextmanager
def garbage_kept() -> Iterator[None]:
    """Freeing an old graph during a recording spoils it (pytorch issue 161037), so collect before, not during."""
    gc.collect()
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


class CudaRecorder:
    """Recording needs a stream of its own, and so do the calls before it."""

    def __init__(self, device: torch.device) -> None:
        self._device, self._stream = device, torch.cuda.Stream(device)

    def warm_up(self, function: Callable[[], T]) -> T:
        usual = torch.cuda.current_stream(self._device)
        self._stream.wait_stream(usual)
        with torch.cuda.stream(self._stream):
            outputs = function()
        usual.wait_stream(self._stream)
        return outputs

    def record(self, function: Callable[[], T]) -> tuple[Callable[[], Any], T]:
        """Computes nothing. Returns what replays the function, and the tensors that each replay fills."""
        graph = torch.cuda.CUDAGraph()
        with garbage_kept(), torch.cuda.device(self._device), torch.cuda.graph(graph, stream=self._stream):
            outputs = function()
        return graph.replay, outputs


def recorder_for(device: torch.device) -> CudaRecorder | None:
    return CudaRecorder(device) if device.type == "cuda" else None


class Captured(Generic[T]):
    """A function that reads and writes the same tensors each time, and never asks the device for a value.

    The next call may overwrite what this one returned. Without `capture`, or off a GPU, it is simply called.
    """

    def __init__(self, function: Callable[[], T], device: torch.device, capture: bool) -> None:
        self._function, self._recorder = function, recorder_for(device) if capture else None
        self._recorded: tuple[Callable[[], Any], T] | None = None
        self._calls = 0

    def __call__(self) -> T:
        if self._recorder is None:
            return self._function()
        self._calls += 1
        if self._calls <= WARM_UP_CALLS:
            return self._recorder.warm_up(self._function)
        self._recorded = self._recorded or self._recorder.record(self._function)
        replay, outputs = self._recorded
        replay()
        return outputs
