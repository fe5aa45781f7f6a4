"""A chain of rooms, each of which lies in any direction from the last, with a gap between them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ued.levels.minihack.draft import STRAIGHT, Draft, NoRoom, between, pick
from ued.levels.minihack.level import MAX_HEIGHT, MAX_WIDTH, Room
from ued.levels.minihack.tiles import FLOOR, WALL, Cell

_TRIES = 8  # to add one room


class Joint(NamedTuple):
    """What is wanted between two rooms."""

    tile: str
    thickness: int
    is_wide: bool  # as wide as both rooms, or else one cell


class Crossing(NamedTuple):
    """Two rooms, and the gap between them."""

    near: Room
    gap: Room
    far: Room
    heading: Cell

    def ahead(self, cell: Cell, steps: int) -> Cell:
        return cell[0] + steps * self.heading[0], cell[1] + steps * self.heading[1]

    def brink(self, rng: np.random.Generator) -> Cell:
        """A cell of the near room from which one step ahead enters the gap."""
        behind = [self.ahead(cell, -1) for cell in cells_of(self.gap)]
        return pick(rng, [cell for cell in behind if self.near.holds(*cell)])


def cells_of(room: Room) -> list[Cell]:
    return [(x, y) for y in range(room.y, room.y + room.height) for x in range(room.x, room.x + room.width)]


def inside(room: Room) -> Room:
    """Clear of its walls, so that there is always a way round."""
    return Room(room.x + 1, room.y + 1, room.width - 2, room.height - 2)


def _flipped(room: Room) -> Room:
    return Room(room.y, room.x, room.height, room.width)


def _beyond(room: Room, heading: Cell, joint: Joint, sides: tuple[int, int], rng: np.random.Generator) -> list[Room]:
    """The gap, and the next room."""
    if heading[1]:
        return [_flipped(each) for each in _beyond(_flipped(room), heading[::-1], joint, sides, rng)]
    length = between(rng, *sides)
    gap_x = room.x + room.width if heading[0] > 0 else room.x - joint.thickness
    next_x = gap_x + joint.thickness if heading[0] > 0 else gap_x - length
    if joint.is_wide:
        return [Room(gap_x, room.y, joint.thickness, room.height), Room(next_x, room.y, length, room.height)]
    row = between(rng, room.y, room.y + room.height - 1)
    height = between(rng, *sides)
    return [Room(gap_x, row, joint.thickness, 1), Room(next_x, between(rng, row - height + 1, row), length, height)]


def _touch(first: Room, second: Room) -> bool:
    """Whether no wall would fit between them."""
    side_by_side = first.x <= second.x + second.width and second.x <= first.x + first.width
    return side_by_side and first.y <= second.y + second.height and second.y <= first.y + first.height


def _extend(parts: list[Room], joint: Joint, sides: tuple[int, int], rng: np.random.Generator) -> Cell:
    """Add a gap and a room after the last room, and return their heading."""
    for _ in range(_TRIES):
        heading = pick(rng, STRAIGHT)
        added = _beyond(parts[-1], heading, joint, sides, rng)
        if not any(_touch(new, old) for new in added for old in parts[:-1]):
            parts += added
            return heading
    raise NoRoom


def lay_out(
    joints: Sequence[Joint], sides: tuple[int, int], lit: bool, rng: np.random.Generator
) -> tuple[Draft, list[Crossing]]:
    """Anywhere on the screen. Raises NoRoom if the chain crosses itself or does not fit."""
    parts = [Room(0, 0, between(rng, *sides), between(rng, *sides))]  # rooms and gaps in turn
    headings = [_extend(parts, joint, sides, rng) for joint in joints]
    right = max(part.x + part.width for part in parts)
    bottom = max(part.y + part.height for part in parts)
    dx = between(rng, 1 - min(part.x for part in parts), MAX_WIDTH - 1 - right)
    dy = between(rng, 1 - min(part.y for part in parts), MAX_HEIGHT - 1 - bottom)
    draft = Draft.solid(right + dx + 1, bottom + dy + 1)
    draft.rooms = parts = [Room(x + dx, y + dy, width, height, lit) for x, y, width, height, _ in parts]
    for part in parts:
        draft.fill(part, WALL, margin=1)
    for room in parts[::2]:
        draft.fill(room, FLOOR)
    for gap, joint in zip(parts[1::2], joints, strict=True):
        draft.fill(gap, joint.tile)
    return draft, list(map(Crossing, parts[::2], parts[1::2], parts[2::2], headings))
