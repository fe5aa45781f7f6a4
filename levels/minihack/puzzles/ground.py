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


class Chain(NamedTuple):
    rooms: list[Room]
    gaps: list[Room]  # gap i leads from room i to the next
    headings: list[Cell]  # of each gap


def cells_of(room: Room) -> list[Cell]:
    return [(x, y) for y in range(room.y, room.y + room.height) for x in range(room.x, room.x + room.width)]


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


def _extend(chain: Chain, joint: Joint, sides: tuple[int, int], rng: np.random.Generator) -> None:
    earlier = [*chain.rooms[:-1], *chain.gaps]
    for _ in range(_TRIES):
        heading = pick(rng, STRAIGHT)
        gap, room = _beyond(chain.rooms[-1], heading, joint, sides, rng)
        if not any(_touch(gap, other) or _touch(room, other) for other in earlier):
            chain.rooms.append(room)
            chain.gaps.append(gap)
            chain.headings.append(heading)
            return
    raise NoRoom


def lay_out(joints: Sequence[Joint], sides: tuple[int, int], lit: bool, rng: np.random.Generator) -> tuple[Draft, Chain]:
    """Anywhere on the screen. Raises NoRoom if the chain crosses itself or does not fit."""
    chain = Chain([Room(0, 0, between(rng, *sides), between(rng, *sides))], [], [])
    for joint in joints:
        _extend(chain, joint, sides, rng)
    right = max(room.x + room.width for room in chain.rooms)
    bottom = max(room.y + room.height for room in chain.rooms)
    dx = between(rng, 1 - min(room.x for room in chain.rooms), MAX_WIDTH - 1 - right)
    dy = between(rng, 1 - min(room.y for room in chain.rooms), MAX_HEIGHT - 1 - bottom)
    for parts in (chain.rooms, chain.gaps):
        parts[:] = [Room(x + dx, y + dy, width, height, lit) for x, y, width, height, _ in parts]
    draft = Draft.solid(right + dx + 1, bottom + dy + 1)
    draft.rooms = [*chain.rooms, *chain.gaps]
    for part in draft.rooms:
        draft.fill(part, WALL, margin=1)
    for room in chain.rooms:
        draft.fill(room, FLOOR)
    for gap, joint in zip(chain.gaps, joints, strict=True):
        draft.fill(gap, joint.tile)
    return draft, chain
