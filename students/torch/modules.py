"""Pieces that the torch networks share."""

import math
from collections.abc import Mapping

import torch
from torch import Tensor, nn

from ued.core import InputError
from ued.core.world import Spec
from ued.students.layers.senses import TRIPLES
from ued.students.layers.tensors import look_up, scaled
from ued.students.layers.weights import Linear, Table


def sum_by_counts(table: Tensor, indices: Tensor) -> Tensor:
    """The sum of the rows that each of `indices` [item, index] names, but for row 0, as one matrix product."""
    counts = torch.zeros(len(indices), len(table), device=table.device)
    return counts.scatter_add_(1, indices, (indices != 0).float()) @ table


def linear(inputs: int, outputs: int, gain: float = math.sqrt(2)) -> nn.Linear:
    layer = nn.Linear(inputs, outputs)
    nn.init.normal_(layer.weight, std=gain / math.sqrt(inputs))
    nn.init.zeros_(layer.bias)
    return layer


def add_parts(network: nn.Module, parts: Mapping[str, Linear | Table]) -> None:
    """Give it a module for each, under that dotted name."""
    for path, part in parts.items():
        owner = network
        *folders, name = path.split(".")
        for folder in folders:
            if folder not in dict(owner.named_children()):
                owner.add_module(folder, nn.Module())
            owner = owner.get_submodule(folder)
        if isinstance(part, Table):
            owner.add_module(name, table := nn.Embedding(*part))
            nn.init.zeros_(table.weight)
        else:
            owner.add_module(name, layer := linear(part.inputs, part.outputs, part.gain))
            layer.bias.data[: part.ramp[2]] = torch.linspace(*part.ramp)


class TextLine(nn.Module):
    """A line of text as a bag of hashed letter triples."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.triples = nn.EmbeddingBag(TRIPLES, width, mode="sum", padding_idx=0)
        nn.init.normal_(self.triples.weight[1:].data, std=0.03)

    def forward(self, message: Tensor) -> Tensor:
        letters = message.flatten(0, 1).long()
        triples = (letters[:, :-2] * 961 + letters[:, 1:-1] * 31 + letters[:, 2:]) % TRIPLES
        bags = self.triples(triples) if triples.is_cpu else sum_by_counts(self.triples.weight, triples)
        return bags.unflatten(0, message.shape[:2])


class Shrink(nn.Module):
    """4×4 convolutions of stride 2, until a picture [..., row, column, channel] is a few cells across."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        super().__init__()
        rows, columns, channels = shape
        self.layers = nn.ModuleList()
        while min(rows, columns) > 6:
            wider = min(16 * 2 ** len(self.layers), 64)
            self.layers.append(layer := nn.Conv2d(channels, wider, 4, stride=2, padding=1))
            nn.init.kaiming_normal_(layer.weight, nonlinearity="relu")
            rows, columns, channels = rows // 2, columns // 2, wider
        self.size = rows * columns * channels

    def forward(self, pictures: Tensor) -> Tensor:
        features = scaled(pictures).flatten(0, -4).permute(0, 3, 1, 2)
        for layer in self.layers:
            features = layer(features).relu()
        return features.reshape(*pictures.shape[:-3], -1)


class Lstm(nn.Module):
    """Its memory is the hidden state and then the cell. torch's own cannot begin an episode within a sequence."""

    def __init__(self, inputs: int, size: int) -> None:
        super().__init__()
        self.project, self.recur = linear(inputs, 4 * size, gain=1), nn.Linear(size, 4 * size, bias=False)

    def forward(self, inputs: Tensor, memory: Tensor, first: Tensor) -> tuple[Tensor, Tensor]:
        """Returns the output at each step, and the last memory."""
        (hidden, cell), outputs = memory.chunk(2, -1), []
        for now, keep in zip(self.project(inputs), ~first[..., None], strict=True):
            enter, forget, show, candidate = (now + self.recur(hidden * keep)).float().chunk(4, -1)
            cell = (forget + 1).sigmoid() * cell * keep + enter.sigmoid() * candidate.tanh()
            hidden = show.sigmoid() * cell.tanh()
            outputs.append(hidden)
        return torch.stack(outputs), torch.cat([hidden, cell], -1)


class Glyphs(nn.Module):
    """A vector for each glyph. Its own part starts at zero, so one never met is judged by its properties alone."""

    properties: Tensor
    is_entity: Tensor

    def __init__(self, spec: Spec, width: int, network: str) -> None:
        super().__init__()
        if spec.glyph_tables is None:
            raise InputError(f"the torch network {network} reads NetHack's glyphs, which this world does not show")
        for name, table in spec.glyph_tables().items():
            self.register_buffer(name, torch.from_numpy(table), persistent=False)
        self.own = nn.Parameter(torch.zeros(len(self.properties), width))
        self.describe = nn.Parameter(torch.randn(self.properties.shape[1], width) / 2)

    def forward(self, glyphs: Tensor) -> Tensor:
        glyphs = glyphs.int()
        if glyphs.numel() < len(self.own):
            return look_up(self.own, glyphs) + look_up(self.properties, glyphs) @ self.describe
        return look_up(self.own + self.properties @ self.describe, glyphs)


def window(grid: Tensor, centres: Tensor, side: int) -> Tensor:
    """The square around each (x, y) of `centres` [item, 2], from `grid` [item, row, column]. The edges repeat."""
    offsets = torch.arange(side, device=grid.device) - side // 2
    x, y = ((centres[:, axis, None] + offsets).clamp(0, grid.shape[2 - axis] - 1) for axis in (0, 1))
    return grid.flatten(1).gather(1, (y[:, :, None] * grid.shape[2] + x[:, None]).flatten(1)).unflatten(1, (side, side))
