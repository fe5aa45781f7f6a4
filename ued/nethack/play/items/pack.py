"""The pack and the pile underfoot, as a player knows them: `items`, `item_kinds`, and the verbs that each allows."""

from typing import Any

from nle import nethack

from ued.core.kernels import inner, peek_byte, peek_short, peek_word
from ued.nethack.columns import ITEM, ITEM_FEATURES
from ued.nethack.glyphs import SPECIES, TERRAIN, Terrain
from ued.nethack.observe.memory import BLIND, on_map
from ued.nethack.play.items import structs
from ued.nethack.play.items.catalogue import (
    CORPSE,
    DAMAGE_UNIT,
    FELT_AS,
    FELT_GLYPH,
    FIRST_CORPSE,
    FIRST_FELT,
    FIRST_LOOK,
    FOUNTAIN,
    FOUNTAIN_GLYPH,
    GOLD,
    LOOK,
    NEVER_ROTS,
    PROPERTIES,
    PROTECTION_UNIT,
    SINK,
    SINK_GLYPH,
    USES,
)
from ued.nethack.record import Status
from ued.nethack.verbs import PACK_PLACES, PLACES, Verb, bits_of

YES = 255
LEVITATING = 0x400  # in Status.CONDITION
SUIT, SHIELD, HELMET, GLOVES, BOOTS, CLOAK, SHIRT, HAND = range(8)  # in `controls.equipped`
_BARE, _FISTS = -1, 2.0  # a place in `controls.equipped`, and the damage of bare hands
FRESH_TURNS = 40  # after which a corpse may be tainted
_BODY, _OBJECT = nethack.GLYPH_BODY_OFF, nethack.GLYPH_OBJ_OFF
_UNDERFOOT = bits_of(Verb.PICK_UP, Verb.EAT)
_PICK_UP, _WEAR, _TAKE_OFF, _WIELD, _PUT_ON, _EAT = (
    bits_of(verb) for verb in (Verb.PICK_UP, Verb.WEAR, Verb.TAKE_OFF, Verb.WIELD, Verb.PUT_ON, Verb.EAT)
)
_IN_HAND = bits_of(Verb.APPLY, Verb.ZAP)
_WORN = structs.AS_ARMOUR | structs.AS_AMULET | structs.AS_RINGS | structs.ON_EYES


@inner()
def note_kills(game: Any, controls: Any) -> None:
    """Before the memory has read the screen: a corpse is fresh if it lies where that monster has just stood."""
    hero_x, hero_y = game.status[Status.X.value], game.status[Status.Y.value]
    for y in range(hero_y - 2, hero_y + 3):
        for x in range(hero_x - 2, hero_x + 3):
            species = SPECIES[game.previous_glyphs[y, x]] if on_map(x, y) else 0
            if species and game.glyphs[y, x] == _BODY + species - 1:
                kill = controls.kills[controls.kills_seen % len(controls.kills)]
                kill[0], kill[1], kill[2], kill[3] = x, y, species - 1, game.status[Status.TURN.value]
                controls.kills_seen += 1


