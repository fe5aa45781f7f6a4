"""A residual convolutional network with an LSTM, after IMPALA's (Espeholt et al., 2018), sized for a GPU."""

import math
from collections.abc import Mapping

import torch
from torch import Tensor, nn

from ued.core.ranges import Depth, Width
from ued.core.world import Spec
from ued.students.layers.tensors import look_up, scaled
from ued.students.torch.modules import Glyphs, Lstm, TextLine, linear, window

_NEAR, _KINDS_OF_GROUND, _SMALL_PARTS = 9, 16, 64


class _Residual(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.inner, self.outer = (nn.Conv2d(channels, channels, 3, padding=1) for _ in range(2))

    def forward(self, image: Tensor) -> Tensor:
        return image + self.outer(self.inner(image.relu()).relu())


def _tower(inputs: int, channels: int, strides: tuple[int, ...], blocks: int) -> nn.Sequential:
    layers: list[nn.Module] = []
    for index, stride in enumerate(strides):
        layers.append(nn.Conv2d(channels if index else inputs, channels, 3, stride, padding=1))
        nn.init.kaiming_normal_(layers[-1].get_parameter("weight"), nonlinearity="linear")
        layers += [_Residual(channels) for _ in range(blocks)]
    return nn.Sequential(*layers, nn.ReLU(), nn.Flatten())


class Resnet(nn.Module):
    """Residual convolutions over the map and around the hero; the status, the pack and the message; and an LSTM."""

    def __init__(
        self, spec: Spec, channels: Width = 32, blocks: Depth = 1, width: Width = 512, memory_size: Width = 256
    ) -> None:
        super().__init__()
        self.keys = ["glyphs", "terrain", "visits", "searched", "status", "vitals", "inventory", "message"]
        self.memory_size, cell = 2 * memory_size, (channels + 1) // 2
        self.glyphs, self.ground = Glyphs(spec, cell, "resnet"), nn.Embedding(_KINDS_OF_GROUND, cell)
        self.marks = linear(4, cell, gain=1)
        self.whole, self.near = _tower(cell, channels, (2, 2, 2), blocks), _tower(cell, cell, (1,), blocks)
        self.vitals, self.pack = linear(spec.observation["vitals"][0][0], _SMALL_PARTS), linear(cell, _SMALL_PARTS)
        self.message = TextLine(_SMALL_PARTS)
        shrunk = math.prod(math.ceil(side / 8) for side in spec.observation["glyphs"][0])
        self.encode = linear(shrunk * channels + _NEAR**2 * cell + 3 * _SMALL_PARTS, width, gain=1)
        self.normalise, self.memory = nn.LayerNorm(width), Lstm(width, memory_size)
        self.policy = linear(width + memory_size, spec.actions, gain=0.01)
        self.value = linear(width + memory_size, 1, gain=0.1)

    def forward(
        self, observation: Mapping[str, Tensor], memory: Tensor, first: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        seen = {key: observation[key].flatten(0, 1) for key in self.keys}
        hero, (rows, columns) = seen["status"][:, :2], seen["glyphs"].shape[1:]
        across = torch.arange(columns, device=hero.device) - hero[:, 0, None, None]
        down = torch.arange(rows, device=hero.device)[:, None] - hero[:, 1, None, None]
        maps = [seen[key] for key in ("glyphs", "terrain", "visits", "searched")]
        maps += [offset.expand(-1, rows, columns) for offset in (across, down)]
        parts = [
            self.whole(self._cells(*maps)),
            self.near(self._cells(*(window(grid, hero, _NEAR) for grid in maps))),
            self.vitals(scaled(seen["vitals"])),
            self.pack(self.glyphs(seen["inventory"]).amax(1)),
            self.message(observation["message"]).flatten(0, 1),
        ]
        present = self.normalise(self.encode(torch.cat(parts, -1))).relu().unflatten(0, first.shape)
        past, memory = self.memory(present, memory, first)
        context = torch.cat([present, past], -1)
        return self.policy(context), self.value(context).squeeze(-1), memory

    def _cells(self, glyphs: Tensor, terrain: Tensor, *counts: Tensor) -> Tensor:
        """[item, channel, row, column]. `counts` are visits, turns searched, and the two offsets from the hero."""
        marks = torch.stack([count / (count.abs().float() + 4) for count in counts], -1)
        ground = look_up(self.ground.weight, terrain.int())
        return (self.glyphs(glyphs) + ground + self.marks(marks)).permute(0, 3, 1, 2)
