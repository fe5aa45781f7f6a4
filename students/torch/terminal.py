"""A network that reads only the terminal, which is all that a ttyrec holds."""

from collections.abc import Mapping

from torch import Tensor, nn

from ued.core import InputError
from ued.core.ranges import Depth, Width
from ued.core.world import Spec
from ued.students.layers import Recurrent
from ued.students.layers.tensors import look_up
from ued.students.torch.modules import TextLine, add_parts, linear, window

_CELL, _LETTERS, _COLOURS = 8, 256, 32


class Terminal(nn.Module):
    """The cells around the cursor, the top line and the status lines. For ttyrecs and the keyboard."""

    def __init__(self, spec: Spec, side: Depth = 11, width: Width = 192, memory_size: Width = 96) -> None:
        super().__init__()
        if "screen" not in spec.observation:
            raise InputError("the network terminal reads the screen, which is shown only with actions=keyboard")
        self.keys, self.side, self.memory_size = ["screen", "colours", "cursor"], side, memory_size
        self.letters, self.colours = nn.Embedding(_LETTERS, _CELL), nn.Embedding(_COLOURS, _CELL)
        self.encode, self.top, self.bottom = linear(side**2 * _CELL, width, gain=0.7), TextLine(width), TextLine(width)
        self._recurrent = Recurrent(width, memory_size)
        add_parts(self, self._recurrent.parts)
        self.policy, self.value = linear(width, spec.actions, gain=0.01), linear(width, 1, gain=0.1)

    def forward(
        self, observation: Mapping[str, Tensor], memory: Tensor, first: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        screen, cursor = observation["screen"], observation["cursor"].flatten(0, 1).flip(-1).long()
        letters, colours = (window(observation[key].flatten(0, 1), cursor, self.side).int() for key in self.keys[:2])
        cells = look_up(self.letters.weight, letters) + look_up(self.colours.weight, colours % _COLOURS)
        # Blanks are left out, or their one triple would drown the words.
        top, bottom = (lines.flatten(2) for lines in (screen[:, :, :1], screen[:, :, -2:]))
        words = self.top(top * (top != ord(" "))) + self.bottom(bottom * (bottom != ord(" ")))
        present = (self.encode(cells.reshape(*first.shape, -1)) + words).relu()
        parts = {name: self.get_submodule(name) for name in self._recurrent.parts}
        context, memory = self._recurrent.torch(parts, present, memory, first)
        return self.policy(context), self.value(context).squeeze(-1), memory
