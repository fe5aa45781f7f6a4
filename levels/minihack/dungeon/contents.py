"""Edits to what a dungeon holds, and to the hero who enters it."""

from dataclasses import replace

import numpy as np

from ued.levels.minihack.bestiary import all_species, draw_species
from ued.levels.minihack.draft import Draft, NoRoom, between, pick
from ued.levels.minihack.level import BOULDER, GOLD, MONSTER, OBJECT, TRAP, Cell
from ued.levels.minihack.tiles import CORRIDOR, FLOOR
from ued.nethack.start import FULL_STOMACH, LONG_SINCE_PRAYER

MAX_EXPERIENCE = 5
_TRAPS = ("arrow", "dart", "falling rock", "board", "bear", "sleep gas", "rust", "pit", "spiked pit", "anti magic")
_MINERS = ("gnome",) * 6 + ("gnome lord",) * 3 + ("dwarf",) * 2 + ("gnome king", "hobbit")
_FOOD = ("food ration", "food ration", "apple", "orange", "fortune cookie", "cram ration", "pancake", "candy bar")
# Worthless to this action set, but NetHack is full of such things and they hide the ground.
_CLUTTER = ("dagger", "leather armor", "rock", "tin whistle", "tripe ration", "large box")


def _corridor_or_floor(draft: Draft, rng: np.random.Generator, corridor_chance: float) -> Cell:
    return pick(rng, draft.cells(CORRIDOR)) if rng.random() < corridor_chance else draft.free_floor(rng)


def add_monster(draft: Draft, rng: np.random.Generator, max_difficulty: int) -> None:
    """One monster, or a small pack of a kind that hunts in packs."""
    species = draw_species(rng, max_difficulty)
    cell = _corridor_or_floor(draft, rng, 0.15 if len(draft.rooms) > 1 else 0)
    draft.place(MONSTER, species.name, cell)
    if species.in_groups and rng.random() < 0.4:
        for other in [other for other in draft.beside(cell) if draft[other] == FLOOR and draft.is_free(other)][:2]:
            draft.place(MONSTER, species.name, other)


def add_miner(draft: Draft, rng: np.random.Generator, max_difficulty: int) -> None:
    species = all_species()
    name = pick(rng, [name for name in _MINERS if species[name].difficulty <= max_difficulty])
    draft.place(MONSTER, name, draft.free_floor(rng))


def remove_monster(draft: Draft, rng: np.random.Generator) -> None:
    draft.things.remove(pick(rng, [thing for thing in draft.things if thing.kind == MONSTER]))


def add_trap(draft: Draft, rng: np.random.Generator) -> None:
    draft.place(TRAP, pick(rng, _TRAPS), draft.free_floor(rng))


def add_boulder(draft: Draft, rng: np.random.Generator) -> None:
    draft.place(OBJECT, BOULDER, _corridor_or_floor(draft, rng, 0.8))


def add_item(draft: Draft, rng: np.random.Generator) -> None:
    kind, name = pick(
        rng, [(OBJECT, pick(rng, _FOOD)), (GOLD, str(between(rng, 2, 60))), (OBJECT, pick(rng, _CLUTTER))]
    )
    draft.place(kind, name, draft.free_floor(rng))


def remove_thing(draft: Draft, rng: np.random.Generator) -> None:
    draft.things.remove(pick(rng, [thing for thing in draft.things if thing.kind != MONSTER]))


def change_health(draft: Draft, rng: np.random.Generator) -> None:
    draft.hero = replace(draft.hero, health=pick(rng, (20, 35, 50, 75, 100, 100)))


def change_hunger(draft: Draft, rng: np.random.Generator) -> None:
    draft.hero = replace(
        draft.hero,
        nutrition=pick(rng, (20, 60, 150, 300, FULL_STOMACH)),
        turns_since_prayer=pick(rng, (100, 300, 500, 700, 1000, 1000)),
    )


def grant_favour(draft: Draft) -> None:
    draft.hero = replace(draft.hero, turns_since_prayer=LONG_SINCE_PRAYER)


def change_experience(draft: Draft, rng: np.random.Generator) -> None:
    experience = draft.hero.experience + pick(rng, (-1, 1))
    if not 1 <= experience <= MAX_EXPERIENCE:
        raise NoRoom
    draft.hero = replace(draft.hero, experience=experience)


def switch_pet(draft: Draft, rng: np.random.Generator) -> None:
    draft.hero = replace(draft.hero, pet=not draft.hero.pet)
