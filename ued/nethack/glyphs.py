"""What a player knows about each glyph, as tables indexed by glyph."""

from enum import IntEnum

import numpy as np
from nle import nethack


class Terrain(IntEnum):
    """The ground of a cell, as remembered. The hero can enter FLOOR and everything after it."""

    UNKNOWN = 0
    STONE = 1  # blank, although the hero has stood beside it
    WALL = 2
    LOCKED_DOOR = 3
    FLOOR = 4
    CORRIDOR = 5
    DOORWAY = 6
    OPEN_DOOR = 7
    CLOSED_DOOR = 8
    STAIRS_DOWN = 9
    TRAP = 10
    WATER = 11
    LAVA = 12


class Thing(IntEnum):
    """What hides the ground."""

    NOTHING = 0
    OBJECT = 1
    GOLD = 2
    SUPPLY = 3  # safe food, or a tool that opens locks
    BOULDER = 4
    PET = 5
    MONSTER = 6


_TERRAIN_OF_SYMBOL = {
    Terrain.WALL: [*range(1, 12), 17, 18, 37, 38],
    Terrain.DOORWAY: [12],
    Terrain.OPEN_DOOR: [13, 14],
    Terrain.CLOSED_DOOR: [15, 16],
    Terrain.FLOOR: [19, 20, 23, 25, *range(27, 32), 33, 35, 36, 39, 40],
    Terrain.CORRIDOR: [21, 22],
    Terrain.STAIRS_DOWN: [24, 26],
    Terrain.WATER: [32, 41],
    Terrain.LAVA: [34],
    Terrain.TRAP: range(42, 65),
}
_UNSAFE_FOOD = ("tripe", "corpse", "egg", "glob", "tin", "huge chunk")
_LOCK_TOOLS = ("skeleton key", "lock pick", "credit card")

BLANK = nethack.GLYPH_CMAP_OFF
GLYPHS = nethack.MAX_GLYPH + 1  # the last one pads the inventory

TERRAIN, THING, SYMBOL, DIFFICULTY, SPEED, ARMOUR, SIZE = np.zeros((7, GLYPHS), np.uint8)
SPECIES = np.zeros(GLYPHS, np.int16)  # 0 for anything but a monster
IS_FOOD, OPENS_LOCKS = np.zeros((2, GLYPHS), np.bool_)


def _describe_monsters() -> None:
    for species in range(nethack.NUMMONS):
        monster = nethack.permonst(species)
        offsets = [nethack.GLYPH_MON_OFF, nethack.GLYPH_DETECT_OFF, nethack.GLYPH_RIDDEN_OFF, nethack.GLYPH_PET_OFF]
        glyphs = np.array(offsets) + species
        THING[glyphs] = Thing.MONSTER, Thing.MONSTER, Thing.MONSTER, Thing.PET
        SPECIES[glyphs] = species + 1
        SYMBOL[glyphs] = ord(monster.mlet)
        DIFFICULTY[glyphs] = monster.difficulty
        SPEED[glyphs] = monster.mmove
        ARMOUR[glyphs] = max(0, 10 - monster.ac)
        SIZE[glyphs] = monster.msize
    # Something unseen, or the inside of something: assume an ordinary foe.
    unseen = [nethack.GLYPH_INVISIBLE, *range(nethack.GLYPH_SWALLOW_OFF, nethack.GLYPH_STATUE_OFF)]
    THING[unseen], DIFFICULTY[unseen], SPEED[unseen] = Thing.MONSTER, 3, 12


def _describe_objects() -> None:
    THING[nethack.GLYPH_BODY_OFF : nethack.GLYPH_RIDDEN_OFF] = Thing.OBJECT
    THING[nethack.GLYPH_STATUE_OFF : nethack.MAX_GLYPH] = Thing.OBJECT
    for index in range(nethack.NUM_OBJECTS):
        kind, glyph = nethack.objclass(index), nethack.GLYPH_OBJ_OFF + index
        name, group = nethack.OBJ_NAME(kind) or "", ord(kind.oc_class)
        IS_FOOD[glyph] = group == nethack.FOOD_CLASS and not name.startswith(_UNSAFE_FOOD)
        OPENS_LOCKS[glyph] = name in _LOCK_TOOLS
        SYMBOL[glyph] = nethack.MAXMCLASSES + group
        named = {"gold piece": Thing.GOLD, "boulder": Thing.BOULDER}.get(name, Thing.OBJECT)
        THING[glyph] = Thing.SUPPLY if IS_FOOD[glyph] or OPENS_LOCKS[glyph] else named


for _terrain, _symbols in _TERRAIN_OF_SYMBOL.items():
    TERRAIN[BLANK + np.array(_symbols)] = _terrain
_describe_monsters()
_describe_objects()


def glyph_of_monster(name: str) -> int:
    species = next(index for index in range(nethack.NUMMONS) if nethack.permonst(index).mname == name)
    return int(nethack.GLYPH_MON_OFF + species)


def tables() -> dict[str, np.ndarray]:
    """For networks: `properties` [glyph, feature], and `is_entity`, which marks monsters, items, doors and stairs."""
    kinds = [np.eye(table.max() + 1)[table] for table in (TERRAIN, THING, SYMBOL)]
    amounts = np.stack([DIFFICULTY / 8, SPEED / 24, ARMOUR / 10, SIZE / 4, IS_FOOD, OPENS_LOCKS], 1)
    is_entity = (THING != Thing.NOTHING) | ((TERRAIN >= Terrain.DOORWAY) & (TERRAIN <= Terrain.STAIRS_DOWN))
    return {"properties": np.hstack([*kinds, amounts]).astype(np.float32), "is_entity": is_entity}
