"""The screen and the player's memory, centred on the hero for a small network.

Every distance is a straight line that ignores walls: no feature holds a path.
"""

from typing import Any

import numpy as np

from ued.core.kernels import inner
from ued.nethack.actions import DX, DY, Action
from ued.nethack.columns import CHANNEL, DIRECTION, VITAL
from ued.nethack.glyphs import ARMOUR, DIFFICULTY, IS_FOOD, SIZE, SPECIES, SPEED, SYMBOL, THING, Terrain, Thing
from ued.nethack.observe.mask import FATAL_CONDITIONS, write_mask
from ued.nethack.observe.memory import BLIND, has_ground, on_map, remember
from ued.nethack.record import CROP, HEIGHT, RADAR_CHANNELS, VITALS, WIDTH, Status

# What the radar adds up in each of the eight sectors around the hero.
UNKNOWN, FRONTIER, UNSEARCHED, STALE_EXITS, MONSTERS, STAIRS, SUPPLIES, DEAD_ENDS = range(8)
STUNNED_OR_CONFUSED = 0x180
RAY_LENGTH = 12
FAR = 1000  # the distance of the nearest of none

# Indexed by the offset from the hero, plus (HEIGHT - 1, WIDTH - 1).
_dy, _dx = np.mgrid[1 - HEIGHT : HEIGHT, 1 - WIDTH : WIDTH]
SECTOR = (np.round(np.arctan2(_dx, -_dy) / (np.pi / 4)) % 8).astype(np.uint8)
DISTANCE = np.hypot(_dx, _dy).astype(np.float32)
NEARNESS = (1 / np.maximum(DISTANCE, 1) * (DISTANCE > 0)).astype(np.float32)


@inner(inline="always")
def as_byte(value: float) -> int:
    return int(min(max(value, 0.0), 1.0) * 255)


@inner(inline="always")
def saturate(amount: float, half: float) -> float:
    """0 at 0, a half at `half`, and never quite 1."""
    return amount / (amount + half)


@inner(inline="always")
def _recency(game: Any, x: int, y: int, half_life: float) -> float:
    visited_at = game.visited_at[y, x]
    return 1 - saturate(game.steps + 1 - visited_at, half_life) if visited_at else 0.0


@inner()
def _open_sides(game: Any, x: int, y: int) -> int:
    sides = 0
    for direction in range(0, 8, 2):
        to_x, to_y = x + DX[direction], y + DY[direction]
        sides += on_map(to_x, to_y) and not Terrain.STONE <= game.terrain[to_y, to_x] <= Terrain.WALL
    return sides


@inner()
def _write_crop(game: Any, x: int, y: int) -> None:
    crop = game.crop
    crop[:] = 0
    for row in range(CROP):
        for column in range(CROP):
            at_x, at_y = x + column - CROP // 2, y + row - CROP // 2
            if not on_map(at_x, at_y):
                continue
            ground, glyph = game.terrain[at_y, at_x], game.glyphs[at_y, at_x]
            if ground == Terrain.UNKNOWN:
                crop[row, column, CHANNEL.unknown] = 255
            elif ground == Terrain.WALL:
                crop[row, column, CHANNEL.wall] = 255
            elif ground == Terrain.STAIRS_DOWN:
                crop[row, column, CHANNEL.stairs] = 255
            elif ground >= Terrain.TRAP:
                crop[row, column, CHANNEL.hazard] = 128 if ground == Terrain.TRAP else 255
            elif ground != Terrain.STONE:
                crop[row, column, CHANNEL.ground] = 128 if ground == Terrain.FLOOR else 255
            if THING[glyph] == Thing.MONSTER and (at_x != x or at_y != y):
                crop[row, column, CHANNEL.monster] = as_byte(0.5 + DIFFICULTY[glyph] / 12)
            elif THING[glyph] == Thing.BOULDER:
                crop[row, column, CHANNEL.boulder] = 255
            crop[row, column, CHANNEL.recency] = as_byte(_recency(game, at_x, at_y, 30))


@inner(inline="always")
def detect(radar: Any, nearest: Any, channel: int, dx: int, dy: int, weight: float) -> None:
    row, column = dy + HEIGHT - 1, dx + WIDTH - 1
    radar[SECTOR[row, column], channel] += weight * NEARNESS[row, column]
    if 0 < DISTANCE[row, column] < nearest[channel, 0]:
        nearest[channel, 0], nearest[channel, 1], nearest[channel, 2] = DISTANCE[row, column], dx, dy


