"""Where each feature lies in an observation, first in the compact set and then in `items`. Stored students depend
on these numbers, so a new one goes in `ued.nethack.interface.FEATURES`.
"""

from typing import NamedTuple


class CropChannels(NamedTuple):
    unknown: int = 0
    wall: int = 1
    stairs: int = 2
    hazard: int = 3  # half for a trap
    ground: int = 4  # half for a room's floor
    monster: int = 5  # more for a harder one
    boulder: int = 6
    recency: int = 7


class DirectionFeatures(NamedTuple):
    # The cell that a move would enter.
    enterable: int = 0
    wall: int = 1
    corridor: int = 2
    door: int = 3
    shut_door: int = 4
    stairs: int = 5
    trap: int = 6
    liquid: int = 7
    boulder: int = 8
    supply: int = 9
    pet: int = 10
    monster: int = 11
    monster_difficulty: int = 12
    monster_speed: int = 13
    monster_is_sessile: int = 14
    monster_armour: int = 15
    monster_size: int = 16
    frontier: int = 17
    visits: int = 18
    just_visited: int = 19
    lately_visited: int = 20
    searched: int = 21
    bumps: int = 22
    open_sides: int = 23
    # The straight line beyond it.
    open_length: int = 24
    frontier_ahead: int = 25
    monster_ahead: int = 26
    liquid_ahead: int = 27
    # The move itself.
    diagonal: int = 28
    allowed: int = 29
    horizontal: int = 30
    vertical: int = 31
    # Three for each channel of the radar, of which these are the first channel's.
    in_sector: int = 32
    beside_sector: int = 33
    toward_nearest: int = 34


class VitalFeatures(NamedTuple):
    health: int = 0
    hit_points: int = 1
    experience: int = 2
    damage: int = 3
    hunger: int = 4  # one of four: satiated, fed, hungry, or worse
    blind: int = 8
    dazed: int = 9
    dying: int = 10
    since_prayer: int = 11
    prayer_is_due: int = 12
    may_pray: int = 13
    food: int = 14
    on_stairs: int = 15
    in_corridor: int = 16
    in_doorway: int = 17
    in_dead_end: int = 18
    searched: int = 19
    visits: int = 20
    nothing_new: int = 21
    nothing_new_for_long: int = 22
    knows_frontier: int = 23
    knows_stairs: int = 24
    near_frontier: int = 25
    near_stairs: int = 26
    near_monster: int = 27
    near_dead_end: int = 28
    x: int = 29
    y: int = 30
    on_supply: int = 31


# Instances, whose members compiled code takes as constants.
CHANNEL = CropChannels()
DIRECTION = DirectionFeatures()
VITAL = VitalFeatures()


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
    # Then each later verb has two columns: whether it is pending, and whether it is allowed.


ITEM, SIGHTING, HERO = ItemFeatures(), Sightings(), HeroFeatures()
CROSSING = Crossings()
ITEM_FEATURES, SIGHTINGS, HERO_FEATURES = 52, 32, 117
# The channels of the second radar. An item that the hero has stood on is left out.
ARMOUR, WEAPONS, FOOD, TOOLS, DIGGERS, MAGIC, BOULDERS, UP_STAIRS, HOLES, FOES = range(CHANNELS := 10)
