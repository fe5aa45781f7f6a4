"""What `items` adds to `directions` and `vitals`: monsters' tempers and attacks, items in view, and the hero's state.

As in the compact set, every distance is a straight line.
"""

from typing import Any

import numpy as np
from nle import nethack

from ued.core.kernels import inner, peek_short
from ued.nethack.actions import DX, DY
from ued.nethack.columns import BOULDERS, CHANNELS, DIRECTION, FOES, FOOD, HERO, HOLES, SIGHTING, SIGHTINGS
from ued.nethack.glyphs import BLANK, DIFFICULTY, SPECIES, SPEED, THING, Terrain, Thing
from ued.nethack.observe.features import FAR, as_byte, detect, saturate
from ued.nethack.observe.memory import BLIND, on_map
from ued.nethack.play.items import structs
from ued.nethack.play.items.catalogue import (
    ALTAR_GLYPH,
    DAMAGE,
    IGNORES_ELBERETH,
    IS_PASSIVE,
    IS_RANGED,
    NO_CHANNEL,
    RADAR_CHANNEL,
    SEEN_AS,
    UP_LADDER_GLYPH,
    UP_STAIRS_GLYPH,
)
from ued.nethack.play.items.pack import FRESH_TURNS, HAND, LEVITATING, YES, senses_ground, worth
from ued.nethack.record import HEIGHT, OBSERVATION, WIDTH, Status

COMPACT_DIRECTION, COMPACT_VITALS = OBSERVATION["directions"][0][1], OBSERVATION["vitals"][0][0]
_HALLUCINATING = 0x200  # in Status.CONDITION
_RANGE = 8  # of a missile or a ray
_BODY = nethack.GLYPH_BODY_OFF
_IS_NOTED = (RADAR_CHANNEL != NO_CHANNEL) | (THING == Thing.MONSTER) | (np.arange(len(SEEN_AS)) != SEEN_AS)


@inner()
def _is_peaceful(game: Any, controls: Any, x: int, y: int) -> bool:
    is_told = SPECIES[game.glyphs[y, x]] != 0 and not game.status[Status.CONDITION.value] & _HALLUCINATING
    return is_told and structs.is_peaceful_at(controls, x, y)


@inner()
def _is_foe(game: Any, controls: Any, x: int, y: int) -> bool:
    return THING[game.glyphs[y, x]] == Thing.MONSTER and not _is_peaceful(game, controls, x, y)


@inner()
def _is_blank(row: Any) -> bool:
    difference = 0
    for x in range(WIDTH):
        difference |= row[x] ^ np.int16(BLANK)
    return difference == 0


@inner(fastmath=True)
def _scan(game: Any, controls: Any, x: int, y: int) -> None:
    """Also makes items that look alike one glyph, since NLE's tell a luckstone from a loadstone."""
    radar, nearest = controls.radar, controls.nearest
    radar[:] = 0
    nearest[:] = FAR
    for at_y in range(HEIGHT):
        for at_x in range(0 if _is_blank(game.glyphs[at_y]) else WIDTH):
            if not _IS_NOTED[game.glyphs[at_y, at_x]]:
                continue
            glyph = game.glyphs[at_y, at_x] = SEEN_AS[game.glyphs[at_y, at_x]]
            channel = np.int64(RADAR_CHANNEL[glyph])
            if channel >= BOULDERS or (channel != NO_CHANNEL and glyph != controls.inspected[at_y, at_x]):
                detect(radar, nearest, channel, at_x - x, at_y - y, 1.0)
            elif SPEED[glyph] > 1 and _is_foe(game, controls, at_x, at_y):
                detect(radar, nearest, FOES, at_x - x, at_y - y, DIFFICULTY[glyph] / 8)
    for index in range(min(controls.kills_seen, len(controls.kills))):
        kill = controls.kills[index]
        if game.glyphs[kill[1], kill[0]] == _BODY + kill[2] and game.status[Status.TURN.value] - kill[3] < FRESH_TURNS:
            detect(radar, nearest, FOOD, kill[0] - x, kill[1] - y, 1.0)
    for place in range(len(game.inventory)):
        game.inventory[place] = SEEN_AS[game.inventory[place]]


@inner()
def _describe_neighbour(game: Any, controls: Any, x: int, y: int, direction: int, out: Any) -> None:
    glyph = game.glyphs[y, x]
    species, channel = SPECIES[glyph], RADAR_CHANNEL[glyph]
    if THING[glyph] == Thing.MONSTER:
        out[SIGHTING.peaceful] = YES * _is_peaceful(game, controls, x, y)
        out[SIGHTING.monster_damage] = as_byte(saturate(DAMAGE[species], 12))
        out[SIGHTING.monster_is_passive] = YES * IS_PASSIVE[species]
        out[SIGHTING.monster_is_ranged] = YES * IS_RANGED[species]
        out[SIGHTING.monster_ignores_elbereth] = YES * IGNORES_ELBERETH[species]
        level = game.status[Status.EXPERIENCE_LEVEL.value]
        out[SIGHTING.monster_outclasses] = as_byte(saturate(DIFFICULTY[glyph], 1 + level))
    elif channel == BOULDERS:
        beyond_x, beyond_y = x + DX[direction], y + DY[direction]
        beyond = game.terrain[beyond_y, beyond_x] if on_map(beyond_x, beyond_y) else np.uint8(Terrain.WALL.value)
        out[SIGHTING.boulder_would_fill] = YES * (beyond >= Terrain.WATER)
        out[SIGHTING.boulder_is_blocked] = YES * (Terrain.STONE <= beyond <= Terrain.LOCKED_DOOR)
    out[SIGHTING.hole] = YES * (channel == HOLES)
    out[SIGHTING.new_item] = YES * (NO_CHANNEL < channel < BOULDERS and glyph != controls.inspected[y, x])


