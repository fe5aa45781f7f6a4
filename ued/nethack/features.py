"""The screen and the player's memory, centred on the hero for a small network.

Every distance is a straight line that ignores walls: no feature holds a path.
"""

from typing import Any

import numpy as np
from numba import njit

from ued.nethack.actions import DX, DY, Action
from ued.nethack.glyphs import ARMOUR, DIFFICULTY, IS_FOOD, SIZE, SPECIES, SPEED, SYMBOL, THING, Terrain, Thing
from ued.nethack.mask import FATAL_CONDITIONS, write_mask
from ued.nethack.memory import BLIND, on_map, remember
from ued.nethack.record import CROP, HEIGHT, WIDTH, Status

# What the radar adds up in each of the eight sectors around the hero.
UNKNOWN, FRONTIER, UNSEARCHED, STALE_EXITS, MONSTERS, STAIRS, SUPPLIES, DEAD_ENDS = range(8)
RADAR_CHANNELS = 8
STUNNED_OR_CONFUSED = 0x180
RAY_LENGTH = 12

# Indexed by the offset from the hero, plus (HEIGHT - 1, WIDTH - 1).
_dy, _dx = np.mgrid[1 - HEIGHT : HEIGHT, 1 - WIDTH : WIDTH]
SECTOR = (np.round(np.arctan2(_dx, -_dy) / (np.pi / 4)) % 8).astype(np.uint8)
DISTANCE = np.hypot(_dx, _dy).astype(np.float32)
NEARNESS = (1 / np.maximum(DISTANCE, 1) * (DISTANCE > 0)).astype(np.float32)


@njit(cache=True, inline="always")
def _byte(value: float) -> int:
    return int(min(max(value, 0.0), 1.0) * 255)


@njit(cache=True, inline="always")
def _saturate(amount: float, half: float) -> float:
    """0 at 0, a half at `half`, and never quite 1."""
    return amount / (amount + half)


@njit(cache=True, inline="always")
def _recency(game: Any, x: int, y: int, half_life: float) -> float:
    visited_at = game.visited_at[y, x]
    return 1 - _saturate(game.steps + 1 - visited_at, half_life) if visited_at else 0.0


@njit(cache=True)
def _open_sides(game: Any, x: int, y: int) -> int:
    sides = 0
    for direction in range(0, 8, 2):
        to_x, to_y = x + DX[direction], y + DY[direction]
        sides += on_map(to_x, to_y) and not Terrain.STONE <= game.terrain[to_y, to_x] <= Terrain.WALL
    return sides


@njit(cache=True)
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
                crop[row, column, 0] = 255
            elif ground == Terrain.WALL:
                crop[row, column, 1] = 255
            elif ground == Terrain.STAIRS_DOWN:
                crop[row, column, 2] = 255
            elif ground >= Terrain.TRAP:
                crop[row, column, 3] = 128 if ground == Terrain.TRAP else 255
            elif ground != Terrain.STONE:
                crop[row, column, 4] = 128 if ground == Terrain.FLOOR else 255
            if THING[glyph] == Thing.MONSTER and (at_x != x or at_y != y):
                crop[row, column, 5] = _byte(0.5 + DIFFICULTY[glyph] / 12)
            elif THING[glyph] == Thing.BOULDER:
                crop[row, column, 6] = 255
            crop[row, column, 7] = _byte(_recency(game, at_x, at_y, 30))


@njit(cache=True, inline="always")
def _detect(radar: Any, nearest: Any, channel: int, dx: int, dy: int, weight: float) -> None:
    row, column = dy + HEIGHT - 1, dx + WIDTH - 1
    radar[SECTOR[row, column], channel] += weight * NEARNESS[row, column]
    if 0 < DISTANCE[row, column] < nearest[channel, 0]:
        nearest[channel, 0], nearest[channel, 1], nearest[channel, 2] = DISTANCE[row, column], dx, dy


