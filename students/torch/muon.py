"""Muon (Jordan et al., 2024): a hidden layer steps along its momentum with every singular value set to about 1.

So a direction that few steps speak for, such as a rare verb's, is learned as quickly as a common one. torch's own
class works in bfloat16, which most CPUs are slow with.
"""

import math
from typing import Any

import torch
from torch import Tensor, nn

from ued.students.settings import MUON_MOMENTUM, MUON_NARROWEST, MUON_STEP, PpoSettings
from ued.students.torch.adam import Adam

_POLYNOMIAL, _ITERATIONS = (3.4445, -4.7750, 2.0315), 5  # of Newton and Schulz, with the paper's coefficients


def orthogonalised(matrix: Tensor) -> Tensor:
    """The iteration runs on the Gram matrix of the shorter side, so the longer side is multiplied only twice."""
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    matrix = matrix / (matrix.norm() + 1e-12)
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
    """Adam steps the rest: heads, biases, embeddings and convolutions."""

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
