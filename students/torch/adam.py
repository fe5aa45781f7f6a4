"""torch's Adam, called as a function. Its class takes seconds to import, and keeps its rate where no graph sees it."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn
from torch.optim.adam import adam

_CONSTANTS: dict[str, Any] = {"beta1": 0.9, "beta2": 0.999, "eps": 1e-5, "weight_decay": 0.0}


class Adam:
    """Its state has the form of `torch.optim.Adam`'s."""

    def __init__(self, parameters: Iterable[nn.Parameter], rate: float) -> None:
        self._parameters = list(parameters)
        self._device = self._parameters[0].device
        self._rate: Tensor | float = torch.tensor(rate, device=self._device) if self._device.type == "cuda" else rate
        self.state: dict[int, dict[str, Tensor]] = {}  # of each parameter that has had a gradient

    def set_rate(self, rate: float) -> None:
        self._rate = self._rate.fill_(rate) if isinstance(self._rate, Tensor) else rate

    def zero_grad(self) -> None:
        for parameter in self._parameters:
            parameter.grad = None

    @torch.no_grad()
    def step(self) -> None:
        moved: dict[int, Any] = {index: each for index, each in enumerate(self._parameters) if each.grad is not None}
        for index in sorted(moved.keys() - self.state.keys()):
            moments = {name: torch.zeros_like(moved[index]) for name in ("exp_avg", "exp_avg_sq")}
            self.state[index] = {"step": torch.zeros((), device=self._device), **moments}
        means, squares, steps = ([self.state[i][name] for i in moved] for name in ("exp_avg", "exp_avg_sq", "step"))
        weights, gradients = list(moved.values()), [each.grad for each in moved.values()]
        # The fused kernel counts its steps on the device, so it can be captured.
        options: dict[str, Any] = _CONSTANTS | {"fused": True, "amsgrad": False, "maximize": False}
        # The moments of a row that is seldom looked up decay into denormal numbers, which a CPU is slow with.
        torch.set_flush_denormal(True)
        try:
            adam(weights, gradients, means, squares, [], steps, lr=self._rate, **options)
        finally:
            torch.set_flush_denormal(False)

    def state_dict(self) -> dict[str, Any]:
        return {"state": self.state}

    def load_state_dict(self, saved: dict[str, Any]) -> None:
        self.state = {
            index: {name: tensor.to(self._device) for name, tensor in own.items()}
            for index, own in saved["state"].items()
        }