@inner(fastmath=True)
def _scan(game: Any, x: int, y: int, radar: Any, nearest: Any) -> None:
    """Fill radar [sector, channel] with sums weighted by nearness, and nearest [channel] with (distance, dx, dy)."""
    radar[:] = 0
    nearest[:] = 0
    nearest[:, 0] = FAR
    terrain = game.terrain
    # Unknown space comes in large blocks, so one cell in nine gives its direction.
    for at_y in range(1, HEIGHT, 3):
        for at_x in range(1, WIDTH, 3):
            if terrain[at_y, at_x] == Terrain.UNKNOWN:
                row, column = at_y - y + HEIGHT - 1, at_x - x + WIDTH - 1
                radar[SECTOR[row, column], UNKNOWN] += NEARNESS[row, column]
    for at_y in range(HEIGHT):
        for at_x in range(WIDTH if has_ground(terrain[at_y]) else 0):
            ground = terrain[at_y, at_x]
            if ground <= Terrain.WALL:
                continue
            dx, dy = at_x - x, at_y - y
            glyph = game.glyphs[at_y, at_x]
            if game.frontier[at_y, at_x]:
                detect(radar, nearest, FRONTIER, dx, dy, 1 / (1 + game.bumps[at_y, at_x]))
            if THING[glyph] == Thing.MONSTER:
                detect(radar, nearest, MONSTERS, dx, dy, DIFFICULTY[glyph] if SPEED[glyph] > 1 else 0.2)
            elif game.objects[at_y, at_x] == Thing.SUPPLY:
                detect(radar, nearest, SUPPLIES, dx, dy, 1.0)
            if ground == Terrain.STAIRS_DOWN:
                detect(radar, nearest, STAIRS, dx, dy, 1.0)
            elif ground == Terrain.FLOOR:
                # Ground along a wall from which no search has been made.
                if game.searched[at_y, at_x] == 0 and (at_x + at_y) % 2 and _open_sides(game, at_x, at_y) < 4:
                    detect(radar, nearest, UNSEARCHED, dx, dy, 1.0)
            elif ground < Terrain.STAIRS_DOWN:
                if ground != Terrain.CORRIDOR:
                    detect(radar, nearest, STALE_EXITS, dx, dy, 1 - _recency(game, at_x, at_y, 60))
                if game.searched[at_y, at_x] < 20 and _open_sides(game, at_x, at_y) <= 1:
                    detect(radar, nearest, DEAD_ENDS, dx, dy, 1.0)


@inner()
def _describe_cell(game: Any, x: int, y: int, out: Any) -> None:
    """The cell that a move would enter."""
    ground, glyph = game.terrain[y, x], game.glyphs[y, x]
    thing = THING[glyph]
    out[DIRECTION.enterable] = ground >= Terrain.FLOOR
    out[DIRECTION.wall] = ground == Terrain.WALL
    out[DIRECTION.corridor] = ground == Terrain.CORRIDOR
    out[DIRECTION.door] = Terrain.DOORWAY <= ground <= Terrain.CLOSED_DOOR
    out[DIRECTION.shut_door] = ground == Terrain.CLOSED_DOOR or ground == Terrain.LOCKED_DOOR
    out[DIRECTION.stairs] = ground == Terrain.STAIRS_DOWN
    out[DIRECTION.trap] = ground == Terrain.TRAP
    out[DIRECTION.liquid] = ground >= Terrain.WATER
    out[DIRECTION.boulder] = thing == Thing.BOULDER
    out[DIRECTION.supply] = thing == Thing.SUPPLY
    out[DIRECTION.pet] = thing == Thing.PET
    if thing == Thing.MONSTER:
        out[DIRECTION.monster] = 1
        out[DIRECTION.monster_difficulty] = DIFFICULTY[glyph] / 8
        out[DIRECTION.monster_speed] = SPEED[glyph] / 24
        out[DIRECTION.monster_is_sessile] = SPEED[glyph] <= 1
        out[DIRECTION.monster_armour] = ARMOUR[glyph] / 10
        out[DIRECTION.monster_size] = SIZE[glyph] / 4
    out[DIRECTION.frontier] = game.frontier[y, x]
    out[DIRECTION.visits] = saturate(game.visits[y, x], 2)
    out[DIRECTION.just_visited] = _recency(game, x, y, 3)
    out[DIRECTION.lately_visited] = _recency(game, x, y, 60)
    out[DIRECTION.searched] = saturate(game.searched[y, x], 15)
    out[DIRECTION.bumps] = saturate(game.bumps[y, x], 1)
    out[DIRECTION.open_sides] = _open_sides(game, x, y) / 4


@inner()
def _describe_ray(game: Any, x: int, y: int, direction: int, out: Any) -> None:
    """How far the way is open, and whether it meets new ground, a monster or a hazard."""
    for distance in range(1, RAY_LENGTH + 1):
        at_x, at_y = x + distance * DX[direction], y + distance * DY[direction]
        if not on_map(at_x, at_y) or game.terrain[at_y, at_x] <= Terrain.WALL:
            return
        out[DIRECTION.open_length] = saturate(distance, 3)
        if game.frontier[at_y, at_x]:
            out[DIRECTION.frontier_ahead] = max(out[DIRECTION.frontier_ahead], 1 - distance / 16)
        if THING[game.glyphs[at_y, at_x]] == Thing.MONSTER:
            out[DIRECTION.monster_ahead] = max(out[DIRECTION.monster_ahead], 1 / distance)
        if game.terrain[at_y, at_x] >= Terrain.WATER:
            out[DIRECTION.liquid_ahead] = max(out[DIRECTION.liquid_ahead], 1 / distance)


