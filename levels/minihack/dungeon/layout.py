"""Edits to a dungeon's rooms, corridors and doors."""

import numpy as np

from ued.levels.minihack.draft import Draft, NoRoom, between, pick
from ued.levels.minihack.level import Cell, Room
from ued.levels.minihack.tiles import (
    CLOSED_DOOR,
    CORRIDOR,
    DOORS,
    DOORWAY,
    FLOOR,
    HIDDEN_DOOR,
    HIDDEN_PASSAGE,
    LOCKED_DOOR,
    OPEN_DOOR,
    STONE,
    WALKABLE,
    WALL,
)

PASSAGES = CORRIDOR + HIDDEN_PASSAGE
_USUAL_DOORS = DOORWAY * 14 + OPEN_DOOR * 2 + CLOSED_DOOR * 5 + LOCKED_DOOR
_REACH = 24  # columns between a new room and the one it is joined to
_GAP = 4  # cells between two floors: two walls, and space for a corridor


def new_room(draft: Draft, rng: np.random.Generator, width: int, height: int, near: Room | None = None) -> Room:
    width, height = min(width, draft.width - 4), min(height, draft.height - 4)
    left, right = 2, draft.width - width - 2
    if near is not None:
        left, right = max(left, near.x - _REACH), min(right, near.x + near.width + _REACH - width)
    for _ in range(10):
        x, y = between(rng, left, right), between(rng, 2, draft.height - height - 2)
        for other_x, other_y, other_width, other_height, _ in draft.rooms:
            if -width - _GAP < x - other_x < other_width + _GAP:
                if -height - _GAP + 1 < y - other_y < other_height + _GAP - 1:
                    break
        else:
            if draft.is_solid(room := Room(x, y, width, height)):
                draft.carve(room)
                return room
    raise NoRoom


def _doorstep(draft: Draft, rng: np.random.Generator, room: Room, toward: Cell) -> tuple[Cell, Cell]:
    """A place for a door in the wall that faces `toward`, and the cell outside it."""
    for _ in range(8):
        x, y = between(rng, room.x, room.x + room.width - 1), between(rng, room.y, room.y + room.height - 1)
        if not room.x - 2 <= toward[0] <= room.x + room.width + 1:
            dx, dy = (1 if toward[0] > room.x else -1), 0
            x = room.x + room.width if dx > 0 else room.x - 1
        else:
            dx, dy = 0, (1 if toward[1] > room.y else -1)
            y = room.y + room.height if dy > 0 else room.y - 1
        in_plain_wall = draft[x + dy, y + dx] == draft[x - dy, y - dx] == WALL
        if in_plain_wall and draft[x - dx, y - dy] == FLOOR and draft[x + dx, y + dy] in STONE + PASSAGES:
            return (x, y), (x + dx, y + dy)
    raise NoRoom


def _dig(draft: Draft, rng: np.random.Generator, source: Cell, target: Cell) -> None:
    from ued.levels.minihack.dungeon.tunnels import dig  # imports numba

    dig(draft, rng, source, target)


def _centre(room: Room) -> Cell:
    return room.x + room.width // 2, room.y + room.height // 2


def _join(draft: Draft, rng: np.random.Generator, first: Room, second: Room) -> None:
    first_door, source = _doorstep(draft, rng, first, _centre(second))
    second_door, target = _doorstep(draft, rng, second, _centre(first))
    _dig(draft, rng, source, target)
    for door in (first_door, second_door):
        if draft[door] == WALL:
            draft[door] = pick(rng, _USUAL_DOORS)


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
    neighbour = pick(rng, draft.rooms)
    _join(draft, rng, neighbour, new_room(draft, rng, between(rng, 3, 13), between(rng, 2, 6), neighbour))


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
    grid = np.frombuffer(draft.tiles, np.uint8).reshape(draft.height, draft.width)
    grid[room.y : room.y + room.height, room.x : room.x + room.width][rock] = ord(WALL)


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
    x, _ = _centre(room)
    target = min(max(x + between(rng, -18, 18), 0), draft.width - 1), between(rng, 0, draft.height - 1)
    if draft[target] != STONE:
        raise NoRoom
    door, step = _doorstep(draft, rng, room, target)
    _dig(draft, rng, step, target)
    draft[door] = pick(rng, _USUAL_DOORS)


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
