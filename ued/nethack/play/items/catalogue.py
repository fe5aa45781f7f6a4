"""What a player knows of each kind of item and monster, as tables made from the game's own.

A kind is a row of these tables: an identified item, the look of one that is not, a corpse, a fountain, a sink, or
the class of an item that a blind hero has only felt.
"""

import ctypes
from collections import defaultdict

import numpy as np
from nle import nethack

from ued.nethack import columns as radar
from ued.nethack.columns import ITEM, ITEM_FEATURES
from ued.nethack.glyphs import BLANK, GLYPHS
from ued.nethack.native.elf import unsupported
from ued.nethack.native.library import Library
from ued.nethack.objects import item_kinds
from ued.nethack.play.items.structs import MONSTER_KIND, OBJECT_KIND
from ued.nethack.verbs import ITEM_CLASSES, Verb, bits_of

FIRST_LOOK, FIRST_CORPSE = nethack.NUM_OBJECTS, 2 * nethack.NUM_OBJECTS  # 0 is an empty place
FOUNTAIN = FIRST_CORPSE + nethack.NUMMONS
SINK = FOUNTAIN + 1
FIRST_FELT = SINK + 1
_FELT_CLASSES = '="!?+/*'  # whose items the game does not name to a blind hero
KINDS = FIRST_FELT + len(_FELT_CLASSES)
CORPSE, GOLD = item_kinds()["corpse"].number, item_kinds()["gold piece"].number
UP_STAIRS_GLYPH, UP_LADDER_GLYPH, ALTAR_GLYPH, SINK_GLYPH, FOUNTAIN_GLYPH = (BLANK + n for n in (23, 25, 27, 30, 31))
_HOLE_GLYPHS = [BLANK + 54, BLANK + 55]  # and trap doors
DAMAGE_UNIT, PROTECTION_UNIT = 12, 20  # what one point is in a byte
UNAIMED, ANYWHERE, AT_ROCK, AT_LOCK = range(4)  # the directions in which an item is zapped or applied
NO_CHANNEL = -1

_SHUFFLED = (  # each game deals out the looks of these anew: from the first name, up to the second
    ("helmet", "gray dragon scale mail"),
    ("cloak of protection", "small shield"),
    ("leather gloves", "low boots"),
    ("speed boots", "ring of adornment"),
    ("ring of adornment", "amulet of ESP"),
    ("amulet of ESP", "cheap plastic imitation of the Amulet of Yendor"),
    ("potion of gain ability", "potion of water"),
    ("scroll of enchant armor", "scroll of blank paper"),
    ("spellbook of dig", "spellbook of blank paper"),
    ("wand of light", "gold piece"),
)
_EFFECTS = {
    ITEM.digs: "pick-axe, dwarvish mattock, wand of digging",
    ITEM.unlocks: "skeleton key, lock pick, credit card, wand of opening",
    ITEM.levitates: "ring of levitation, potion of levitation, levitation boots",
    ITEM.freezes: "wand of cold, frost horn",
    ITEM.harms_foes: "wand of striking, wand of magic missile, wand of fire, wand of cold, wand of sleep, "
    "wand of death, wand of lightning, wand of slow monster, frost horn, fire horn, expensive camera, "
    "scroll of scare monster, scroll of taming",
    ITEM.heals: "potion of healing, potion of extra healing, potion of full healing, unicorn horn",
    ITEM.teleports: "wand of teleportation, scroll of teleportation",
    ITEM.harms_user: "amulet of strangulation, amulet of restful sleep, fumble boots, gauntlets of fumbling, "
    "ring of hunger, ring of aggravate monster, ring of polymorph, potion of blindness, potion of confusion, "
    "potion of paralysis, potion of hallucination, potion of sleeping, potion of sickness, potion of acid, "
    "potion of polymorph, scroll of destroy armor, scroll of create monster, scroll of amnesia, scroll of fire, "
    "scroll of punishment, wand of create monster, loadstone, tripe ration, egg, glob of green slime, blindfold",
}
# Tools that need a second item, such as a bag, cannot be applied.
_APPLIED = {
    UNAIMED: "tallow candle, wax candle, brass lantern, oil lamp, magic lamp, tin whistle, magic whistle, "
    "wooden flute, magic flute, wooden harp, magic harp, bell, bugle, leather drum, drum of earthquake, "
    "horn of plenty, tooled horn, unicorn horn",
    ANYWHERE: "frost horn, fire horn, expensive camera, mirror, stethoscope",
    AT_ROCK: "pick-axe, dwarvish mattock",
    AT_LOCK: "skeleton key, lock pick, credit card",
}
_CHANNEL_OF_CLASS = {"[": radar.ARMOUR, ")": radar.WEAPONS, "%": radar.FOOD, "(": radar.TOOLS} | dict.fromkeys(
    '="!?/', radar.MAGIC
)
_DAGGER, _SPEAR, _BOW, _CROSSBOW, _DART = 1, 18, 21, 23, 24  # skills; that of a missile is negative
_TWO_HANDED, _NO_DIRECTION = 1, 1
_ACIDIC_OR_POISONOUS, _LYCANTHROPE_OR_HUMAN = 0x18000000, 0xC
_DEADLY_TO_EAT = ("cockatrice", "chickatrice", "Medusa", "green slime", "chameleon", "doppelganger", "yellow mold")
_PASSIVE_ATTACKS, _RANGED_ATTACKS, _STONING = (0, 14), (10, 12, 15, 255), 18

