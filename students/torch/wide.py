"""The GPU preset's network. Its cost is a few large matrix products, and it embeds no cell of the map."""

from collections.abc import Mapping

import torch
from torch import Tensor

from ued.core import InputError
from ued.core.ranges import Depth, Width
from ued.core.world import Spec
from ued.students.torch.modules import linear
from ued.students.torch.small import Small

_PATCH, _PATCHES = (3, 5), (7, 9)  # rows and columns: of the cells in a patch, and of the patches around the hero
_WALLS, _GROUND, _WAYS, _STAIRS, _HAZARDS = 1, 4, 5, 9, 10  # where each kind begins among the values of `terrain`
_KINDS = _WALLS, _GROUND, _WAYS, _STAIRS, _HAZARDS


def coarse_map(terrain: Tensor, hero: Tensor) -> Tensor:
    """[item, kind, row, column]: how much of each patch is of each kind, from 0 to 1. Off the map is wall."""
    padding = [size * count // 2 for size, count in zip(_PATCH, _PATCHES, strict=True)]
    padded = torch.nn.functional.pad(terrain, (padding[1], padding[1], padding[0], padding[0]), value=_WALLS)
    down, across = (torch.arange(2 * side + 1, device=terrain.device) for side in padding)
    x, y = (hero[:, axis, None, None].clamp(0, terrain.shape[2 - axis] - 1) for axis in (0, 1))
    cells = (y + down[:, None]) * padded.shape[2] + x + across
    around = padded.flatten(1).gather(1, cells.flatten(1)).view(cells.shape)
    at_least = torch.stack([around >= kind for kind in _KINDS], 1).float()
    shares = torch.nn.functional.avg_pool2d(at_least, _PATCH)
    # The root keeps a single cell, such as the stairs, from being lost in its patch.
    return torch.cat([shares[:, :-1] - shares[:, 1:], shares[:, -1:]], 1).clamp(min=0).sqrt()


class Wide(Small):
    """The small network made wide, which also reads the pack and a coarse map. For a GPU."""

    properties: Tensor

    def __init__(
        self,
        spec: Spec,
        width: Width = 768,
        memory_size: Width = 384,
        message: bool = False,
        crossings: bool = False,
        recurrent_layers: Depth = 1,
    ) -> None:
        super().__init__(spec, width, memory_size, message, crossings, recurrent_layers)
        if spec.glyph_tables is None:
            raise InputError("the torch network wide reads NetHack's map and pack, which this world does not show")
        properties = torch.from_numpy(spec.glyph_tables()["properties"])
        # The last glyph is an empty place in the pack, which then counts for nothing.
        self.register_buffer("properties", properties - properties[-1], persistent=False)
        self.pack = linear(properties.shape[1], width, gain=0.3)
        self.map = linear(len(_KINDS) * _PATCHES[0] * _PATCHES[1], width, gain=0.3)
        self.keys = [*self.keys, "terrain", "status", "inventory"]

    def perceive(self, present: Tensor, observation: Mapping[str, Tensor]) -> Tensor:
        terrain, status, inventory = (observation[key].flatten(0, 1) for key in ("terrain", "status", "inventory"))
        held = torch.nn.functional.embedding(inventory.int(), self.properties).sum(1).clamp(0, 1)
        seen = self.map(coarse_map(terrain, status[:, :2]).flatten(1)) + self.pack(held)
        return super().perceive(present, observation) + seen.view(present.shape)