@inner()
def _describe_line(game: Any, controls: Any, x: int, y: int, direction: int, out: Any) -> None:
    for distance in range(1, _RANGE + 1):
        at_x, at_y = x + distance * DX[direction], y + distance * DY[direction]
        if not on_map(at_x, at_y) or Terrain.STONE <= game.terrain[at_y, at_x] <= Terrain.LOCKED_DOOR:
            return
        if THING[game.glyphs[at_y, at_x]] >= Thing.PET:
            if _is_foe(game, controls, at_x, at_y):
                out[SIGHTING.foe_in_line] = as_byte(1 - (distance - 1) / 10)
                out[SIGHTING.foe_in_line_difficulty] = as_byte(saturate(DIFFICULTY[game.glyphs[at_y, at_x]], 6))
            return


@inner(fastmath=True)
def _write_direction(game: Any, controls: Any, x: int, y: int, direction: int) -> None:
    for feature in range(COMPACT_DIRECTION):
        game.item_directions[direction, feature] = game.directions[direction, feature]
    out, dx, dy = game.item_directions[direction][COMPACT_DIRECTION:], DX[direction], DY[direction]
    for feature in range(SIGHTINGS):
        out[feature] = 0
    if on_map(x + dx, y + dy):
        # A hero crawls out of water, and burns in lava.
        if controls.observation >= 2 and game.terrain[y + dy, x + dx] == Terrain.LAVA:
            game.item_directions[direction, DIRECTION.trap] = YES
        _describe_neighbour(game, controls, x + dx, y + dy, direction, out)
        _describe_line(game, controls, x, y, direction, out)
    for channel in range(CHANNELS):
        nearest = controls.nearest[channel]
        if nearest[0] < FAR:
            cosine = (dx * nearest[1] + dy * nearest[2]) / ((1.4142 if direction % 2 else 1.0) * nearest[0])
            out[SIGHTING.in_sector + 2 * channel] = as_byte(saturate(controls.radar[direction, channel], 0.15))
            out[SIGHTING.toward_nearest + 2 * channel] = as_byte(max(cosine, 0.0) ** 2)


@inner()
def _write_threat(game: Any, controls: Any, out: Any) -> None:
    foes = damage = 0
    in_view = 0.0
    for direction in range(8):
        in_view += controls.radar[direction, FOES]
        if game.item_directions[direction, COMPACT_DIRECTION + SIGHTING.foe_in_line] == YES:
            foes += 1
            damage += DAMAGE[game.neighbours[direction, 0]]
    out[HERO.foes_beside] = as_byte(saturate(foes, 2))
    out[HERO.peril] = as_byte(saturate(damage, max(game.status[Status.HIT_POINTS.value], 1)))
    out[HERO.foes_in_view] = as_byte(saturate(in_view, 0.5))


@inner()
def _write_hero(game: Any, controls: Any, x: int, y: int) -> None:
    for feature in range(COMPACT_VITALS):
        game.item_vitals[feature] = game.vitals[feature]
    out, status, you = game.item_vitals[COMPACT_VITALS:], game.status, controls.hero_address
    condition = status[Status.CONDITION.value]
    knows_ground = senses_ground(game, controls)
    ground = structs.ground_at(controls, x, y) if knows_ground else BLANK
    out[HERO.depth] = as_byte(status[Status.DEPTH.value] / 20)
    out[HERO.experience] = as_byte(status[Status.EXPERIENCE_LEVEL.value] / 14)
    out[HERO.armour] = as_byte((10 - status[Status.ARMOUR_CLASS.value]) / 15)
    out[HERO.max_hit_points] = as_byte(saturate(status[Status.MAX_HIT_POINTS.value], 40))
    out[HERO.strength] = as_byte(status[Status.STRENGTH.value] / 25)
    out[HERO.burden] = as_byte(status[Status.BURDEN.value] / 2)
    weapon = controls.equipped[HAND]
    out[HERO.weapon_damage] = as_byte(worth(game.items[weapon]) / 12) if weapon >= 0 else 0
    out[HERO.on_elbereth] = YES * (knows_ground and not condition & BLIND and structs.is_elbereth_at(controls, x, y))
    out[HERO.on_up_stairs] = YES * (ground in (UP_STAIRS_GLYPH, UP_LADDER_GLYPH))
    out[HERO.on_altar] = YES * (ground == ALTAR_GLYPH)
    out[HERO.in_shop] = YES * (knows_ground and structs.is_in_shop(controls, x, y))
    out[HERO.trapped] = YES * (peek_short(you + structs.TRAPPED) != 0)
    out[HERO.levitating] = YES * (condition & LEVITATING != 0)
    out[HERO.hallucinating] = YES * (condition & _HALLUCINATING != 0)
    out[HERO.polymorphed] = YES * (peek_short(you + structs.OWN_SPECIES) != peek_short(you + structs.PRESENT_SPECIES))
    out[HERO.engulfed] = YES * structs.is_engulfed(controls)
    out[HERO.time_on_floor] = as_byte(saturate(game.steps - controls.arrived_at, 200))
    out[HERO.above_deepest] = as_byte(saturate(game.deepest - status[Status.DEPTH.value], 0.25))
    for channel in range(CHANNELS):
        distance = controls.nearest[channel, 0]
        out[HERO.near + channel] = as_byte(1 - saturate(distance, 6)) if distance < FAR else 0
    _write_threat(game, controls, out)


@inner()
def write_sightings(game: Any, controls: Any) -> None:
    x, y = game.status[Status.X.value], game.status[Status.Y.value]
    _scan(game, controls, x, y)
    for direction in range(8):
        _write_direction(game, controls, x, y, direction)
    _write_hero(game, controls, x, y)
