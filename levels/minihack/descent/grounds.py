"""A floor's ground: rooms, a cavern or a maze, and the edits that change single cells."""

from collections.abc import Callable
from typing import Literal

import numpy as np

from ued.levels.minihack.draft import Draft, attempt, between, pick
from ued.levels.minihack.dungeon import layout
from ued.levels.minihack.level import Cell, Room
from ued.levels.minihack.tiles import FLOOR, LAVA, WALL, WATER

Layout = Literal["rooms", "cavern", "maze"]
_MAZE_LOOPS = 0.1  # walls taken out, for each junction


def _rooms(draft: Draft, rng: np.random.Generator, size: int) -> Draft:
    layout.new_room(draft, rng, between(rng, 3, 13), between(rng, 2, 6))
    layout.add_rooms(draft, rng, size, tries=3 * size)
    joins = len(draft.rooms) - 1
    for edit, count in ((layout.add_corridor, 0.4 * joins), (layout.add_dead_end, 0.1 * joins)):
        for _ in range(rng.poisson(count)):
            draft = attempt(edit, draft, rng)
    return draft


def _cavern(draft: Draft, rng: np.random.Generator, size: int) -> Draft:
    layout.roughen(draft, rng, layout.new_room(draft, rng, 8 + 7 * size, between(rng, 8, 17)))
    return draft


def _wander(draft: Draft, rng: np.random.Generator, room: Room) -> None:
    """Depth first, from junction to junction. It works on places in `tiles`, which is several times as quick."""
    tiles, width, corner = draft.tiles, draft.width, room.y * draft.width + room.x
    unseen = {corner + y * width + x for y in range(0, room.height, 2) for x in range(0, room.width, 2)} - {corner}
    steps, draws, path = (2, -2, 2 * width, -2 * width), rng.random(len(unseen)).tolist(), [corner]
    tiles[corner] = ord(FLOOR)
    while unseen:
        here = path[-1]
        if ways := [here + step for step in steps if here + step in unseen]:
            there = ways[int(draws.pop() * len(ways))]
            tiles[there] = tiles[(here + there) // 2] = ord(FLOOR)
            unseen.remove(there)
            path.append(there)
        else:
            path.pop()


def _maze(draft: Draft, rng: np.random.Generator, size: int) -> Draft:
    width, height = min(5 + 4 * size, draft.width - 4), min(2 * between(rng, 2, 6) + 1, draft.height - 4)
    room = layout.new_room(draft, rng, width - 1 + width % 2, height - 1 + height % 2)
    draft.fill(room, WALL)
    _wander(draft, rng, room)
    for _ in range(int(_MAZE_LOOPS * room.width * room.height / 4)):
        draft[_anywhere_in(room, rng)] = FLOOR
    return draft


_LAYOUTS: dict[Layout, Callable[[Draft, np.random.Generator, int], Draft]] = {
    "rooms": _rooms,
    "cavern": _cavern,
    "maze": _maze,
}


def lay_out(kind: Layout, width: int, height: int, size: int, rng: np.random.Generator) -> Draft:
    """Empty ground with both stairs. `size` is the number of rooms, or about as much ground as they would have."""
    draft = _LAYOUTS[kind](Draft.solid(width, height), rng, size)
    draft.start = draft.free_floor(rng)
    draft.stairs = draft.free_floor(
        rng, pick(rng, [r for r in draft.rooms if not r.holds(*draft.start)] or draft.rooms)
    )
    return draft


def _anywhere_in(room: Room, rng: np.random.Generator) -> Cell:
    return between(rng, room.x, room.x + room.width - 1), between(rng, room.y, room.y + room.height - 1)


def add_wall(draft: Draft, rng: np.random.Generator) -> None:
    draft[draft.free_floor(rng)] = WALL


def remove_wall(draft: Draft, rng: np.random.Generator) -> None:
    room = pick(rng, draft.rooms)
    draft[pick(rng, [cell for cell in draft.cells(WALL) if room.holds(*cell)])] = FLOOR


def add_pool(draft: Draft, rng: np.random.Generator) -> None:
    cell, liquid = draft.free_floor(rng), pick(rng, WATER + LAVA)
    for _ in range(between(rng, 1, 6)):
        draft[cell] = liquid
        cell = pick(
            rng, [other for other in draft.beside(cell) if draft[other] == FLOOR and draft.is_free(other)] or [cell]
        )


def drain_pool(draft: Draft, rng: np.random.Generator) -> None:
    """Some of its cells, from one of them on."""
    cells = [pick(rng, draft.cells(WATER + LAVA))]
    for _ in range(between(rng, 1, 8)):
        if cells:
            draft[cell := cells.pop()] = FLOOR
            cells += [other for other in draft.beside(cell) if draft[other] in WATER + LAVA]


def around(draft: Draft, cell: Cell) -> list[Cell]:
    """The eight cells that touch one in a room, but for that room's own walls."""
    room = draft.room_at(cell)
    cells = [(cell[0] + dx, cell[1] + dy) for dy in (-1, 0, 1) for dx in (-1, 0, 1) if dx or dy]
    return [other for other in cells if room.holds(*other)]