@inner(fastmath=True)
def _write_directions(game: Any, x: int, y: int, radar: Any, nearest: Any, out: Any) -> None:
    for direction in range(8):
        out[:] = 0
        dx, dy = DX[direction], DY[direction]
        game.neighbours[direction] = 0
        if on_map(x + dx, y + dy):
            glyph = game.glyphs[y + dy, x + dx]
            game.neighbours[direction, 0], game.neighbours[direction, 1] = SPECIES[glyph], SYMBOL[glyph]
            _describe_cell(game, x + dx, y + dy, out)
            _describe_ray(game, x, y, direction, out)
        out[DIRECTION.diagonal] = direction % 2
        out[DIRECTION.allowed] = game.mask[direction]
        out[DIRECTION.horizontal] = direction % 4 == 2
        out[DIRECTION.vertical] = direction % 4 == 0
        length = 1.4142 if direction % 2 else 1.0
        for channel in range(RADAR_CHANNELS):
            half = 1.0 if channel in (UNKNOWN, MONSTERS, UNSEARCHED) else 0.15
            sides = radar[(direction + 1) % 8, channel] + radar[(direction + 7) % 8, channel]
            distance, to_x, to_y = nearest[channel, 0], nearest[channel, 1], nearest[channel, 2]
            out[DIRECTION.in_sector + 3 * channel] = saturate(radar[direction, channel], half)
            out[DIRECTION.beside_sector + 3 * channel] = saturate(sides, half)
            if distance < FAR:
                cosine = (dx * to_x + dy * to_y) / (length * distance)
                out[DIRECTION.toward_nearest + 3 * channel] = (cosine + 1) ** 2 / 4
        for feature in range(len(out)):
            game.directions[direction, feature] = as_byte(out[feature])


@inner()
def _write_vitals(game: Any, x: int, y: int, nearest: Any, out: Any) -> None:
    """Depth and turn are left out: they never vary in a one-level episode, so they would mean nothing later."""
    status, here = game.status, game.terrain[y, x]
    hit_points, condition = status[Status.HIT_POINTS.value], status[Status.CONDITION.value]
    since_prayer = status[Status.TURN.value] - game.prayed_at
    out[:] = 0
    out[VITAL.health] = hit_points / max(1, status[Status.MAX_HIT_POINTS.value])
    out[VITAL.hit_points] = saturate(hit_points, 16)
    out[VITAL.experience] = saturate(status[Status.EXPERIENCE_LEVEL.value] - 1, 2)
    out[VITAL.damage] = saturate(game.damage, 3)
    out[VITAL.hunger + min(status[Status.HUNGER.value], 3)] = 1
    out[VITAL.blind] = condition & BLIND != 0
    out[VITAL.dazed] = condition & STUNNED_OR_CONFUSED != 0
    out[VITAL.dying] = condition & FATAL_CONDITIONS != 0
    out[VITAL.since_prayer] = since_prayer / 1000
    out[VITAL.prayer_is_due] = (since_prayer - 550) / 100
    out[VITAL.may_pray] = game.mask[Action.PRAY.value]
    meals = 0
    for place in range(len(game.inventory)):
        meals += IS_FOOD[game.inventory[place]]
    out[VITAL.food] = meals / 2
    out[VITAL.on_stairs] = here == Terrain.STAIRS_DOWN
    out[VITAL.in_corridor] = here == Terrain.CORRIDOR
    out[VITAL.in_doorway] = Terrain.DOORWAY <= here <= Terrain.OPEN_DOOR
    out[VITAL.in_dead_end] = _open_sides(game, x, y) <= 1
    out[VITAL.searched] = saturate(game.searched[y, x], 15)
    out[VITAL.visits] = saturate(game.visits[y, x], 3)
    out[VITAL.nothing_new] = saturate(game.steps - game.discovered_at, 10)
    out[VITAL.nothing_new_for_long] = saturate(game.steps - game.discovered_at, 100)
    out[VITAL.knows_frontier] = nearest[FRONTIER, 0] < FAR
    out[VITAL.knows_stairs] = nearest[STAIRS, 0] < FAR
    out[VITAL.near_frontier] = 1 - saturate(nearest[FRONTIER, 0], 8)
    out[VITAL.near_stairs] = 1 - saturate(nearest[STAIRS, 0], 8)
    out[VITAL.near_monster] = 1 - saturate(nearest[MONSTERS, 0], 3)
    out[VITAL.near_dead_end] = 1 - saturate(nearest[DEAD_ENDS, 0], 8)
    out[VITAL.x] = x / WIDTH
    out[VITAL.y] = y / HEIGHT
    out[VITAL.on_supply] = game.objects[y, x] == Thing.SUPPLY
    for feature in range(VITALS):
        game.vitals[feature] = as_byte(out[feature])


@inner()
def encode(game: Any) -> None:
    """Update the memory and the observation, after a start or a step."""
    x, y = game.status[Status.X.value], game.status[Status.Y.value]
    remember(game)
    write_mask(game)
    _write_crop(game, x, y)
    _scan(game, x, y, game.radar, game.nearest)
    _write_directions(game, x, y, game.radar, game.nearest, game.unrounded)
    _write_vitals(game, x, y, game.nearest, game.unrounded)
