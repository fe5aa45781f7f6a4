"""Stairs that only a tool can reach, and whether a floor can be passed."""

import functools

import numpy as np

from ued.core.choices import Choose, as_the_space_would
from ued.levels.minihack.descent.grounds import around
from ued.levels.minihack.draft import Draft, NoRoom, pick
from ued.levels.minihack.floors import Floor
from ued.levels.minihack.level import BOULDER, OBJECT, Cell
from ued.levels.minihack.tiles import FLOOR, LAVA, LOCKED_DOOR, WALL, WATER
from ued.nethack.start import MOST_FLOORS

_OVER_LIQUID = ("ring of levitation", "levitation boots", "potion of levitation", "wand of cold", "frost horn")
_THROUGH_ROCK = ("pick-axe", "dwarvish mattock", "wand of digging")
_THROUGH_LOCKS = ("skeleton key", "lock pick", "credit card")
_BARRIERS = {"water": WATER, "lava": LAVA, "rock": WALL, "a lock": LOCKED_DOOR}
_TOOLS = {WATER: _OVER_LIQUID, LAVA: _OVER_LIQUID, WALL: _THROUGH_ROCK, LOCKED_DOOR: _THROUGH_LOCKS}
_PASSES = {
    **{f"uncursed {tool}": str.maketrans(WATER + LAVA, 2 * FLOOR) for tool in _OVER_LIQUID},
    **{f"uncursed {tool}": str.maketrans(WALL, FLOOR) for tool in _THROUGH_ROCK},
}


def add_gate(draft: Draft, rng: np.random.Generator, choose: Choose | None = None) -> None:
    """Ring the stairs with water, lava, rock, or rock and a locked door, and leave a tool for it somewhere."""
    choose = choose or as_the_space_would(rng)
    name, ring = choose("barrier", list(_BARRIERS)), around(draft, draft.stairs)
    barrier = _BARRIERS[name]
    if not all(map(draft.is_free, ring)):
        raise NoRoom
    for cell in ring:
        draft[cell] = WALL if barrier == LOCKED_DOOR else barrier
    if barrier == LOCKED_DOOR:
        draft[pick(rng, [cell for cell in draft.beside(draft.stairs) if cell in ring])] = LOCKED_DOOR
    tool = choose(f"tool for {name}", _TOOLS[barrier])
    draft.place(OBJECT, f"uncursed {tool}", draft.free_floor(rng))


def remove_gate(draft: Draft, rng: np.random.Generator) -> None:
    for cell in around(draft, draft.stairs):
        draft[cell] = FLOOR


def _walk(floor: Floor, rows: tuple[str, ...], start: Cell, end: Cell) -> int | None:
    from ued.levels.minihack.solver import shortest_path  # imports numba

    return shortest_path(rows, [(x, y) for _, name, x, y in floor.things if name == BOULDER], start, end)


@functools.lru_cache(2 * MOST_FLOORS)  # a level is measured right after it is built
def walk_length(floor: Floor) -> int | None:
    """Moves from the stairs up to the stairs down, with no tool."""
    return _walk(floor, floor.rows, floor.start, floor.stairs)


def route_length(floor: Floor) -> int | None:
    """The same or, failing that, by way of a tool that lies on the floor. Charges and durations are not counted."""
    if (length := walk_length(floor)) is not None:
        return length
    routes = []
    for _, name, x, y in floor.things:
        if name in _PASSES and (fetch := _walk(floor, floor.rows, floor.start, (x, y))) is not None:
            opened = tuple(row.translate(_PASSES[name]) for row in floor.rows)
            if (onward := _walk(floor, opened, (x, y), floor.stairs)) is not None:
                routes.append(fetch + onward)
    return min(routes, default=None)
