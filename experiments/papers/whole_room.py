"""A network that sees all of a 7×7 room and nothing else, as the student of ACCEL's lava grid does.

The built-in networks are also told the bearing of the stairs, which leaves little to learn there.
"""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

from ued.core.world import Spec
from ued.nethack.glyphs import Terrain
from ued.students.torch.modules import linear, window

SIDE = 13  # holds the room from any of its corners
GROUNDS = (Terrain.WALL, Terrain.LAVA, Terrain.STAIRS_DOWN)


class WholeRoom(nn.Module):
    keys, memory_size = ("terrain", "status"), 0

    def __init__(self, spec: Spec, width: int = 128) -> None:
        super().__init__()
        self.body = nn.Sequential(linear(SIDE**2 * len(GROUNDS), width), nn.ReLU(), linear(width, width), nn.ReLU())
        self.policy, self.value = linear(width, spec.actions, gain=0.01), linear(width, 1, gain=0.1)

    def forward(
        self, observation: Mapping[str, Tensor], memory: Tensor, first: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        hero = observation["status"].flatten(0, 1)[:, :2]
        around = window(observation["terrain"].flatten(0, 1), hero, SIDE)
        planes = torch.stack([around == ground for ground in GROUNDS], -1)
        features = self.body(planes.reshape(*first.shape, -1).float())
        return self.policy(features), self.value(features).squeeze(-1), memory
