"""Edits to a dungeon's rooms, corridors and doors."""

import functools
from typing import Any

import numpy as np

from ued.levels.minihack.draft import Draft, NoRoom, between, pick
from ued.levels.minihack.level import Cell, Room
from ued.levels.minihack.tiles import (
    CLOSED_DOOR,
    CORRIDOR,
    DOORS,
    DOORWAY,
    HIDDEN_DOOR,
    HIDDEN_PASSAGE,
    LOCKED_DOOR,
    OPEN_DOOR,
    STONE,
    WALKABLE,
    WALL,
)

PASSAGES = CORRIDOR + HIDDEN_PASSAGE


@functools.cache
def _tunnels() -> Any:
    from ued.levels.minihack.dungeon import tunnels  # imports numba

    return tunnels


def _run(kernel: Any, draft: Draft, rng: np.random.Generator, *arguments: Any) -> Any:
    if not (answer := kernel(draft.grid(), _tunnels().dice_of(rng), *arguments)):
        raise NoRoom
    return answer


def _with_places(rooms: list[Room], more: int) -> np.ndarray:
    return np.array([room[:4] for room in rooms] + [(0, 0, 0, 0)] * more)


def new_room(draft: Draft, rng: np.random.Generator, width: int, height: int, near: Room | None = None) -> Room:
    rooms = _with_places(draft.rooms, 1)
    _run(
        _tunnels().carve_room,
        draft,
        rng,
        rooms,
        width,
        height,
        draft.rooms.index(near) if near else _tunnels().ANYWHERE,
    )
    draft.rooms.append(Room(*rooms[-1].tolist()))
    return draft.rooms[-1]


def add_rooms(draft: Draft, rng: np.random.Generator, most: int, tries: int) -> None:
    """Up to `most` in all."""
    rooms = _with_places(draft.rooms, most - len(draft.rooms))
    count = _run(_tunnels().add_rooms, draft, rng, rooms, len(draft.rooms), tries)
    draft.rooms += [Room(*room) for room in rooms[len(draft.rooms) : count].tolist()]


def _join(draft: Draft, rng: np.random.Generator, first: Room, second: Room) -> None:
    _run(_tunnels().join, draft, rng, np.array(first[:4]), np.array(second[:4]))


def _prune(draft: Draft, cells: list[Cell]) -> None:
    """Fill in the corridors that end at these cells, back to their last junction."""
    while cells:
        cell = cells.pop()
        ways = [other for other in draft.beside(cell) if draft[other] in WALKABLE]
        if draft[cell] in PASSAGES + DOORS and len(ways) <= 1:
            draft[cell] = WALL if draft[cell] in DOORS else STONE
            cells += ways
    draft.things = [thing for thing in draft.things if draft[thing.x, thing.y] in WALKABLE]


def add_room(draft: Draft, rng: np.random.Generator) -> None:
    before = len(draft.rooms)
    add_rooms(draft, rng, before + 1, tries=int(before > 0))
    if len(draft.rooms) == before:
        raise NoRoom


def add_cavern(draft: Draft, rng: np.random.Generator) -> None:
    """A large, irregular room, as in the Gnomish Mines."""
    neighbour = pick(rng, draft.rooms)
    cavern = new_room(draft, rng, between(rng, 14, 30), between(rng, 8, 16), neighbour)
    roughen(draft, rng, cavern)
    _join(draft, rng, neighbour, cavern)


def roughen(draft: Draft, rng: np.random.Generator, room: Room) -> None:
    """Smooth random noise into clumps of rock."""
    rock = rng.random((room.height, room.width)) < 0.47
    for _ in range(2):
        padded = np.zeros((room.height + 2, room.width + 2), np.uint8)
        padded[1:-1, 1:-1] = rock
        columns = padded[:-2] + padded[1:-1] + padded[2:]
        rock = columns[:, :-2] + columns[:, 1:-1] + columns[:, 2:] >= 5
    draft.grid()[room.y : room.y + room.height, room.x : room.x + room.width][rock] = ord(WALL)


def remove_room(draft: Draft, rng: np.random.Generator) -> None:
    room = pick(rng, [room for room in draft.rooms if not room.holds(*draft.start)])
    doors = [door for door in draft.cells(DOORS) if room.holds(*door, margin=1)]
    draft.fill(room, STONE, margin=1)
    draft.rooms.remove(room)
    _prune(draft, [cell for door in doors for cell in draft.beside(door)])
    if room.holds(*draft.stairs):
        move_stairs(draft, rng)


def add_corridor(draft: Draft, rng: np.random.Generator) -> None:
    first = pick(rng, draft.rooms)
    _join(draft, rng, first, pick(rng, [room for room in draft.rooms if room != first and abs(room.x - first.x) < 40]))


def add_dead_end(draft: Draft, rng: np.random.Generator) -> None:
    room = pick(rng, draft.rooms)
    x = room.x + room.width // 2
    target = min(max(x + between(rng, -18, 18), 0), draft.width - 1), between(rng, 0, draft.height - 1)
    if draft[target] != STONE:
        raise NoRoom
    _run(_tunnels().dig_dead_end, draft, rng, np.array(room[:4]), *target)


def remove_corridor(draft: Draft, rng: np.random.Generator) -> None:
    door = pick(rng, draft.cells(DOORS))
    draft[door] = WALL
    _prune(draft, list(draft.beside(door)))


def change_door(draft: Draft, rng: np.random.Generator) -> None:
    draft[pick(rng, draft.cells(DOORS))] = pick(rng, DOORWAY + OPEN_DOOR + CLOSED_DOOR + LOCKED_DOOR)


def hide_way(draft: Draft, rng: np.random.Generator) -> None:
    if rng.random() < 0.65:
        cell, hidden = pick(rng, draft.cells(DOORS)), HIDDEN_DOOR
    else:
        cell, hidden = pick(rng, draft.cells(CORRIDOR)), HIDDEN_PASSAGE
    if not draft.is_free(cell):
        raise NoRoom
    draft[cell] = hidden


def reveal_way(draft: Draft, rng: np.random.Generator) -> None:
    cell = pick(rng, draft.cells(HIDDEN_DOOR + HIDDEN_PASSAGE))
    draft[cell] = CLOSED_DOOR if draft[cell] == HIDDEN_DOOR else CORRIDOR


def switch_light(draft: Draft, rng: np.random.Generator) -> None:
    index = pick(rng, range(len(draft.rooms)))
    draft.rooms[index] = draft.rooms[index]._replace(lit=not draft.rooms[index].lit)


def move_stairs(draft: Draft, rng: np.random.Generator) -> None:
    draft.stairs = draft.free_floor(rng)


def move_start(draft: Draft, rng: np.random.Generator) -> None:
    draft.start = draft.free_floor(rng)
