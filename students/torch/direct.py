"""PPO's gradient by hand, for a stack of layers on a CPU, where torch's operations cost more than their arithmetic."""

import functools
from collections.abc import Mapping
from contextlib import AbstractContextManager
from typing import Any

import numpy as np
import torch
from threadpoolctl import ThreadpoolController
from torch import Tensor, nn

from ued.students.layers.stack import Stack
from ued.students.layers.weights import Part
from ued.students.settings import IMPOSSIBLE, LOSSES, PpoSettings
from ued.students.torch.sequences import Sequences


@functools.cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def numpy_threads(count: int) -> AbstractContextManager[Any]:
    return _thread_pools().limit(limits=count, user_api="blas")


def _ppo_loss(
    logits: np.ndarray,
    values: np.ndarray,
    mask: np.ndarray | None,
    batch: Mapping[str, np.ndarray],
    settings: PpoSettings,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each of `LOSSES`, and the gradients of their weighted sum for `logits` [row, action] and for `values` [row]."""
    logits = logits if mask is None else np.where(mask, logits, np.float32(IMPOSSIBLE))
    log_policy = logits - logits.max(1, keepdims=True)
    log_policy -= np.log(np.exp(log_policy).sum(1, keepdims=True))
    policy = np.exp(log_policy)
    entropies = -np.einsum("ra,ra->r", policy, log_policy)

    taken, advantages = (np.arange(len(logits)), batch["action"]), batch["advantage"]
    log_ratio = np.where(batch["learn"], log_policy[taken] - batch["log_probability"], 0)
    ratio = np.exp(log_ratio)
    gain, clipped_gain = ratio * advantages, ratio.clip(1 - settings.clip, 1 + settings.clip) * advantages
    errors = values - batch["target"]
    shares = batch["learn"] / np.float32(batch["learn"].sum())
    losses = np.stack([-np.minimum(gain, clipped_gain), errors**2, entropies, ratio - 1 - log_ratio]) @ shares

    of_taken = -shares * gain * (gain <= clipped_gain)
    of_logits = policy * (settings.entropy * shares[:, None] * (log_policy + entropies[:, None]) - of_taken[:, None])
    of_logits[taken] += of_taken
    if settings.log_barrier:
        allowed = np.ones_like(policy) if mask is None else mask.astype(np.float32)
        uniform = allowed / np.maximum(allowed.sum(1, keepdims=True), 1)
        of_logits += settings.log_barrier * shares[:, None] * (policy - uniform)
    return losses, of_logits, 2 * settings.value_weight * shares * errors


class DirectGradient:
    """Works in the memory of the network's own weights and gradients, so torch's optimiser takes it from there."""

    def __init__(self, network: nn.Module, stack: Stack, settings: PpoSettings) -> None:
        self._stack = stack
        self._settings = settings
        self._gradients = torch.zeros(sum(parameter.numel() for parameter in network.parameters()))
        self._parts = parts_of(network, self._gradients)

    @np.errstate(all="ignore")  # what is not finite reaches the losses, which are checked
    def __call__(self, sequences: Sequences, columns: Mapping[str, Tensor], chosen: Tensor) -> dict[str, Tensor]:
        """Leaves the clipped gradient of these sequences in the network, and returns their losses."""
        rows = sequences.rows_of(chosen).numpy().ravel()

        def take(column: Tensor) -> np.ndarray:
            return column.numpy().reshape(-1, *column.shape[2:]).take(rows, axis=0)

        seen = {key: take(stored) for key, stored in sequences.observations.items()}
        batch = {name: take(column).ravel() for name, column in columns.items()}
        logits, values, back = self._stack.batch(self._parts, seen, sequences.memories[chosen].numpy(), batch["first"])
        losses, of_logits, of_values = _ppo_loss(logits, values, seen.get("mask"), batch, self._settings)
        back(of_logits, of_values)
        gradients = self._gradients.numpy()
        gradients *= min(1.0, self._settings.max_gradient_norm / (float(np.linalg.norm(gradients)) + 1e-6))
        return dict(zip(LOSSES, torch.from_numpy(losses), strict=True))


def parts_of(network: nn.Module, gradients: Tensor) -> dict[str, Part]:
    """Its parameters' gradients are from now on views of `gradients`."""
    parameters = dict(network.named_parameters())
    for parameter, own in zip(
        parameters.values(), gradients.split([each.numel() for each in parameters.values()]), strict=True
    ):
        parameter.grad = own.view_as(parameter)
    parts = {}
    for name in {name.rpartition(".")[0] for name in parameters}:
        weight = parameters[f"{name}.weight"]
        bias = parameters.get(f"{name}.bias", weight)
        parts[name] = Part(
            *(each.detach().numpy() for each in (weight, bias, weight.grad, bias.grad) if each is not None)
        )
    return parts