_properties = np.zeros((KINDS, ITEM_FEATURES))
USES, AIM = np.zeros(KINDS, np.int64), np.zeros(KINDS, np.int64)  # USES has a bit for each verb
LOOK = np.arange(nethack.NUM_OBJECTS)  # the first item with the same look, so that a luckstone is any gray stone
FELT_AS = np.zeros(nethack.NUM_OBJECTS, np.int64)  # 0 for an item that is known by touch
FELT_GLYPH = np.zeros(len(_FELT_CLASSES), np.int16)
NEVER_ROTS = np.zeros(KINDS, np.bool_)
SEEN_AS = np.arange(GLYPHS, dtype=np.int16)  # by glyph
RADAR_CHANNEL = np.full(GLYPHS, NO_CHANNEL, np.int8)
DAMAGE, IS_PASSIVE, IS_RANGED, IGNORES_ELBERETH = np.zeros((4, nethack.NUMMONS + 1), np.uint8)  # by `SPECIES`


def _game_tables() -> tuple[np.ndarray, np.ndarray]:
    """NLE's bindings leave out an item's damage and a monster's attacks."""
    library = Library()
    try:
        items, monsters = (ctypes.string_at(span.start, len(span)) for span in map(library.symbol, ("objects", "mons")))
    finally:
        library.close()
    if (len(items), len(monsters)) != (
        (nethack.NUM_OBJECTS + 1) * OBJECT_KIND.itemsize,
        (nethack.NUMMONS + 1) * MONSTER_KIND.itemsize,
    ):
        raise unsupported("its tables of items and monsters have another layout")
    return np.frombuffer(items, OBJECT_KIND), np.frombuffer(monsters, MONSTER_KIND)


def _numbers(names: str) -> list[int]:
    return [item_kinds()[name].number for name in names.split(", ")]


def _describe_item(number: int, symbol: str, facts: np.void) -> None:
    row, skill = _properties[number], int(facts["subtype"])
    row[ITEM_CLASSES.index(symbol) if symbol in ITEM_CLASSES else ITEM.other] = 1
    row[ITEM.weight] = np.sqrt(facts["weight"] / 500)
    USES[number] = bits_of(*(verb for verb in Verb if symbol in (verb.command.items or "")))
    if symbol in ")(" and skill:
        USES[number] |= bits_of(Verb.WIELD)
        row[ITEM.needs_partner] = _BOW <= abs(skill) <= _CROSSBOW
        row[ITEM.missile] = skill in (_DAGGER, _SPEAR) or skill <= -_DART
        row[ITEM.two_handed] = facts["shape"] & _TWO_HANDED
        is_for_melee = skill > 0 and not row[ITEM.needs_partner]
        row[ITEM.damage] = (int(facts["damage"]) if is_for_melee else 2) * DAMAGE_UNIT / 255
    elif symbol == "[":
        row[ITEM.part + skill] = 1
        row[ITEM.protection] = int(facts["protection"]) * PROTECTION_UNIT / 255
    elif symbol == "%":
        row[ITEM.nutrition] = np.sqrt(facts["nutrition"] / 1000)
    elif symbol == "/":
        AIM[number] = UNAIMED if facts["shape"] >> 2 & 3 == _NO_DIRECTION else ANYWHERE


def _describe_items(table: np.ndarray) -> None:
    for number, symbol, _ in item_kinds().values():
        _describe_item(number, symbol, table[number])
    for feature, names in _EFFECTS.items():
        _properties[_numbers(names), feature] = 1
    for aim, names in _APPLIED.items():
        USES[_numbers(names)] |= bits_of(Verb.APPLY)
        AIM[_numbers(names)] = aim
    USES[_numbers("blindfold, towel, lenses")] |= bits_of(Verb.PUT_ON)


