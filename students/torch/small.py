"""The default network, sized for a CPU. Actors run it without torch, as `ued.students.compiled`."""

import math
from collections.abc import Mapping, Sequence

import torch
from torch import Tensor, nn

from ued.core import InputError
from ued.core.ranges import Width
from ued.core.world import PICTURE, Spec
from ued.students.compiled.layout import DIRECTION_WIDTH, ITEM_KINDS, SPECIES, SYMBOLS, direction_keys, pool_scale
from ued.students.torch.embeddings import look_up
from ued.students.torch.layers import MinGru, Shrink, TextLine, linear, scaled


class _Directions(nn.Module):
    """One small layer shared by the eight directions: what is learned about a foe to the north holds to the south."""

    def __init__(self, features: int, context: int) -> None:
        super().__init__()
        self.describe = linear(features, DIRECTION_WIDTH)
        self.species, self.symbols = nn.Embedding(SPECIES, DIRECTION_WIDTH), nn.Embedding(SYMBOLS, DIRECTION_WIDTH)
        # Starting at zero, a species never met in training is judged by its properties alone.
        nn.init.zeros_(self.species.weight)
        nn.init.zeros_(self.symbols.weight)
        self.query = linear(context, DIRECTION_WIDTH, gain=0.05)

    def forward(self, features: Tensor, neighbours: Tensor) -> Tensor:
        species, symbols = neighbours.long().unbind(-1)
        described = self.describe(features) + look_up(self.species.weight, species)
        return (described + look_up(self.symbols.weight, symbols)).relu()

    def move_logits(self, directions: Tensor, context: Tensor) -> Tensor:
        return (directions * self.query(context)[..., None, :]).sum(-1)


class _Items(nn.Module):
    """One small layer shared by the places, so that an item means the same wherever it lies."""

    def __init__(self, features: int, groups: Sequence[int], context: int) -> None:
        super().__init__()
        self._groups = list(groups)
        self.describe, self.kinds = linear(features, DIRECTION_WIDTH), nn.Embedding(ITEM_KINDS, DIRECTION_WIDTH)
        nn.init.zeros_(self.kinds.weight)
        self.query = linear(context, DIRECTION_WIDTH, gain=0.05)

    def forward(self, features: Tensor, kinds: Tensor) -> Tensor:
        described = (self.describe(features) + look_up(self.kinds.weight, kinds.long())).relu()
        return described * (kinds != 0)[..., None]

    def pools(self, items: Tensor) -> list[Tensor]:
        return [group.sum(-2) * pool_scale(group.shape[-2]) for group in items.split(self._groups, -2)]

    def place_logits(self, items: Tensor, context: Tensor) -> Tensor:
        return (items * self.query(context)[..., None, :]).sum(-1)


class Small(nn.Module):
    """Two layers around a gated memory, sized for a CPU.

    It reads the hero-centred part of a NetHack observation, or all of any other.
    """

    def __init__(
        self, spec: Spec, width: Width = 192, memory_size: Width = 96, message: bool = False, crossings: bool = False
    ) -> None:
        super().__init__()
        shapes = {name: shape for name, (shape, _) in spec.observation.items()}
        self.memory_size = memory_size
        self._moves = None if list(spec.moves) == sorted(spec.moves) else spec.moves
        self.directions = None
        self._direction_keys = direction_keys(spec, crossings)
        pictures = [name for name in shapes if name.startswith(PICTURE) and len(shapes[name]) == 3]
        self._pictures, self.shrink = pictures, nn.ModuleList(Shrink(shapes[name]) for name in pictures)
        if {"crop", "vitals", "directions", "neighbours"} <= shapes.keys():
            self._flat = ["crop", "vitals"]
            self.keys = [*self._flat, *self._direction_keys, "neighbours"]
            self.directions = _Directions(sum(shapes[key][-1] for key in self._direction_keys), width)
        else:
            self._flat = [name for name in shapes if name not in ("mask", *pictures)]
            self.keys = [*self._flat, *pictures]
        inputs = sum(math.prod(shapes[name]) for name in self._flat) + (8 * DIRECTION_WIDTH if self.directions else 0)
        inputs += sum(shrink.size for shrink in self.shrink)  # type: ignore[misc]
        self.items = _Items(shapes["items"][-1], spec.places, width) if spec.places else None
        self.keys = [*self.keys, *["items", "item_kinds"] * bool(spec.places)]
        self.encode = linear(inputs + len(spec.places) * DIRECTION_WIDTH, width)
        self.memory = MinGru(width, memory_size)
        self.combine = linear(width + memory_size, width)
        outputs = 2 * spec.actions if spec.continuous else spec.actions - sum(spec.places)
        self.policy, self.value = linear(width, outputs, gain=0.01), linear(width, 1, gain=0.1)
        if message and "message" not in shapes:
            raise InputError("student.network_options.message is set, but this world has no message line")
        self.message = TextLine(width) if message else None
        self.keys = [*self.keys, *["message"] * message]

    def forward(
        self, observation: Mapping[str, Tensor], memory: Tensor, first: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Inputs are [time, slot, ...]; `first` marks an episode's first step. Returns logits, values and memory."""
        parts = [scaled(observation[name]).reshape(*first.shape, -1) for name in self._flat]
        parts += [shrink(observation[name]) for name, shrink in zip(self._pictures, self.shrink, strict=True)]
        if self.directions:
            features = torch.cat([observation[key] for key in self._direction_keys], dim=-1)
            directions = self.directions(scaled(features), observation["neighbours"])
            parts.append(directions.flatten(2))
        if self.items:
            items = self.items(scaled(observation["items"]), observation["item_kinds"])
            parts += self.items.pools(items)
        present = self.perceive(self.encode(torch.cat(parts, dim=-1)), observation).relu()
        past = self.memory(present, memory, first)
        context = self.combine(torch.cat([present, past], dim=-1)).relu()
        logits = self.policy(context)
        if self.directions:
            moves = self.directions.move_logits(directions, context)
            if self._moves:
                moves = torch.stack([moves[..., direction] for direction in self._moves], -1)
            logits = logits + nn.functional.pad(moves, (0, logits.shape[-1] - 8))
        if self.items:
            logits = torch.cat([logits, self.items.place_logits(items, context)], -1)
        return logits, self.value(context).squeeze(-1), past[-1]

    def perceive(self, present: Tensor, observation: Mapping[str, Tensor]) -> Tensor:
        """Adds whatever else is read to the first layer."""
        return present + self.message(observation["message"]) if self.message else present