@njit(cache=True, fastmath=True)
def _scan(game: Any, x: int, y: int, radar: Any, nearest: Any) -> None:
    """Fill radar [sector, channel] with sums weighted by nearness, and nearest [channel] with (distance, dx, dy)."""
    radar[:] = 0
    nearest[:] = 0
    nearest[:, 0] = 1000
    terrain = game.terrain
    for at_y in range(HEIGHT):
        for at_x in range(WIDTH):
            ground = terrain[at_y, at_x]
            if ground <= Terrain.WALL:
                # Unknown space comes in large blocks, so one cell in nine gives its direction.
                if ground == Terrain.UNKNOWN and at_y % 3 == 1 and at_x % 3 == 1:
                    row, column = at_y - y + HEIGHT - 1, at_x - x + WIDTH - 1
                    radar[SECTOR[row, column], UNKNOWN] += NEARNESS[row, column]
                continue
            dx, dy = at_x - x, at_y - y
            glyph = game.glyphs[at_y, at_x]
            if game.frontier[at_y, at_x]:
                _detect(radar, nearest, FRONTIER, dx, dy, 1 / (1 + game.bumps[at_y, at_x]))
            if THING[glyph] == Thing.MONSTER:
                _detect(radar, nearest, MONSTERS, dx, dy, DIFFICULTY[glyph] if SPEED[glyph] > 1 else 0.2)
            elif game.objects[at_y, at_x] == Thing.SUPPLY:
                _detect(radar, nearest, SUPPLIES, dx, dy, 1.0)
            if ground == Terrain.STAIRS_DOWN:
                _detect(radar, nearest, STAIRS, dx, dy, 1.0)
            elif ground == Terrain.FLOOR:
                # Ground along a wall from which no search has been made.
                if game.searched[at_y, at_x] == 0 and (at_x + at_y) % 2 and _open_sides(game, at_x, at_y) < 4:
                    _detect(radar, nearest, UNSEARCHED, dx, dy, 1.0)
            elif ground < Terrain.STAIRS_DOWN:
                if ground != Terrain.CORRIDOR:
                    _detect(radar, nearest, STALE_EXITS, dx, dy, 1 - _recency(game, at_x, at_y, 60))
                if game.searched[at_y, at_x] < 20 and _open_sides(game, at_x, at_y) <= 1:
                    _detect(radar, nearest, DEAD_ENDS, dx, dy, 1.0)


@njit(cache=True)
def _describe_cell(game: Any, x: int, y: int, out: Any) -> None:
    """Features 0 to 23 of a direction: the cell that a move would enter."""
    ground, glyph = game.terrain[y, x], game.glyphs[y, x]
    thing = THING[glyph]
    out[0] = ground >= Terrain.FLOOR
    out[1] = ground == Terrain.WALL
    out[2] = ground == Terrain.CORRIDOR
    out[3] = Terrain.DOORWAY <= ground <= Terrain.CLOSED_DOOR
    out[4] = ground == Terrain.CLOSED_DOOR or ground == Terrain.LOCKED_DOOR
    out[5] = ground == Terrain.STAIRS_DOWN
    out[6] = ground == Terrain.TRAP
    out[7] = ground >= Terrain.WATER
    out[8] = thing == Thing.BOULDER
    out[9] = thing == Thing.SUPPLY
    out[10] = thing == Thing.PET
    if thing == Thing.MONSTER:
        out[11] = 1
        out[12] = DIFFICULTY[glyph] / 8
        out[13] = SPEED[glyph] / 24
        out[14] = SPEED[glyph] <= 1
        out[15] = ARMOUR[glyph] / 10
        out[16] = SIZE[glyph] / 4
    out[17] = game.frontier[y, x]
    out[18] = _saturate(game.visits[y, x], 2)
    out[19] = _recency(game, x, y, 3)
    out[20] = _recency(game, x, y, 60)
    out[21] = _saturate(game.searched[y, x], 15)
    out[22] = _saturate(game.bumps[y, x], 1)
    out[23] = _open_sides(game, x, y) / 4


@njit(cache=True)
def _describe_ray(game: Any, x: int, y: int, direction: int, out: Any) -> None:
    """Features 24 to 27: how far the way is open, and whether it meets new ground, a monster or a hazard."""
    for distance in range(1, RAY_LENGTH + 1):
        at_x, at_y = x + distance * DX[direction], y + distance * DY[direction]
        if not on_map(at_x, at_y) or game.terrain[at_y, at_x] <= Terrain.WALL:
            return
        out[24] = _saturate(distance, 3)
        if game.frontier[at_y, at_x]:
            out[25] = max(out[25], 1 - distance / 16)
        if THING[game.glyphs[at_y, at_x]] == Thing.MONSTER:
            out[26] = max(out[26], 1 / distance)
        if game.terrain[at_y, at_x] >= Terrain.WATER:
            out[27] = max(out[27], 1 / distance)


