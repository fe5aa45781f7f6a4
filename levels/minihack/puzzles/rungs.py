"""What each rung allows. docs/puzzles.md shows this table."""

from typing import Literal, NamedTuple


class Rung(NamedTuple):
    max_steps: int
    item_lies: Literal["in the pack", "underfoot", "anywhere"]
    sides: tuple[int, int]  # of a room's floor, from and to
    thickness: int = 1  # of an obstacle, at most
    is_face_to_face: bool = False  # a Valkyrie begins at the obstacle; otherwise any role begins anywhere
    known: float = 0.0  # the share of puzzles whose item is identified
    decoys: int = 0  # other items, at most
    dangers: int = 0  # weak monsters, and likewise cells of lava, at most
    more_rooms: int = 0  # at most
    dark: float = 0.0  # the share of puzzles, and likewise of those whose walls are lava
    obstacles: int = 1


RUNGS = (
    Rung(12, "in the pack", (1, 2), is_face_to_face=True, known=1.0),
    Rung(30, "in the pack", (2, 4), known=0.5),
    Rung(50, "underfoot", (3, 5), 2, known=0.25),
    Rung(80, "anywhere", (3, 8), 2),
    Rung(150, "anywhere", (3, 14), 2, decoys=1, dangers=2, more_rooms=1, dark=0.2),
    Rung(200, "anywhere", (3, 10), 2, decoys=2, dangers=3, more_rooms=2, dark=0.2, obstacles=2),
)
