"""PPO's gradient for the small network on a CPU, where torch's operations cost more than their arithmetic."""

import functools
from collections.abc import Mapping
from contextlib import AbstractContextManager
from typing import Any

import numpy as np
import torch
from threadpoolctl import ThreadpoolController
from torch import Tensor

from ued.core.world import Spec
from ued.students.compiled.backward import SmallPass
from ued.students.compiled.loss import ppo_loss
from ued.students.settings import LOSSES, PpoSettings
from ued.students.torch.sequences import Sequences
from ued.students.torch.small import Small


@functools.cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def numpy_threads(count: int) -> AbstractContextManager[Any]:
    return _thread_pools().limit(limits=count, user_api="blas")


def suits_direct_gradient(network: Any, settings: PpoSettings, device: torch.device) -> bool:
    is_plain_small = type(network) is Small and network.directions is not None and network.message is None
    is_plain_loss = settings.bonus == "none" and not settings.drift_penalty
    return is_plain_small and is_plain_loss and device.type == "cpu" and settings.precision == "float32"


class DirectGradient:
    """Works in the memory of the network's own weights and gradients, so torch's optimiser takes it from there."""

    def __init__(self, network: Small, spec: Spec, settings: PpoSettings) -> None:
        self._spec, self._settings = spec, settings
        parameters = dict(network.named_parameters())
        self._weights = {name: parameter.detach().numpy() for name, parameter in parameters.items()}
        sizes = [weight.size for weight in self._weights.values()]
        self._all_gradients = np.zeros(sum(sizes), np.float32)
        self._gradients = {}
        for (name, parameter), part in zip(
            parameters.items(), np.split(self._all_gradients, np.cumsum(sizes)[:-1]), strict=True
        ):
            self._gradients[name] = part.reshape(parameter.shape)
            parameter.grad = torch.from_numpy(self._gradients[name])

    @np.errstate(all="ignore")  # what is not finite reaches the losses, which are checked
    def __call__(self, sequences: Sequences, columns: Mapping[str, Tensor], chosen: Tensor) -> dict[str, Tensor]:
        """Leaves the clipped gradient of these sequences in the network, and returns their losses."""
        rows = sequences.host_rows_of(chosen.numpy())

        def take(column: Tensor) -> np.ndarray:
            return column.numpy().reshape(-1, *column.shape[2:]).take(rows, axis=0)

        observation = {key: take(stored) for key, stored in sequences.observations.items()}
        batch = {name: take(column).ravel() for name, column in columns.items()}
        memory, first = sequences.memories.numpy()[chosen.numpy()], batch["first"].reshape(rows.shape)
        mask = observation["mask"].reshape(rows.size, -1) if "mask" in observation else None

        forward = SmallPass(self._weights, self._spec, observation, memory, first)
        losses, of_logits, of_values = ppo_loss(forward.logits, forward.values, mask, batch, self._settings)
        forward.backward(of_logits, of_values, self._gradients)
        norm = np.linalg.norm(self._all_gradients)
        self._all_gradients *= min(1.0, self._settings.max_gradient_norm / (float(norm) + 1e-6))
        return dict(zip(LOSSES, torch.from_numpy(losses), strict=True))
