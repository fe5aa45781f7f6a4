"""What each rung allows. docs/puzzles.md shows this table."""

from typing import Literal, NamedTuple


class Rung(NamedTuple):
    max_steps: int
    item_lies: Literal["in the pack", "underfoot", "anywhere"]
    sides: tuple[int, int]  # of a room's floor, from and to
    thickness: int = 1  # of an obstacle, at most
    any_role: bool = False
    decoys: int = 0  # other items, at most
    dangers: int = 0  # weak monsters, and likewise cells of lava, at most
    more_rooms: int = 0  # at most
    dark: float = 0.0  # the share of puzzles
    obstacles: int = 1


RUNGS = (
    Rung(12, "in the pack", (1, 2)),
    Rung(24, "in the pack", (2, 4), any_role=True),
    Rung(40, "underfoot", (3, 5), 2, any_role=True),
    Rung(70, "anywhere", (3, 8), 2, any_role=True),
    Rung(150, "anywhere", (3, 14), 2, any_role=True, decoys=1, dangers=2, more_rooms=1, dark=0.2),
    Rung(200, "anywhere", (3, 10), 2, any_role=True, decoys=2, dangers=3, more_rooms=2, dark=0.2, obstacles=2),
)
