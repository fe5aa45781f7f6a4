"""What each rung allows, which docs/frontier.md shows as a table, and what each obstacle is made of there."""

from typing import Literal, NamedTuple

import numpy as np

from ued.levels.minihack.draft import Draft, NoRoom, between, pick
from ued.levels.minihack.level import BOULDER, MONSTER, OBJECT, TRAP, Placed
from ued.levels.minihack.level_file import SLEEPER
from ued.levels.minihack.puzzles.ground import Crossing, Joint, cells_of, inside
from ued.levels.minihack.tiles import BARS, FLOOR, LAVA, LOCKED_DOOR, WALL, WATER

Obstacle = Literal["lava", "water", "rock", "door", "strong door", "bars", "traps", "foe"]

_TRAPS = ("spiked pit", "bear", "land mine")
_FOES = ("mumak", "owlbear", "leocrotta", "carnivorous ape", "minotaur", "mastodon", "jabberwock")
_BEFORE_A_FOE = 2  # cells of its passage at least
_BEHIND_A_FOE = 4  # cells of its passage at least, or a ray would bounce back at the hero
_ON_THE_STAIRS = 0.3  # the share of foes, once items must be fetched
_AWAKE = 0.3  # the share of foes, once there are other dangers
_BOULDERS = 3, 6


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


def joint_of(obstacle: Obstacle, rung: Rung, rng: np.random.Generator) -> Joint:
    thickness = between(rng, 1, rung.thickness)
    match obstacle:
        case "lava":
            return Joint(LAVA, thickness, is_wide=True)
        case "water":  # a hero would crawl out of a single cell on its far side
            return Joint(WATER, 1 + max(thickness, between(rng, 1, rung.thickness)), is_wide=True)
        case "rock":
            return Joint(WALL, thickness, is_wide=True)
        case "door" | "strong door":
            return Joint(LOCKED_DOOR, 1, is_wide=False)
        case "bars":
            return Joint(BARS, 1, is_wide=True)
        case "traps":
            return Joint(FLOOR, thickness + 2, is_wide=True)
        case "foe":
            return Joint(FLOOR, _BEFORE_A_FOE + _BEHIND_A_FOE + between(rng, 1, 2 * rung.sides[1] - 3), is_wide=False)


def sides_for(obstacle: Obstacle, rung: Rung) -> tuple[int, int]:
    """Boulders need space to be pushed in."""
    least, most = rung.sides
    return (least + 2, most + 2) if obstacle == "water" and not rung.is_face_to_face else rung.sides


def stand_before(draft: Draft, obstacle: Obstacle, crossing: Crossing, rng: np.random.Generator) -> None:
    """Put the hero face to face with it, and the stairs close behind."""
    draft.start = crossing.brink(rng)
    if obstacle == "water":
        draft.start = crossing.ahead(draft.start, -1)  # behind a boulder
        if not crossing.near.holds(*draft.start):
            raise NoRoom
    if obstacle == "foe":
        draft.stairs = crossing.ahead(draft.start, _BEFORE_A_FOE + 2)


def furnish(draft: Draft, obstacle: Obstacle, crossing: Crossing, rung: Rung, rng: np.random.Generator) -> None:
    if obstacle == "traps":
        trap = pick(rng, _TRAPS)
        draft.things += [Placed(TRAP, trap, *cell) for cell in cells_of(crossing.gap)]
    elif obstacle == "water" and rung.is_face_to_face:
        draft.place(OBJECT, BOULDER, crossing.ahead(draft.start, 1))
    elif obstacle == "water":
        for _ in range(between(rng, *_BOULDERS)):
            draft.place(OBJECT, BOULDER, draft.free_floor(rng, inside(crossing.near)))
    elif obstacle == "foe":
        _post_foe(draft, crossing, rung, rng)


def _post_foe(draft: Draft, crossing: Crossing, rung: Rung, rng: np.random.Generator) -> None:
    length = max(crossing.gap.width, crossing.gap.height)
    post = crossing.ahead(crossing.brink(rng), between(rng, 1 + _BEFORE_A_FOE, length - _BEHIND_A_FOE))
    if rung.item_lies == "anywhere" and crossing.far.holds(*draft.stairs) and rng.random() < _ON_THE_STAIRS:
        post = draft.stairs
    is_awake = rung.dangers > 0 and rng.random() < _AWAKE
    draft.things.append(Placed(MONSTER if is_awake else SLEEPER, pick(rng, _FOES), *post))
