"""Where each feature lies in what `actions=items` adds to an observation. Stored students depend on these numbers."""

from typing import NamedTuple


class ItemFeatures(NamedTuple):
    """A row of `items`. An item that is not identified has the mean properties of all that it may be."""

    # Its class.
    weapon: int = 0
    armour: int = 1
    ring: int = 2
    amulet: int = 3
    tool: int = 4
    food: int = 5
    potion: int = 6
    scroll: int = 7
    spellbook: int = 8
    wand: int = 9
    gem: int = 10
    other: int = 11
    part: int = 12  # one of seven: suit, shield, helmet, gloves, boots, cloak, shirt
    # Its properties.
    damage: int = 19
    protection: int = 20
    weight: int = 21
    nutrition: int = 22
    two_handed: int = 23
    missile: int = 24
    needs_partner: int = 25  # a launcher, or its ammunition
    digs: int = 26
    unlocks: int = 27
    levitates: int = 28
    freezes: int = 29
    harms_foes: int = 30
    heals: int = 31
    teleports: int = 32
    harms_user: int = 33
    corpse: int = 34
    # Its state.
    identified: int = 35
    enchantment: int = 36  # or charges
    disenchantment: int = 37
    spent: int = 38
    cursed: int = 39
    not_cursed: int = 40
    eroded: int = 41
    quantity: int = 42
    worn: int = 43
    wielded: int = 44
    underfoot: int = 45
    for_sale: int = 46
    fresh: int = 47  # the player saw it die
    better: int = 48  # than what is worn there, or wielded
    worse: int = 49
    wearable: int = 50
    usable: int = 51  # with the verb that asks for a place


class Sightings(NamedTuple):
    """The columns of `directions`, after those of the compact set."""

    peaceful: int = 0
    monster_damage: int = 1
    monster_is_passive: int = 2  # it hurts whoever strikes it
    monster_is_ranged: int = 3
    monster_ignores_elbereth: int = 4
    monster_outclasses: int = 5
    foe_in_line: int = 6
    foe_in_line_difficulty: int = 7
    boulder_would_fill: int = 8
    boulder_is_blocked: int = 9
    hole: int = 10
    new_item: int = 11
    # Two for each channel of the radar, of which these are the first channel's.
    in_sector: int = 12
    toward_nearest: int = 13


class Crossings(NamedTuple):
    """The columns of `crossings`, which has a row for each direction."""

    narrowness: int = 0  # of the liquid that a move would enter
    push_narrowness: int = 1  # of the liquid in line behind the boulder that a move would push
    push_nearness: int = 2
    next_push_narrowness: int = 3  # the same, for the best line of any boulder beside the cell that a move would enter
    next_push_nearness: int = 4


class HeroFeatures(NamedTuple):
    """The end of `vitals`, after those of the compact set."""

    depth: int = 0
    experience: int = 1
    armour: int = 2
    max_hit_points: int = 3
    strength: int = 4
    burden: int = 5
    weapon_damage: int = 6
    on_elbereth: int = 7
    on_up_stairs: int = 8
    on_altar: int = 9
    in_shop: int = 10
    trapped: int = 11
    levitating: int = 12
    hallucinating: int = 13
    polymorphed: int = 14
    engulfed: int = 15
    foes_beside: int = 16
    peril: int = 17  # what they could deal in a turn, against the hit points left
    foes_in_view: int = 18
    time_on_floor: int = 19
    above_deepest: int = 20  # or a climb would seem to lead to stairs that pay again
    near: int = 21  # one for each channel of the radar
    asks_place: int = 31
    asks_direction: int = 32
    verb_is_pending: int = 33  # one for each verb from KICK on
    verb_is_allowed: int = 47  # one for each verb from DESCEND on
    chosen_item: int = 65  # its row of `items`, while a direction is asked for


ITEM, SIGHTING, HERO = ItemFeatures(), Sightings(), HeroFeatures()
CROSSING = Crossings()
ITEM_FEATURES, SIGHTINGS, HERO_FEATURES = 52, 32, 117
# The channels of the second radar. An item that the hero has stood on is left out.
ARMOUR, WEAPONS, FOOD, TOOLS, DIGGERS, MAGIC, BOULDERS, UP_STAIRS, HOLES, FOES = range(CHANNELS := 10)
