"""Edits to what a floor holds, and between a floor and its draft."""

import numpy as np

from ued.levels.minihack.descent.gates import route_length
from ued.levels.minihack.draft import Draft, NoRoom, between, pick
from ued.levels.minihack.floors import FURNITURES, SHAFTS, Floor
from ued.levels.minihack.level import GOLD, MONSTER, OBJECT, TRAP, Cell, Room
from ued.levels.minihack.level_file import FURNITURE, SHOP, SHOPS
from ued.levels.minihack.tiles import CLOSED_DOOR, CORRIDOR, DOORS, FLOOR, OPEN_DOOR

_IN_A_CORRIDOR, _IN_A_GROUP = 0.15, 0.15  # shares of monsters


def draft_of(floor: Floor) -> Draft:
    tiles = bytearray("".join(floor.rows), "ascii"), len(floor.rows[0]), len(floor.rows)
    return Draft(*tiles, floor.start, floor.stairs, list(floor.rooms), list(floor.things))


def finish(draft: Draft, is_hard: bool) -> Floor:
    """Raises NoRoom unless the floor can be passed, and the game would build it as it is."""
    for kind, name, x, y in draft.things:
        if kind == SHOP:
            _check_shop(draft, draft.room_at((x, y)))
        elif kind == TRAP and name in SHAFTS and is_hard:
            raise NoRoom
    floor = Floor(draft.rows(), draft.start, draft.stairs, tuple(draft.rooms), tuple(sorted(draft.things)), is_hard)
    if route_length(floor) is None:
        raise NoRoom
    return floor


def _doors_of(draft: Draft, room: Room) -> list[Cell]:
    return [door for door in draft.cells(DOORS) if room.holds(*door, margin=1)]


def _check_shop(draft: Draft, room: Room) -> None:
    """A shop is a bare, lit room with one plain door."""
    inside = [cell for cell in (draft.start, draft.stairs, *(thing[2:] for thing in draft.things)) if room.holds(*cell)]
    is_bare = sum(room.holds(*cell) for cell in draft.cells(FLOOR)) == room.width * room.height
    doors = [draft[door] for door in _doors_of(draft, room)]
    if len(inside) != 1 or not is_bare or not room.lit or doors not in ([OPEN_DOOR], [CLOSED_DOOR]):
        raise NoRoom


def add_shop(draft: Draft, rng: np.random.Generator) -> None:
    rooms = [room for room in draft.rooms if not room.holds(*draft.start) and not room.holds(*draft.stairs)]
    room = pick(rng, [room for room in rooms if len(_doors_of(draft, room)) == 1])
    draft[_doors_of(draft, room)[0]] = pick(rng, OPEN_DOOR + CLOSED_DOOR)
    draft.things = [thing for thing in draft.things if not room.holds(thing.x, thing.y)]
    draft.rooms[draft.rooms.index(room)] = room = room._replace(lit=True)
    draft.place(SHOP, pick(rng, SHOPS), (room.x, room.y))
    _check_shop(draft, room)


def add_monster(draft: Draft, rng: np.random.Generator, name: str) -> None:
    """One, or now and then a small group of one kind."""
    corridors = rng.random() < _IN_A_CORRIDOR and draft.cells(CORRIDOR)
    cell = pick(rng, corridors) if corridors else draft.free_floor(rng)
    draft.place(MONSTER, name, cell)
    if rng.random() < _IN_A_GROUP:
        for other in [other for other in draft.beside(cell) if draft[other] == FLOOR and draft.is_free(other)][:2]:
            draft.place(MONSTER, name, other)


def add_item(draft: Draft, rng: np.random.Generator, name: str) -> None:
    draft.place(OBJECT, name, draft.free_floor(rng))


def add_gold(draft: Draft, rng: np.random.Generator) -> None:
    draft.place(GOLD, str(between(rng, 2, 200)), draft.free_floor(rng))


def add_trap(draft: Draft, rng: np.random.Generator, name: str) -> None:
    draft.place(TRAP, name, draft.free_floor(rng))


def add_furniture(draft: Draft, rng: np.random.Generator) -> None:
    draft.place(FURNITURE, pick(rng, FURNITURES), draft.free_floor(rng))


def move_thing(draft: Draft, rng: np.random.Generator) -> None:
    thing = pick(rng, [thing for thing in draft.things if thing.kind != SHOP])
    draft.things.remove(thing)
    draft.place(thing.kind, thing.name, draft.free_floor(rng))
