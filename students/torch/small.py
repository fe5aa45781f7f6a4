"""The default network, sized for a CPU."""

import math
from collections.abc import Mapping

import torch
from torch import Tensor, nn

from ued.core import InputError
from ued.core.ranges import Count
from ued.core.world import Spec

_SPECIES, _SYMBOLS, _TRIPLES = 384, 80, 2048
_DIRECTION_WIDTH = 32


def _linear(inputs: int, outputs: int, gain: float = math.sqrt(2)) -> nn.Linear:
    layer = nn.Linear(inputs, outputs)
    nn.init.normal_(layer.weight, std=gain / math.sqrt(inputs))
    nn.init.zeros_(layer.bias)
    return layer


class MinGru(nn.Module):
    """A GRU whose gate reads only the input (Feng et al., 2024), so one matrix product covers all steps."""

    def __init__(self, inputs: int, size: int) -> None:
        super().__init__()
        self.project = _linear(inputs, 2 * size, gain=1)
        with torch.no_grad():
            self.project.bias[:size] = torch.linspace(-3, 2, size)  # from slow units to fast ones

    def forward(self, inputs: Tensor, memory: Tensor, first: Tensor) -> Tensor:
        """inputs: [time, slot, inputs]. memory: [slot, size]. Returns the memory after each step."""
        gate, candidate = self.project(inputs).chunk(2, dim=-1)
        gate = gate.sigmoid()
        states = []
        for keep, new in zip((1 - gate) * ~first[..., None], gate * candidate, strict=True):
            memory = torch.addcmul(new, keep, memory)
            states.append(memory)
        return torch.stack(states)


class _Directions(nn.Module):
    """One small layer shared by the eight directions: what is learned about a foe to the north holds to the south."""

    def __init__(self, features: int, context: int) -> None:
        super().__init__()
        self.describe = _linear(features, _DIRECTION_WIDTH)
        self.species, self.symbols = nn.Embedding(_SPECIES, _DIRECTION_WIDTH), nn.Embedding(_SYMBOLS, _DIRECTION_WIDTH)
        # Starting at zero, a species never met in training is judged by its properties alone.
        nn.init.zeros_(self.species.weight)
        nn.init.zeros_(self.symbols.weight)
        self.query = _linear(context, _DIRECTION_WIDTH, gain=0.05)

    def forward(self, features: Tensor, neighbours: Tensor) -> Tensor:
        species, symbols = neighbours.long().unbind(-1)
        return (self.describe(features) + self.species(species) + self.symbols(symbols)).relu()

    def move_logits(self, directions: Tensor, context: Tensor) -> Tensor:
        return (directions * self.query(context)[..., None, :]).sum(-1)


class _Message(nn.Module):
    """The message line as a bag of hashed letter triples."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.triples = nn.EmbeddingBag(_TRIPLES, width, mode="sum", padding_idx=0)
        nn.init.normal_(self.triples.weight[1:].data, std=0.03)

    def forward(self, message: Tensor) -> Tensor:
        letters = message.flatten(0, 1).long()
        triples = (letters[:, :-2] * 961 + letters[:, 1:-1] * 31 + letters[:, 2:]) % _TRIPLES
        return self.triples(triples).unflatten(0, message.shape[:2])


class Small(nn.Module):
    """Two layers around a gated memory, sized for a CPU.

    It reads the hero-centred part of a NetHack observation, or all of any other.
    """

    def __init__(self, spec: Spec, width: Count = 192, memory_size: Count = 96, message: bool = False) -> None:
        super().__init__()
        shapes = {name: shape for name, (shape, _) in spec.observation.items()}
        self.memory_size = memory_size
        self.directions = None
        if {"crop", "vitals", "directions", "neighbours"} <= shapes.keys():
            self._flat = ["crop", "vitals"]
            self.keys = [*self._flat, "directions", "neighbours"]
            self.directions = _Directions(shapes["directions"][-1], width)
        else:
            self.keys = self._flat = [name for name in shapes if name != "mask"]
        inputs = sum(math.prod(shapes[name]) for name in self._flat) + (8 * _DIRECTION_WIDTH if self.directions else 0)
        self.encode = _linear(inputs, width)
        self.memory = MinGru(width, memory_size)
        self.combine = _linear(width + memory_size, width)
        self.policy, self.value = _linear(width, spec.actions, gain=0.01), _linear(width, 1, gain=0.1)
        if message and "message" not in shapes:
            raise InputError("student.network_options.message is set, but this world has no message line")
        self.message = _Message(width) if message else None
        self.keys = [*self.keys, *["message"] * message]

    def forward(
        self, observation: Mapping[str, Tensor], memory: Tensor, first: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Inputs are [time, slot, ...]; `first` marks an episode's first step. Returns logits, values and memory."""
        parts = [_scaled(observation[name]).reshape(*first.shape, -1) for name in self._flat]
        if self.directions:
            directions = self.directions(_scaled(observation["directions"]), observation["neighbours"])
            parts.append(directions.flatten(2))
        present = self.encode(torch.cat(parts, dim=-1))
        present = (present + self.message(observation["message"]) if self.message else present).relu()
        past = self.memory(present, memory, first)
        context = self.combine(torch.cat([present, past], dim=-1)).relu()
        logits = self.policy(context)
        if self.directions:
            logits = logits + nn.functional.pad(
                self.directions.move_logits(directions, context), (0, logits.shape[-1] - 8)
            )
        return logits, self.value(context).squeeze(-1), past[-1]


def _scaled(array: Tensor) -> Tensor:
    return array.float().mul_(1 / 255) if array.dtype == torch.uint8 else array.float()
