"""Which actions the screen does not show to be pointless. Deadly ones, such as walking into lava, stay allowed."""

from typing import Any

from ued.core.kernels import inner
from ued.nethack.actions import DX, DY, Action
from ued.nethack.glyphs import IS_FOOD, OPENS_LOCKS, THING, Terrain, Thing
from ued.nethack.observe.memory import on_map
from ued.nethack.record import Status

FATAL_CONDITIONS = 0x1F  # turning to stone or slime, strangled, food poisoned, terminally ill


@inner()
def in_major_trouble(status: Any) -> bool:
    """The troubles that the status line shows and a prayer cures."""
    hit_points, level = status[Status.HIT_POINTS.value], status[Status.EXPERIENCE_LEVEL.value]
    maximum = min(status[Status.MAX_HIT_POINTS.value], 15 * level)
    dying = hit_points <= 5 or hit_points * (5 if level <= 5 else 6) <= maximum
    return dying or status[Status.HUNGER.value] >= 3 or status[Status.CONDITION.value] & FATAL_CONDITIONS != 0


@inner()
def write_mask(game: Any) -> None:
    mask, status = game.mask, game.status
    x, y = status[Status.X.value], status[Status.Y.value]
    here = game.terrain[y, x]
    has_food = has_key = False
    for glyph in game.inventory:
        has_food |= IS_FOOD[glyph]
        has_key |= OPENS_LOCKS[glyph]
    mask[:] = False
    for direction in range(8):
        to_x, to_y = x + DX[direction], y + DY[direction]
        if not on_map(to_x, to_y):
            continue
        there = game.terrain[to_y, to_x]
        enterable = there >= Terrain.FLOOR or there == Terrain.UNKNOWN
        if direction % 2:
            enterable &= here != Terrain.OPEN_DOOR and there != Terrain.OPEN_DOOR and there != Terrain.CLOSED_DOOR
        elif there == Terrain.LOCKED_DOOR:
            mask[Action.KICK_NORTH.value + direction // 2] = True
            mask[Action.UNLOCK_NORTH.value + direction // 2] = has_key
        mask[direction] = enterable or THING[game.glyphs[to_y, to_x]] == Thing.MONSTER
    mask[Action.WAIT.value] = mask[Action.SEARCH.value] = True
    mask[Action.DESCEND.value] = here == Terrain.STAIRS_DOWN
    mask[Action.PICK_UP.value] = game.objects[y, x] == Thing.SUPPLY
    mask[Action.EAT.value] = has_food and status[Status.HUNGER.value] > 0
    mask[Action.PRAY.value] = in_major_trouble(status)
    for action in range(len(mask)):
        mask[action] &= not game.futile[action]
