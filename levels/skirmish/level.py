"""A battle as an immutable value."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ued.core import LevelError
from ued.core.errors import suggest
from ued.core.saved import saved_as
from ued.levels.formats import JsonLevel

KINDS = ("marine", "marauder", "stalker", "zealot", "zergling", "hydralisk")  # in SMAX's order
FIELD = 32  # its side. A unit that touches the edge dies.
MAX_ARMY = 40


class Unit(NamedTuple):
    kind: str
    x: float  # eastwards
    y: float  # northwards


Army = tuple[Unit, ...]


def _checked(units: Sequence[Sequence[object]]) -> Army:
    if not 1 <= len(units) <= MAX_ARMY:
        raise LevelError(f"an army has from 1 to {MAX_ARMY} units, not {len(units)}")
    army = tuple(Unit(str(kind), float(x), float(y)) for kind, x, y in units)  # type: ignore[arg-type]
    for unit in army:
        if unit.kind not in KINDS:
            raise LevelError(f"unknown kind of unit '{unit.kind}'. {suggest(unit.kind, KINDS)}")
        if not (math.isfinite(unit.x) and math.isfinite(unit.y)):
            raise LevelError(f"a {unit.kind} stands at ({unit.x}, {unit.y}), which is no place")
    return army


@saved_as("battle")
@dataclass(frozen=True)
class Battle(JsonLevel):
    allies: Army
    enemies: Army
    name: str = ""

    domain = "skirmish"

    def __post_init__(self) -> None:
        object.__setattr__(self, "allies", _checked(self.allies))
        object.__setattr__(self, "enemies", _checked(self.enemies))

    def picture(self) -> np.ndarray:
        from ued.levels.skirmish.drawing import Figure, draw_field

        sides = enumerate((self.allies, self.enemies))
        return draw_field([Figure(*unit, is_enemy=bool(side)) for side, army in sides for unit in army], FIELD)

    def __str__(self) -> str:
        counts = (Counter(unit.kind for unit in army) for army in (self.allies, self.enemies))
        return " against ".join(", ".join(f"{number} {kind}" for kind, number in army.items()) for army in counts)