@inner()
def _freshness(game: Any, controls: Any, species: int) -> int:
    freshness = 0
    for index in range(min(controls.kills_seen, len(controls.kills))):
        kill = controls.kills[index]
        if kill[0] == game.status[Status.X.value] and kill[1] == game.status[Status.Y.value] and kill[2] == species:
            freshness = max(freshness, YES - YES * (game.status[Status.TURN.value] - kill[3]) // FRESH_TURNS)
    return freshness


@inner()
def _look_of(controls: Any, number: int) -> int:
    return LOOK[peek_short(controls.kinds_address + number * structs.OBJECT_KIND_SIZE + structs.KIND_LOOK)]


@inner()
def _kind_of(game: Any, controls: Any, thing: int) -> int:
    number = peek_short(thing + structs.NUMBER)
    if number == CORPSE:
        return FIRST_CORPSE + peek_short(thing + structs.CORPSE_SPECIES)
    is_seen = (
        peek_byte(thing + structs.FLAGS) & structs.HAS_BEEN_SEEN or not game.status[Status.CONDITION.value] & BLIND
    )
    flags = peek_byte(controls.kinds_address + number * structs.OBJECT_KIND_SIZE + structs.KIND_FLAGS)
    if not is_seen and controls.observation >= 3 and FELT_AS[number]:
        return FELT_AS[number]
    return number if is_seen and flags & structs.NAME_IS_KNOWN else FIRST_LOOK + _look_of(controls, number)


@inner()
def _show_kind(game: Any, controls: Any, place: int, kind: int) -> None:
    game.item_kinds[place], controls.uses[place] = kind, USES[kind]
    for feature in range(ITEM_FEATURES):
        game.items[place, feature] = PROPERTIES[kind, feature]
    game.items[place, ITEM.underfoot] = YES * (place >= PACK_PLACES)


@inner()
def _show_enchantment(row: Any, thing: int) -> None:
    if row[ITEM.damage] or row[ITEM.armour] or row[ITEM.wand] or (row[ITEM.ring] and row[ITEM.identified]):
        amount = (peek_byte(thing + structs.ENCHANTMENT) ^ 0x80) - 0x80
        row[ITEM.enchantment], row[ITEM.disenchantment] = min(max(40 * amount, 0), YES), min(max(-40 * amount, 0), YES)
        row[ITEM.spent] = YES * (row[ITEM.wand] != 0 and amount <= 0)


@inner()
def _show(game: Any, controls: Any, place: int, thing: int) -> None:
    kind, row = _kind_of(game, controls, thing), game.items[place]
    _show_kind(game, controls, place, kind)
    controls.things[place] = thing
    flags, worn = peek_byte(thing + structs.FLAGS), peek_word(thing + structs.WORN)
    if flags & structs.ENCHANTMENT_IS_KNOWN:
        _show_enchantment(row, thing)
    if flags & structs.CURSE_IS_KNOWN:
        row[ITEM.cursed if flags & structs.CURSED else ITEM.not_cursed] = YES
    erosion, quantity = peek_byte(thing + structs.EROSION), peek_word(thing + structs.QUANTITY)
    if row[ITEM.weapon] or row[ITEM.armour]:
        row[ITEM.eroded] = 85 * max(erosion & 3, erosion >> 2 & 3)
    row[ITEM.quantity] = YES * (quantity - 1) // (quantity + 3)
    row[ITEM.worn], row[ITEM.wielded] = YES * (worn & _WORN != 0), YES * (worn & structs.AS_WEAPON != 0)
    row[ITEM.for_sale] = YES * (flags & structs.UNPAID != 0)
    if NEVER_ROTS[kind]:
        row[ITEM.fresh] = YES
    elif row[ITEM.corpse] and place >= PACK_PLACES:
        row[ITEM.fresh] = _freshness(game, controls, kind - FIRST_CORPSE)


@inner()
def _part_of(row: Any) -> int:
    for part in range(HAND):
        if row[ITEM.part + part]:
            return part
    return HAND


@inner()
def worth(row: Any) -> float:
    """In points of armour class, or of the most damage."""
    points = row[ITEM.protection] / PROTECTION_UNIT + row[ITEM.damage] / DAMAGE_UNIT
    return points + (float(row[ITEM.enchantment]) - float(row[ITEM.disenchantment])) / 40


@inner()
def _is_covered(equipped: Any, part: int) -> bool:
    under_cloak = part in (SUIT, SHIRT) and equipped[CLOAK] != _BARE
    return under_cloak or (part == SHIRT and equipped[SUIT] != _BARE)


@inner()
def _parts_in_the_way(game: Any, equipped: Any, row: Any) -> int:
    """A bit for each part of the body that would have to be bared before this item could be used."""
    part = _part_of(row)
    if part == HAND:
        parts = (row[ITEM.two_handed] != 0) << SHIELD
    else:
        holds_two_handed = equipped[HAND] != _BARE and game.items[equipped[HAND], ITEM.two_handed] != 0
        parts = 1 << part | (part == SHIELD and holds_two_handed) << HAND
        parts |= (part in (SUIT, SHIRT)) << CLOAK | (part == SHIRT) << SUIT
    for other in range(len(equipped)):
        parts &= ~((equipped[other] == _BARE) << other)
    return parts


@inner()
def _compare(game: Any, controls: Any, place: int) -> int:
    """With what the hero has in its stead. Takes away the verbs that the equipment rules out, and returns why."""
    row, equipped = game.items[place], controls.equipped
    part, in_the_way = _part_of(row), _parts_in_the_way(game, equipped, row)
    gain = worth(row) - (_FISTS * (part == HAND) if equipped[part] == _BARE else worth(game.items[equipped[part]]))
    row[ITEM.better], row[ITEM.worse] = min(max(50 * gain, 0), YES), min(max(-50 * gain, 0), YES)
    row[ITEM.wearable] = YES * (part != HAND and not in_the_way)
    if in_the_way:
        controls.uses[place] &= ~(_WEAR | _WIELD | _IN_HAND)
    return in_the_way


@inner()
def _compare_all(game: Any, controls: Any) -> None:
    """Armour comes off only to make way for something, or if it may be what lifts or harms the hero."""
    in_the_way, equipped = 0, controls.equipped
    for place in range(PLACES):
        row = game.items[place]
        if game.item_kinds[place] and (row[ITEM.armour] or row[ITEM.damage]) and not row[ITEM.worn]:
            in_the_way |= _compare(game, controls, place)
    is_afloat = game.status[Status.CONDITION.value] & LEVITATING != 0
    for part in range(HAND):
        if equipped[part] != _BARE:
            row = game.items[equipped[part]]
            has_reason = in_the_way >> part & 1 or row[ITEM.harms_user] or (is_afloat and row[ITEM.levitates])
            if not has_reason or _is_covered(equipped, part):
                controls.uses[equipped[part]] = 0


@inner()
def _read_pack(game: Any, controls: Any) -> None:
    thing, worn = peek_word(controls.pack_address), 0
    listed = 0  # `inventory` has the order of the pack
    while thing:
        letter = peek_byte(thing + structs.LETTER)
        place = letter - ord("a") if letter >= ord("a") else letter - ord("A") + 26
        if letter >= ord("A"):  # not gold
            _show(game, controls, place, thing)
            if game.item_kinds[place] >= FIRST_FELT:
                game.inventory[listed] = FELT_GLYPH[game.item_kinds[place] - FIRST_FELT]
            row = game.items[place]
            controls.uses[place] &= ~_PICK_UP
            worn |= peek_word(thing + structs.WORN)
            if row[ITEM.worn]:
                controls.uses[place] = 0 if row[ITEM.cursed] else _TAKE_OFF
            elif row[ITEM.wielded]:
                controls.uses[place] &= _IN_HAND
            if row[ITEM.wielded] or (row[ITEM.worn] and row[ITEM.armour]):
                controls.equipped[HAND if row[ITEM.wielded] else _part_of(row)] = place
        thing = peek_word(thing + structs.NEXT_IN_PACK)
        listed += 1
    for place in range(PACK_PLACES):
        if controls.uses[place] & _PUT_ON:
            row = game.items[place]
            needed = structs.AS_RINGS if row[ITEM.ring] else structs.AS_AMULET if row[ITEM.amulet] else structs.ON_EYES
            controls.uses[place] &= ~(_PUT_ON * (worn & needed == needed))


@inner()
def senses_ground(game: Any, controls: Any) -> bool:
    """Not from inside a monster, nor by touch from the air."""
    condition = game.status[Status.CONDITION.value]
    is_blind_and_afloat = condition & BLIND != 0 and condition & LEVITATING != 0
    return controls.observation < 3 or not (structs.is_engulfed(controls) or is_blind_and_afloat)


@inner()
def _read_pile(game: Any, controls: Any) -> None:
    x, y = game.status[Status.X.value], game.status[Status.Y.value]
    ground, place = structs.ground_at(controls, x, y), PACK_PLACES
    is_afloat = game.status[Status.CONDITION.value] & LEVITATING != 0
    if ground in (FOUNTAIN_GLYPH, SINK_GLYPH) and not is_afloat:
        _show_kind(game, controls, place, FOUNTAIN if ground == FOUNTAIN_GLYPH else SINK)
        place += 1
    thing = 0 if TERRAIN[ground] >= Terrain.WATER else structs.pile_at(controls, x, y)
    controls.inspected[y, x] = _OBJECT + _look_of(controls, peek_short(thing + structs.NUMBER)) if thing else 0
    while thing and place < PLACES:
        if peek_short(thing + structs.NUMBER) != GOLD:
            _show(game, controls, place, thing)
            # There is no verb for paying, and a shopkeeper lets no debtor out.
            if structs.is_in_shop(controls, x, y) and not peek_byte(thing + structs.FLAGS) & structs.FREE_OF_CHARGE:
                game.items[place, ITEM.for_sale] = YES
            controls.uses[place] &= 0 if is_afloat or game.items[place, ITEM.for_sale] else _UNDERFOOT
            place += 1
        thing = peek_word(thing + structs.NEXT_IN_PILE)


@inner()
def read_items(game: Any, controls: Any, is_over: bool) -> None:
    """A game that is over may have freed its items, so it shows none."""
    for place in range(PLACES):
        if game.item_kinds[place]:
            game.items[place, :] = 0
        game.item_kinds[place] = controls.uses[place] = controls.things[place] = 0
    controls.equipped[:] = _BARE
    if is_over:
        return
    _read_pack(game, controls)
    if senses_ground(game, controls):
        _read_pile(game, controls)
    _compare_all(game, controls)
    for place in range(PLACES if game.status[Status.HUNGER.value] == 0 else 0):
        controls.uses[place] &= ~_EAT
