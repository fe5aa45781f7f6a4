"""Where each feature lies in `crop`, `directions` and `vitals`. Stored students depend on these numbers."""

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
