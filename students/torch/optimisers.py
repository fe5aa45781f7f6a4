"""Adam and Muon. torch's Adam takes seconds to import, and keeps its rate where no graph sees it. Its Muon works in
bfloat16, which most CPUs are slow with.
"""

import math
from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn
from torch.optim.adam import adam

from ued.students.settings import MUON_MOMENTUM, MUON_NARROWEST, MUON_STEP, PpoSettings

_CONSTANTS: dict[str, Any] = {"beta1": 0.9, "beta2": 0.999, "eps": 1e-5, "weight_decay": 0.0}
_POLYNOMIAL, _ITERATIONS = (3.4445, -4.7750, 2.0315), 5  # of Newton and Schulz, with the paper's coefficients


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


def orthogonalised(matrix: Tensor) -> Tensor:
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    matrix = matrix / (matrix.norm() + 1e-12)
    return _iterate_in_bf16(matrix) if matrix.is_cuda else _iterate_on_gram(matrix)


def _iterate_in_bf16(matrix: Tensor) -> Tensor:
    """A card is far quicker in bf16, which is too coarse for the other form."""
    constant, linear, quadratic = _POLYNOMIAL
    matrix = matrix.bfloat16()
    for _ in range(_ITERATIONS):
        gram = matrix @ matrix.T
        matrix = torch.addmm(matrix, torch.addmm(gram, gram, gram, beta=linear, alpha=quadratic), matrix, beta=constant)
    return matrix.float()


def _iterate_on_gram(matrix: Tensor) -> Tensor:
    """The longer side is multiplied only twice."""
    constant, linear, quadratic = _POLYNOMIAL
    gram, product = matrix @ matrix.T, None
    for iteration in range(_ITERATIONS):
        factor = torch.addmm(gram, gram, gram, beta=linear, alpha=quadratic)
        factor.diagonal().add_(constant)
        product = factor if product is None else factor @ product
        if iteration + 1 < _ITERATIONS:
            gram = factor @ gram @ factor
    assert product is not None
    return product @ matrix


class Muon:
    """A hidden layer steps along its momentum with every singular value set to about 1 (Jordan et al., 2024).

    So a direction that few steps speak for, such as a rare verb's, is learned as quickly as a common one. Adam steps
    the rest: heads, biases, embeddings and convolutions.
    """

    def __init__(self, network: nn.Module, rate: float) -> None:
        layers = [layer for layer in network.modules() if isinstance(layer, nn.Linear)]
        self._matrices = [layer.weight for layer in layers if min(layer.weight.shape) >= MUON_NARROWEST]
        self._momenta = [torch.zeros_like(matrix) for matrix in self._matrices]
        hidden = set(map(id, self._matrices))
        self._adam = Adam((each for each in network.parameters() if id(each) not in hidden), rate)
        self._rate = torch.tensor(rate, device=next(network.parameters()).device)

    def set_rate(self, rate: float) -> None:
        self._adam.set_rate(rate)
        self._rate.fill_(rate)

    def zero_grad(self) -> None:
        self._adam.zero_grad()
        for matrix in self._matrices:
            matrix.grad = None

    @torch.no_grad()
    def step(self) -> None:
        self._adam.step()
        torch.set_flush_denormal(True)  # the momentum of an unused input decays into them, and they are very slow
        try:
            self._step_matrices()
        finally:
            torch.set_flush_denormal(False)

    def _step_matrices(self) -> None:
        for matrix, momentum in zip(self._matrices, self._momenta, strict=True):
            if matrix.grad is not None:
                momentum.lerp_(matrix.grad, 1 - MUON_MOMENTUM)
                direction = orthogonalised(matrix.grad.lerp(momentum, MUON_MOMENTUM))
                matrix.addcmul_(direction, self._rate, value=-MUON_STEP * math.sqrt(max(matrix.shape)))

    def state_dict(self) -> dict[str, Any]:
        return {"adam": self._adam.state_dict(), "momenta": self._momenta}

    def load_state_dict(self, saved: dict[str, Any]) -> None:
        self._adam.load_state_dict(saved["adam"])
        for momentum, stored in zip(self._momenta, saved["momenta"], strict=True):
            momentum.copy_(stored)


def optimiser_for(network: nn.Module, settings: PpoSettings) -> Adam | Muon:
    if settings.optimiser == "muon":
        return Muon(network, settings.learning_rate)
    return Adam(network.parameters(), settings.learning_rate)