@njit(cache=True, fastmath=True)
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
        out[28] = direction % 2
        out[29] = game.mask[direction]
        out[30] = direction % 4 == 2
        out[31] = direction % 4 == 0
        length = 1.4142 if direction % 2 else 1.0
        # Features 32 to 55: for each radar channel, this sector, its two sides, and alignment with the nearest.
        for channel in range(RADAR_CHANNELS):
            half = 1.0 if channel in (UNKNOWN, MONSTERS, UNSEARCHED) else 0.15
            sides = radar[(direction + 1) % 8, channel] + radar[(direction + 7) % 8, channel]
            distance, to_x, to_y = nearest[channel, 0], nearest[channel, 1], nearest[channel, 2]
            out[32 + 3 * channel] = _saturate(radar[direction, channel], half)
            out[33 + 3 * channel] = _saturate(sides, half)
            if distance < 1000:
                out[34 + 3 * channel] = ((dx * to_x + dy * to_y) / (length * distance) + 1) ** 2 / 4
        for feature in range(len(out)):
            game.directions[direction, feature] = _byte(out[feature])


@njit(cache=True)
def _write_vitals(game: Any, x: int, y: int, nearest: Any, out: Any) -> None:
    """Depth and turn are left out: they never vary in a one-level episode, so they would mean nothing later."""
    status, here = game.status, game.terrain[y, x]
    hit_points, condition = status[Status.HIT_POINTS.value], status[Status.CONDITION.value]
    since_prayer = status[Status.TURN.value] - game.prayed_at
    out[:] = 0
    out[0] = hit_points / max(1, status[Status.MAX_HIT_POINTS.value])
    out[1] = _saturate(hit_points, 16)
    out[2] = _saturate(status[Status.EXPERIENCE_LEVEL.value] - 1, 2)
    out[3] = _saturate(game.damage, 3)
    out[4 + min(status[Status.HUNGER.value], 3)] = 1
    out[8] = condition & BLIND != 0
    out[9] = condition & STUNNED_OR_CONFUSED != 0
    out[10] = condition & FATAL_CONDITIONS != 0
    out[11] = since_prayer / 1000
    out[12] = (since_prayer - 550) / 100
    out[13] = game.mask[Action.PRAY.value]
    for glyph in game.inventory:
        out[14] += IS_FOOD[glyph] / 2
    out[15] = here == Terrain.STAIRS_DOWN
    out[16] = here == Terrain.CORRIDOR
    out[17] = Terrain.DOORWAY <= here <= Terrain.OPEN_DOOR
    out[18] = _open_sides(game, x, y) <= 1
    out[19] = _saturate(game.searched[y, x], 15)
    out[20] = _saturate(game.visits[y, x], 3)
    out[21] = _saturate(game.steps - game.discovered_at, 10)
    out[22] = _saturate(game.steps - game.discovered_at, 100)
    out[23] = nearest[FRONTIER, 0] < 1000
    out[24] = nearest[STAIRS, 0] < 1000
    out[25] = 1 - _saturate(nearest[FRONTIER, 0], 8)
    out[26] = 1 - _saturate(nearest[STAIRS, 0], 8)
    out[27] = 1 - _saturate(nearest[MONSTERS, 0], 3)
    out[28] = 1 - _saturate(nearest[DEAD_ENDS, 0], 8)
    out[29] = x / WIDTH
    out[30] = y / HEIGHT
    out[31] = game.objects[y, x] == Thing.SUPPLY
    for feature in range(len(game.vitals)):
        game.vitals[feature] = _byte(out[feature])


@njit(cache=True)
def encode(games: Any) -> None:
    """Update the memory and the observation of every record that is marked pending."""
    radar = np.zeros((8, RADAR_CHANNELS), np.float32)
    nearest = np.zeros((RADAR_CHANNELS, 3), np.float32)
    scratch = np.zeros(games[0].directions.shape[1], np.float32)
    for game in games:
        if game.pending:
            game.pending = False
            x, y = game.status[Status.X.value], game.status[Status.Y.value]
            remember(game)
            write_mask(game)
            _write_crop(game, x, y)
            _scan(game, x, y, radar, nearest)
            _write_directions(game, x, y, radar, nearest, scratch)
            _write_vitals(game, x, y, nearest, scratch)
