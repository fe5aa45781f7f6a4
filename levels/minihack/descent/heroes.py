"""Edits to a level as a whole: its hero, its depth, and the order of its floors."""

from dataclasses import replace

import numpy as np

from ued.core.choices import as_the_space_would
from ued.levels.minihack.descent.stock import Stock
from ued.levels.minihack.draft import NoRoom, between, pick
from ued.levels.minihack.floors import DescentLevel
from ued.nethack.start import FULL_STOMACH, LONG_SINCE_PRAYER, TURNS_SINCE_PRAYER_AT_START

MOST_IN_PACK = 12


def one_off(value: int, least: int, most: int, rng: np.random.Generator) -> int:
    return pick(rng, [other for other in (value - 1, value + 1) if least <= other <= most])


def change_health(level: DescentLevel, rng: np.random.Generator) -> DescentLevel:
    return replace(level, hero=replace(level.hero, health=pick(rng, (20, 35, 50, 75, 100))))


def change_hunger(level: DescentLevel, rng: np.random.Generator) -> DescentLevel:
    return replace(level, hero=replace(level.hero, nutrition=pick(rng, (40, 150, 300, 600, FULL_STOMACH))))


def change_prayer(level: DescentLevel, rng: np.random.Generator) -> DescentLevel:
    turns = pick(rng, (100, 300, TURNS_SINCE_PRAYER_AT_START, 700, LONG_SINCE_PRAYER))
    return replace(level, hero=replace(level.hero, turns_since_prayer=turns))


def switch_pet(level: DescentLevel, rng: np.random.Generator) -> DescentLevel:
    return replace(level, hero=replace(level.hero, pet=not level.hero.pet))


def switch_arrivals(level: DescentLevel, rng: np.random.Generator) -> DescentLevel:
    return replace(level, monsters_arrive=not level.monsters_arrive)


def add_to_pack(level: DescentLevel, rng: np.random.Generator, stock: Stock) -> DescentLevel:
    if len(level.pack) >= MOST_IN_PACK:
        raise NoRoom
    return replace(level, pack=tuple(sorted([*level.pack, stock.draw_item(as_the_space_would(rng))])))


def remove_from_pack(level: DescentLevel, rng: np.random.Generator) -> DescentLevel:
    index = pick(rng, range(len(level.pack)))
    return replace(level, pack=level.pack[:index] + level.pack[index + 1 :])


def swap_floors(level: DescentLevel, rng: np.random.Generator) -> DescentLevel:
    floors, upper = list(level.floors), between(rng, 0, len(level.floors) - 2)
    floors[upper], floors[upper + 1] = floors[upper + 1], floors[upper]
    return replace(level, floors=tuple(floors))
