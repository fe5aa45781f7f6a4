"""The optimiser Muon."""

import pytest
import torch
from torch import nn

from ued.students.torch.optimisers import Muon, _iterate_in_bf16, orthogonalised


@pytest.mark.parametrize("shape", [(32, 80), (80, 32)])
def test_a_matrix_keeps_its_directions_and_loses_their_sizes(shape):
    left, _, right = torch.linalg.svd(torch.randn(shape, generator=torch.Generator().manual_seed(0)), False)
    sizes = left.T @ orthogonalised(left * torch.logspace(0, -1.5, 32) @ right) @ right.T
    assert sizes.diagonal().min() > 0.6 and sizes.diagonal().max() < 1.25
    assert (sizes - sizes.diagonal().diag()).abs().max() < 1e-2


def test_a_cards_coarser_iteration_gives_the_same_direction():
    matrix = torch.randn(32, 80, generator=torch.Generator().manual_seed(0))
    expected = orthogonalised(matrix)
    assert (_iterate_in_bf16(matrix / matrix.norm()) - expected).norm() < 0.05 * expected.norm()


def test_a_hidden_layer_steps_alike_in_a_rare_direction_and_a_head_steps_as_under_adam():
    network = nn.Sequential(nn.Linear(64, 64), nn.Linear(64, 1))
    optimiser, before = Muon(network, 0.01), [layer.weight.detach().clone() for layer in network]
    for parameter in network.parameters():
        parameter.grad = torch.zeros_like(parameter)
    network[0].weight.grad[0, 0], network[0].weight.grad[1, 1], network[1].weight.grad[0, 0] = 1.0, 0.01, 3.0
    optimiser.step()
    hidden, head = (layer.weight.detach() - old for layer, old in zip(network, before, strict=True))
    assert hidden.diagonal()[:2].tolist() == pytest.approx([-0.01 * 0.2 * 8] * 2, rel=0.35)
    assert hidden.count_nonzero() == 2 and head[0, 0] == pytest.approx(-0.01, rel=1e-3)


@pytest.mark.slow
def test_the_jax_student_takes_the_same_first_step():
    from ued.students.jax.ppo import uphill
    from ued.students.settings import PpoSettings

    network, generator = nn.Sequential(nn.Linear(48, 64), nn.Linear(64, 2)), torch.Generator().manual_seed(0)
    for parameter in network.parameters():
        parameter.grad = torch.randn(parameter.shape, generator=generator)
    before = {name: parameter.detach().numpy().T.copy() for name, parameter in network.named_parameters()}
    gradients = {name: parameter.grad.numpy().T.copy() for name, parameter in network.named_parameters()}
    Muon(network, 1.0).step()
    optimiser = uphill({name: array.shape for name, array in before.items()}, PpoSettings(optimiser="muon"))
    changes, _ = optimiser.update(gradients, optimiser.init(before), before)
    for name, parameter in network.named_parameters():
        nesterov = 1 if name == "0.weight" else 1 + 0.9 * 0.1 / (1 - 0.9**2)  # optax's Adam beside Muon looks ahead
        step = before[name] - parameter.detach().numpy().T
        assert changes[name] == pytest.approx(nesterov * step, abs=0.03), name
