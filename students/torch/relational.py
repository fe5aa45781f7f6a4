"""Self-attention among the things on NetHack's screen, after Zambaldi et al. (2018)."""

import math
from collections.abc import Mapping

import torch
from torch import Tensor, nn

from ued.core import InputError
from ued.core.ranges import Depth, Width
from ued.core.world import Spec
from ued.students.torch.modules import Glyphs, linear
from ued.students.torch.small import Small

_FAR = 2**30


class _Attention(nn.Module):
    def __init__(self, size: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.project, self.tidy = linear(size, 3 * size, gain=1), nn.LayerNorm(3 * size)
        self.mlp = nn.Sequential(linear(size, size), nn.ReLU(), linear(size, size, gain=1))
        self.normalise = nn.LayerNorm(size)

    def forward(self, entities: Tensor, real: Tensor) -> tuple[Tensor, Tensor]:
        """entities: [item, entity, feature]. Also returns the weights [item, head, attending, attended]."""
        projected = self.tidy(self.project(entities)).unflatten(-1, (3, self.heads, -1))
        queries, keys, values = projected.permute(2, 0, 3, 1, 4)
        affinity = queries @ keys.mT / math.sqrt(keys.shape[-1])
        weights = affinity.masked_fill(~real[:, None, None], -math.inf).softmax(-1)
        return self.normalise(entities + self.mlp((weights @ values).transpose(1, 2).flatten(2))), weights


class Relational(Small):
    """The small network, with self-attention among the hero and the nearest monsters, items, doors and stairs."""

    def __init__(
        self,
        spec: Spec,
        entities: Width = 16,
        entity_size: Width = 32,
        heads: Depth = 2,
        blocks: Depth = 2,
        width: Width = 192,
        memory_size: Width = 96,
        message: bool = False,
    ) -> None:
        super().__init__(spec, width, memory_size, message)
        if entity_size % heads:
            raise InputError(f"student.network_options.entity_size={entity_size} must be a multiple of heads={heads}")
        self.glyphs, self.place = Glyphs(spec, entity_size, "relational"), linear(4, entity_size)
        self.entities, self.blocks = min(entities, math.prod(spec.observation["glyphs"][0])), blocks
        self.block, self.summarise = _Attention(entity_size, heads), linear(entity_size, width, gain=0.3)
        self.keys = [*self.keys, "glyphs", "status"]

    def perceive(self, present: Tensor, observation: Mapping[str, Tensor]) -> Tensor:
        entities, real, *_ = self._relate(observation)
        pooled = entities.masked_fill(~real[..., None], -math.inf).amax(1)
        return super().perceive(present, observation) + self.summarise(pooled).reshape(present.shape)

    def attention(self, observation: Mapping[str, Tensor]) -> tuple[Tensor, Tensor, int]:
        """Of the first item: weights [block, head, attending, attended], each entity's (x, y), the map's width."""
        _, real, cells, maps = self._relate(observation)
        count = int(real[0].sum())
        return torch.stack(maps)[:, 0, :, :count, :count], cells[0, :count], observation["glyphs"].shape[-1]

    def _relate(self, observation: Mapping[str, Tensor]) -> tuple[Tensor, Tensor, Tensor, list[Tensor]]:
        """The entities, nearest first; which are real and not padding; their cells; and each block's weights."""
        glyphs, hero = observation["glyphs"].flatten(0, 1).int(), observation["status"].flatten(0, 1)[:, :2].int()
        rows, columns = glyphs.shape[1:]
        x, y = (torch.arange(side, dtype=torch.int32, device=hero.device) for side in (columns, rows))
        squared = (x - hero[:, 0, None, None]).square() + (y[:, None] - hero[:, 1, None, None]).square()
        # The cell's own number breaks ties, which devices would otherwise break each in its own way.
        order = squared * (rows * columns) + (y[:, None] * columns + x)
        order = order.masked_fill(~self.glyphs.is_entity[glyphs] & (squared > 0), _FAR)
        nearest, numbers = order.flatten(1).topk(self.entities, largest=False)
        real, cells = nearest < _FAR, torch.stack([numbers % columns, numbers // columns], -1)
        offsets = (cells - hero[:, None]).float()
        places = torch.cat([offsets / 20, offsets / offsets.norm(dim=-1, keepdim=True).clamp(min=1)], -1)
        entities, maps = self.glyphs(glyphs.flatten(1).gather(1, numbers)) + self.place(places), []
        for _ in range(self.blocks):
            entities, weights = self.block(entities, real)
            maps.append(weights)
        return entities, real, cells, maps