def _describe_looks() -> None:
    named = {number for number, _, _ in item_kinds().values()}
    alike: defaultdict[object, list[int]] = defaultdict(list)
    for number in range(nethack.NUM_OBJECTS):
        kind = nethack.objclass(number)
        alike[kind.oc_class, nethack.OBJ_DESCR(kind) or number].append(number)
    for numbers in alike.values():
        LOOK[numbers] = numbers[0]
    shuffled = [list(range(*_numbers(", ".join(ends)))) for ends in _SHUFFLED]
    for numbers in (*alike.values(), *shuffled):
        if candidates := sorted(named.intersection(numbers)):
            looks = FIRST_LOOK + np.array(numbers)
            _properties[looks] = _properties[candidates].mean(0)
            USES[looks], AIM[looks] = np.bitwise_or.reduce(USES[candidates]), AIM[candidates].max()
    _properties[1:FIRST_LOOK, ITEM.identified] = 1


def _describe_what_is_felt() -> None:
    for index, symbol in enumerate(_FELT_CLASSES):
        kind = FIRST_FELT + index
        numbers = [each.number for each in item_kinds().values() if each.symbol == symbol]
        FELT_AS[numbers] = kind
        FELT_GLYPH[index] = nethack.GLYPH_OBJ_OFF + numbers[0]
        _properties[kind] = _properties[numbers].mean(0)
        _properties[kind, ITEM.identified] = 0
        USES[kind] = np.bitwise_or.reduce(USES[numbers])
        AIM[kind] = AIM[numbers].max()


def _describe_monster(species: int, attacks: np.ndarray) -> None:
    monster, corpse = nethack.permonst(species), _properties[FIRST_CORPSE + species]
    corpse[[ITEM.food, ITEM.corpse, ITEM.identified]] = 1
    corpse[ITEM.weight], corpse[ITEM.nutrition] = np.sqrt(monster.cwt / 500), np.sqrt(monster.cnutrit / 1000)
    is_unwholesome = monster.mflags1 & _ACIDIC_OR_POISONOUS or monster.mflags2 & _LYCANTHROPE_OR_HUMAN
    corpse[ITEM.harms_user] = bool(is_unwholesome) or monster.mname in _DEADLY_TO_EAT
    USES[FIRST_CORPSE + species] = bits_of(Verb.PICK_UP, Verb.DROP, Verb.EAT)
    NEVER_ROTS[FIRST_CORPSE + species] = monster.mname in ("lichen", "lizard")

    ways, effects, dice, sides = attacks[attacks.any(1)].astype(int).T
    is_passive = np.isin(ways, _PASSIVE_ATTACKS)
    DAMAGE[species + 1] = min((dice * sides)[~is_passive].sum(), 255)
    IS_PASSIVE[species + 1] = is_passive.any() or _STONING in effects
    IS_RANGED[species + 1] = np.isin(ways, _RANGED_ATTACKS).any()
    IGNORES_ELBERETH[species + 1] = nethack.class_sym.from_mlet(monster.mlet).sym == "@" or monster.mname == "minotaur"


def _describe_glyphs() -> None:
    glyphs = nethack.GLYPH_OBJ_OFF + np.arange(nethack.NUM_OBJECTS)
    SEEN_AS[glyphs] = glyphs[LOOK]
    for number in range(1, nethack.NUM_OBJECTS):
        symbol = nethack.class_sym.from_oc_class(nethack.objclass(number).oc_class).sym
        RADAR_CHANNEL[glyphs[number]] = _CHANNEL_OF_CLASS.get(symbol, NO_CHANNEL)
    RADAR_CHANNEL[glyphs[_numbers(_APPLIED[AT_ROCK])]] = radar.DIGGERS
    RADAR_CHANNEL[glyphs[_numbers("boulder")]] = radar.BOULDERS
    RADAR_CHANNEL[[UP_STAIRS_GLYPH, UP_LADDER_GLYPH]] = radar.UP_STAIRS
    RADAR_CHANNEL[_HOLE_GLYPHS] = radar.HOLES


_items, _monsters = _game_tables()
_describe_items(_items)
_describe_looks()
_describe_what_is_felt()
for _species in range(nethack.NUMMONS):
    _describe_monster(_species, _monsters[_species]["attacks"])
_describe_glyphs()
_properties[[FOUNTAIN, SINK], ITEM.other], USES[[FOUNTAIN, SINK]] = 1, bits_of(Verb.QUAFF)
PROPERTIES = (255 * _properties.clip(0, 1)).round().astype(np.uint8)
