"""What a layer is, and how it declares and uses its weights."""

import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, Protocol

import numpy as np

from ued.core.kernels import kernel

Arrays = Mapping[str, np.ndarray]
Back = Callable[[np.ndarray], np.ndarray]  # from the gradient of a layer's outputs to that of its inputs
_ZERO = np.float32(0)


class Linear(NamedTuple):
    """A matrix and a bias. The matrix starts with a deviation of gain / √inputs, and the bias at zero."""

    inputs: int
    outputs: int
    gain: float = math.sqrt(2)
    ramp: tuple[float, float, int] = (0, 0, 0)  # but the first biases go from one number to another, in so many steps


class Table(NamedTuple):
    """An embedding. It starts at zero, so a row that was never met in training changes nothing."""

    rows: int
    width: int


class Part(NamedTuple):
    """One `Linear` or `Table` as arrays in torch's own memory, for a pass by hand. A table has no bias to use."""

    weight: np.ndarray
    bias: np.ndarray
    of_weight: np.ndarray
    of_bias: np.ndarray

    def __call__(self, inputs: np.ndarray) -> np.ndarray:
        outputs = inputs @ self.weight.T
        outputs += self.bias
        return outputs

    def rectified(self, inputs: np.ndarray) -> np.ndarray:
        outputs = inputs @ self.weight.T
        _add_bias_and_rectify(outputs, self.bias)
        return outputs

    def note(self, inputs: np.ndarray, of_outputs: np.ndarray) -> None:
        """Overwrite its own gradients."""
        np.matmul(of_outputs.T, inputs, out=self.of_weight)
        self.of_bias[:] = np.ones(len(inputs), np.float32) @ of_outputs  # several times as quick as `sum`

    def back(self, inputs: np.ndarray, of_outputs: np.ndarray) -> np.ndarray:
        """`note`, and the gradient of its inputs."""
        self.note(inputs, of_outputs)
        return of_outputs @ self.weight


class Layer(Protocol):
    """A hidden layer, with as many outputs as inputs. `check_layer` compares its three forms."""

    parts: Mapping[str, Linear]
    memory_size: int

    def torch(self, parts: Mapping[str, Any], inputs: Any, memory: Any, first: Any) -> tuple[Any, Any]:
        """The outputs [time, slot, unit], and the last memory [slot, size]. Each part is an `nn.Linear`."""

    @staticmethod
    def step(weights: np.ndarray, inputs: np.ndarray, memory: np.ndarray, outputs: np.ndarray) -> None:
        """One step of one game, for numba. It moves `memory` on. `weights` are its parts in turn, for `linear`."""

    def batch(
        self, parts: Mapping[str, Part], inputs: np.ndarray, memory: np.ndarray, first: np.ndarray
    ) -> tuple[np.ndarray, Back]:
        """The outputs [row, unit], whose rows are the slots of each step in turn, and the way back."""


@kernel()
def _add_bias_and_rectify(outputs: Any, bias: Any) -> None:
    for row in range(len(outputs)):
        for unit in range(len(bias)):
            outputs[row, unit] = np.maximum(outputs[row, unit] + bias[unit], _ZERO)


@kernel()
def back_through_rectifier(of_outputs: Any, outputs: Any) -> None:
    for row in range(outputs.shape[0]):
        for unit in range(outputs.shape[1]):
            of_outputs[row, unit] *= np.float32(outputs[row, unit] > 0)
