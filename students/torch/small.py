"""The default network, sized for a CPU. Actors run its layers without torch."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

from ued.core.ranges import Depth, Width
from ued.core.world import Spec
from ued.students.layers import Layer, Recurrent
from ued.students.layers.heads import Heads
from ued.students.layers.senses import Senses, pictures_of
from ued.students.layers.stack import Stack
from ued.students.torch.modules import Shrink, TextLine, add_parts


class Small(nn.Module):
    """A first layer and gated memories, sized for a CPU.

    It reads the hero-centred part of a NetHack observation, or all of any other.
    """

    def __init__(
        self,
        spec: Spec,
        width: Width = 192,
        memory_size: Width = 96,
        message: bool = False,
        crossings: bool = False,
        recurrent_layers: Depth = 1,
    ) -> None:
        super().__init__()
        self._pictures = pictures_of(spec)
        shrinks = [Shrink(spec.observation[name][0]) for name in self._pictures]
        self.shrink = nn.ModuleList(shrinks)
        senses = Senses(spec, width, message, crossings, sum(shrink.size for shrink in shrinks))
        self.stack = Stack(senses, self.hidden_layers(width, memory_size, recurrent_layers), Heads(spec, width))
        self.keys = list(senses.keys)
        self.memory_size = self.stack.memory_size
        add_parts(self, self.stack.parts)
        self.message = TextLine(width) if message else None
        self._as_built = self._members()

    def hidden_layers(self, width: int, memory_size: int, recurrent_layers: int) -> list[Layer]:
        """A subclass may choose others, and stays as quick."""
        return [Recurrent(width, memory_size) for _ in range(recurrent_layers)]

    def forward(
        self, observation: Mapping[str, Tensor], memory: Tensor, first: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Inputs are [time, slot, ...]; `first` marks an episode's first step. Returns logits, values and memory."""
        stack = self.stack
        parts = {name: self.get_submodule(name) for name in stack.parts}
        pictures = [shrink(observation[name]) for name, shrink in zip(self._pictures, self.shrink, strict=True)]
        outputs, directions, items = stack.senses.torch(parts, observation, pictures)
        outputs = self.perceive(outputs, observation).relu()
        memories = list(memory.split(stack.memory_sizes or [0], -1))
        for index, (layer, own_parts) in enumerate(zip(stack.hidden, stack.parts_of_layers(parts), strict=True)):
            outputs, memories[index] = layer.torch(own_parts, outputs, memories[index], first)
        return *stack.heads.torch(parts, outputs, directions, items), torch.cat(memories, -1)

    def perceive(self, present: Tensor, observation: Mapping[str, Tensor]) -> Tensor:
        """Adds whatever else is read to the first layer."""
        return present + self.message(observation["message"]) if self.message else present

    def _members(self) -> list[object]:
        hooks = [hook for each in self.modules() for hook in (*each._forward_hooks, *each._forward_pre_hooks)]
        return [*map(type, self.modules()), *((each.shape, each.requires_grad) for each in self.parameters()), *hooks]

    def is_its_stack(self) -> bool:
        """Whether its layers are all that it computes, whatever its class."""
        is_same_code = type(self).forward is Small.forward and type(self).perceive is Small.perceive
        return is_same_code and self._members() == self._as_built and self.stack.senses.has_directions


def stack_of(network: nn.Module) -> Stack | None:
    """That of a network which can take the fast path."""
    return network.stack if isinstance(network, Small) and network.is_its_stack() else None
