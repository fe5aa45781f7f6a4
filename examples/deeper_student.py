"""A layer and a feature of your own, on the fast path.

ued train puzzles student.network=examples/deeper_student.py:Deeper features=examples/deeper_student.py:lava_in_view
"""

import numpy as np

from ued.nethack.glyphs import Terrain
from ued.students.layers import Linear, check_layer, linear, rectify, scratch
from ued.students.torch.small import Small


def lava_in_view(game):
    """From 0 to 1. `game` has the keys of the observation as its attributes."""
    return min(np.sum(game.terrain == Terrain.LAVA.value) / 20, 1)


class Residual:
    """inputs + outer(relu(inner(inputs))), with no memory."""

    memory_size = 0

    def __init__(self, width):
        self.parts = {"inner": Linear(width, width), "outer": Linear(width, width, gain=0.1)}

    def torch(self, parts, inputs, memory, first):
        return inputs + parts["outer"](parts["inner"](inputs).relu()), memory

    @staticmethod
    def step(weights, inputs, memory, outputs):
        hidden = scratch(len(inputs))
        size = linear(weights, inputs, hidden)
        rectify(hidden)
        linear(weights[size:], hidden, outputs)
        for unit in range(len(outputs)):
            outputs[unit] += inputs[unit]

    def batch(self, parts, inputs, memory, first):
        hidden = parts["inner"].rectified(inputs)

        def back(of_outputs):
            of_hidden = parts["outer"].back(hidden, of_outputs) * (hidden > 0)
            return of_outputs + parts["inner"].back(inputs, of_hidden)

        return inputs + parts["outer"](hidden), back


class Deeper(Small):
    def hidden_layers(self, width, memory_size, recurrent_layers):
        return [*super().hidden_layers(width, memory_size, recurrent_layers), Residual(width)]


if __name__ == "__main__":
    check_layer(Residual(40), 40)
    print("Its three forms agree.")
