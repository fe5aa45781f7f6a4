"""Sampling and editing levels of several floors. Every floor that this space returns can be passed."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Annotated

import numpy as np
from annotated_types import Ge, Le, MinLen

from ued.core import InputError
from ued.core.choices import Choose, as_the_space_would
from ued.core.ranges import Count, Probability
from ued.levels.minihack.bestiary import all_species
from ued.levels.minihack.descent import contents, gates, grounds, heroes
from ued.levels.minihack.descent.grounds import Layout
from ued.levels.minihack.descent.stock import Kinds, Stock
from ued.levels.minihack.draft import Draft, Edit, NoRoom, attempt, between, pick
from ued.levels.minihack.dungeon import layout
from ued.levels.minihack.dungeon.contents import add_boulder, remove_monster, remove_thing
from ued.levels.minihack.floors import MOST_DEPTH, MOST_EXPERIENCE, SHAFTS, DescentLevel, Floor
from ued.levels.minihack.level import MAX_HEIGHT, MAX_WIDTH, MONSTER, OBJECT, TRAP
from ued.levels.minihack.level_file import RANDOM
from ued.nethack.play.options import ROLES, check_character
from ued.nethack.start import FEW_FLOORS, MOST_FLOORS, Hero

LevelEdit = Callable[[DescentLevel, np.random.Generator], DescentLevel]  # may raise NoRoom
Floors = Annotated[int, Ge(1), Le(MOST_FLOORS)]
Rate = Annotated[float, Ge(0), Le(5)]
_DESIGN_EDITS, _ATTEMPTS, _BANDS = 24, 200, 4
_ANY_MONSTER, _HARD_FLOORS, _SHOPS = 0.01, 0.25, 0.1  # shares of monsters, and of floors
_HERO_STATES = heroes.change_health, heroes.change_hunger, heroes.change_prayer, heroes.switch_pet


class Descent:
    """Several floors of rooms, caverns and mazes, with any monster, item and trap, for any hero."""

    builds_anywhere = True

    def __init__(
        self,
        min_floors: Floors = 1,
        max_floors: Floors = FEW_FLOORS,
        layouts: Annotated[Sequence[Layout], MinLen(1)] = ("rooms", "cavern", "maze"),
        width: Annotated[int, Ge(16), Le(MAX_WIDTH)] = MAX_WIDTH,
        height: Annotated[int, Ge(10), Le(MAX_HEIGHT)] = MAX_HEIGHT,
        max_rooms: Annotated[int, Ge(1), Le(20)] = 9,
        max_depth: Annotated[int, Ge(1), Le(MOST_DEPTH)] = 10,
        max_difficulty: Annotated[int, Ge(1), Le(40)] = 12,
        max_experience: Annotated[int, Ge(1), Le(MOST_EXPERIENCE)] = 8,
        characters: Annotated[Sequence[str], MinLen(1)] = ROLES,
        monsters: Rate = 0.7,
        items: Rate = 0.7,
        traps: Rate = 0.2,
        secrets: Rate = 0.3,
        gates: Probability = 0.1,
        patience: Count = 500,
        favourites: Sequence[str] = (),
        min_rooms: Annotated[int, Ge(1), Le(20)] = 1,
        darkness: Annotated[float, Ge(0), Le(0.5)] = 0.25,
        monster_kinds: Kinds | None = None,
        item_kinds: Kinds | None = None,
        trap_kinds: Kinds | None = None,
    ) -> None:
        """Each floor draws one of `layouts`, and each level one of `characters`. Name one twice to double its share.

        `monsters`, `items`, `traps` and `secrets` are means for each room, or for as much ground. `gates` is the share
        of floors whose stairs need a tool. A game ends after `patience` actions without a new depth. Half of all
        monsters and items are drawn from the `favourites` of their sort, if any are named. `darkness` is the share of
        rooms with no light. Where kinds are given, with their weights, no other is placed. "random" is the game's dice.
        """
        if min_floors > max_floors:
            raise InputError(f"min_floors={min_floors} is more than max_floors={max_floors}")
        if min_rooms > max_rooms:
            raise InputError(f"min_rooms={min_rooms} is more than max_rooms={max_rooms}")
        self.min_rooms = min_rooms
        self.darkness = darkness
        self.min_floors, self.max_floors, self.layouts = min_floors, max_floors, list(layouts)
        self.width, self.height, self.max_rooms = width, height, max_rooms
        self.max_depth, self.max_difficulty, self.max_experience = max_depth, max_difficulty, max_experience
        self.characters = list(map(check_character, characters))
        self.monsters, self.items, self.traps, self.secrets = monsters, items, traps, secrets
        self.gates, self.patience = gates, patience
        self._stock = Stock(favourites, monster_kinds, item_kinds, trap_kinds)
        weights = self._weights_of_edits()
        self.edits = list(weights)
        self._weighted_edits = [edit for edit, weight in weights.items() for _ in range(weight)]
        self.design_choices = (64, 64, *[len(weights) + 1] * _DESIGN_EDITS)

    def _weights_of_edits(self) -> dict[LevelEdit, int]:
        """Each line holds edits that undo one another, or edits that undo themselves."""
        of_a_floor: dict[tuple[Edit, ...], int] = {
            (self._add_monster, remove_monster): 5,
            (self._add_item, remove_thing): 4,
            (self._add_trap, contents.add_furniture, contents.add_gold, contents.add_shop, add_boulder): 1,
            (self._add_room, layout.remove_room): 3,
            (layout.add_corridor, layout.add_dead_end, layout.remove_corridor): 1,
            (layout.hide_way, layout.reveal_way): 2,
            (grounds.add_wall, grounds.remove_wall, grounds.add_pool, grounds.drain_pool): 1,
            (gates.add_gate, gates.remove_gate): 2,
            (layout.change_door, layout.switch_light, layout.move_stairs, layout.move_start, contents.move_thing): 2,
        }
        of_the_level: dict[tuple[LevelEdit, ...], int] = {
            (self._add_floor, self._remove_floor): 3,
            (partial(heroes.add_to_pack, stock=self._stock), heroes.remove_from_pack): 2,
            (self._change_depth, self._change_experience, self._change_character, self._switch_hardness): 1,
            (heroes.swap_floors, heroes.switch_arrivals, *_HERO_STATES): 1,
        }
        weights: dict[LevelEdit, int] = {edit: weight for edits, weight in of_the_level.items() for edit in edits}
        return weights | {
            partial(_edit_a_floor, edit): weight for edits, weight in of_a_floor.items() for edit in edits
        }

    def simplest(self, rng: np.random.Generator) -> DescentLevel:
        """As few floors as are allowed, each small and empty."""
        floors = tuple(self._empty_floor(rng) for _ in range(self.min_floors))
        return self._level(floors, pick(rng, self.characters))

    def sample(self, rng: np.random.Generator) -> DescentLevel:
        return self.compose(rng, as_the_space_would(rng))

    def compose(self, rng: np.random.Generator, choose: Choose) -> DescentLevel:
        danger = self._danger(rng, choose)
        count = choose("floors", range(self.min_floors, self.max_floors + 1))
        floors = tuple(self._floor(rng, partial(choose, floor=index), danger + index / 2) for index in range(count))
        level = replace(
            self._level(floors, choose("character", self.characters)),
            depth=choose("depth", range(1, self.max_depth + 1)),
            pack=tuple(sorted(self._stock.draw_item(choose) for _ in range(between(rng, 0, 4)))),
            hero=Hero(experience=choose("experience", range(1, self.max_experience + 1))),
        )
        for change in (heroes.switch_arrivals, *_HERO_STATES):
            if rng.random() < 0.5:
                level = change(level, rng)
        return level

    def sample_floor(self, rng: np.random.Generator) -> Floor:
        choose = as_the_space_would(rng)
        return self._floor(rng, choose, self._danger(rng, choose))

    def mutate(self, level: DescentLevel, rng: np.random.Generator) -> DescentLevel:
        """One edit, which may make the level harder or easier."""
        return _edited(level, self._weighted_edits, rng, _ATTEMPTS)

    def design(self, choices: Sequence[int]) -> DescentLevel:
        """The designer picks a first floor, and then which edit to make at each step, if any."""
        rng = np.random.default_rng(list(choices[:2]))
        level = self.simplest(rng)
        for choice in choices[2:]:
            level = _edited(level, self.edits[choice : choice + 1], rng, attempts=3)
        return level

    @staticmethod
    def measure(level: DescentLevel) -> dict[str, float]:
        """`danger` adds NetHack's difficulty of each monster, and one for each trap or monster left to the game."""
        things = [thing for floor in level.floors for thing in floor.things]
        difficulties = [
            1 if name == RANDOM else all_species()[name].difficulty for kind, name, _, _ in things if kind == MONSTER
        ]
        return {
            "floors": len(level.floors),
            "path_length": sum(gates.route_length(floor) or 0 for floor in level.floors),
            "gates": sum(gates.walk_length(floor) is None for floor in level.floors),
            "danger": sum(difficulties) + sum(thing.kind == TRAP for thing in things),
            "items": sum(thing.kind == OBJECT for thing in things) + len(level.pack),
            "first_depth": level.depth,
            "experience": level.hero.experience,
        }

    def _level(self, floors: tuple[Floor, ...], character: str) -> DescentLevel:
        return DescentLevel(
            floors, character=character, max_steps=self.max_floors * self.patience, patience=self.patience
        )

    def _danger(self, rng: np.random.Generator, choose: Choose) -> float:
        """The hardest monster allowed. Its logarithm is uniform, so 1 to 2 is as likely as 6 to 12."""
        return float((1 + self.max_difficulty) ** _fraction("danger", rng, choose))

    def _empty_floor(self, rng: np.random.Generator) -> Floor:
        kind = pick(rng, self.layouts)
        while True:
            with suppress(NoRoom):
                return contents.finish(grounds.lay_out(kind, self.width, self.height, 1, rng), is_hard=False)

    def _floor(self, rng: np.random.Generator, choose: Choose, danger: float) -> Floor:
        """What it is to be is drawn once, so that a failed try favours no kind."""
        has_gate = choose("gate", (True, False), (self.gates, 1 - self.gates))
        where = " at a gate" if has_gate else ""  # so that a teacher can weigh the ground otherwise there
        kind = choose(f"layout{where}", self.layouts)
        size = choose(f"size{where}", range(self.min_rooms, self.max_rooms + 1))
        while True:
            with suppress(NoRoom):
                draft = grounds.lay_out(kind, self.width, self.height, size, rng)
                if has_gate:
                    gates.add_gate(draft, rng, choose)
                draft = self._furnish(draft, rng, choose, size, danger)
                has_shaft = any(kind == TRAP and name in SHAFTS for kind, name, _, _ in draft.things)
                return contents.finish(draft, is_hard=rng.random() < _HARD_FLOORS and not has_shaft)

    def _furnish(self, draft: Draft, rng: np.random.Generator, choose: Choose, size: int, danger: float) -> Draft:
        gloom = rng.random() * 2 * self.darkness
        draft.rooms = [room._replace(lit=rng.random() >= gloom) for room in draft.rooms]
        expected: Sequence[tuple[str, Edit, float]] = [
            ("secrets", layout.hide_way, self.secrets * (len(draft.rooms) - 1)),
            ("pools", grounds.add_pool, 0.05 * size),
            ("boulders", add_boulder, 0.1 * size),
            ("furniture", contents.add_furniture, 0.05 * size),
            ("gold", contents.add_gold, 0.1 * size),
            ("traps", partial(self._add_trap, choose=choose), self.traps * size),
            ("items", partial(self._add_item, choose=choose), self.items * size),
            ("monsters", partial(self._add_monster, choose=choose, danger=danger), self.monsters * size),
        ]
        for name, edit, mean in expected:
            for _ in range(rng.poisson(2 * mean * _fraction(name, rng, choose))):
                with suppress(NoRoom):
                    edit(draft, rng)
        return attempt(contents.add_shop, draft, rng) if rng.random() < _SHOPS else draft

    def _add_monster(
        self, draft: Draft, rng: np.random.Generator, choose: Choose | None = None, danger: float | None = None
    ) -> None:
        choose = choose or as_the_space_would(rng)
        limit = np.inf if rng.random() < _ANY_MONSTER else danger or self._danger(rng, choose)
        contents.add_monster(draft, rng, self._stock.draw_monster(choose, limit))

    def _add_item(self, draft: Draft, rng: np.random.Generator, choose: Choose | None = None) -> None:
        contents.add_item(draft, rng, self._stock.draw_for_the_floor(choose or as_the_space_would(rng)))

    def _add_trap(self, draft: Draft, rng: np.random.Generator, choose: Choose | None = None) -> None:
        contents.add_trap(draft, rng, self._stock.draw_trap(choose or as_the_space_would(rng)))

    def _add_room(self, draft: Draft, rng: np.random.Generator) -> None:
        if len(draft.rooms) >= self.max_rooms:
            raise NoRoom
        (layout.add_cavern if pick(rng, self.layouts) == "cavern" else layout.add_room)(draft, rng)

    def _add_floor(self, level: DescentLevel, rng: np.random.Generator) -> DescentLevel:
        if len(level.floors) >= self.max_floors:
            raise NoRoom
        floor = self.sample_floor(rng)
        index = between(rng, 0, len(level.floors))
        return replace(level, floors=(*level.floors[:index], floor, *level.floors[index:]))

    def _remove_floor(self, level: DescentLevel, rng: np.random.Generator) -> DescentLevel:
        if len(level.floors) <= self.min_floors:
            raise NoRoom
        index = pick(rng, range(len(level.floors)))
        return replace(level, floors=level.floors[:index] + level.floors[index + 1 :])

    @staticmethod
    def _switch_hardness(level: DescentLevel, rng: np.random.Generator) -> DescentLevel:
        index = pick(rng, range(len(level.floors)))
        floor = level.floors[index]
        return _with_floor(level, index, contents.finish(contents.draft_of(floor), not floor.is_hard))

    def _change_depth(self, level: DescentLevel, rng: np.random.Generator) -> DescentLevel:
        return replace(level, depth=heroes.one_off(level.depth, 1, self.max_depth, rng))

    def _change_experience(self, level: DescentLevel, rng: np.random.Generator) -> DescentLevel:
        experience = heroes.one_off(level.hero.experience, 1, self.max_experience, rng)
        return replace(level, hero=replace(level.hero, experience=experience))

    def _change_character(self, level: DescentLevel, rng: np.random.Generator) -> DescentLevel:
        return replace(level, character=pick(rng, self.characters))


def _fraction(name: str, rng: np.random.Generator, choose: Choose) -> float:
    """Uniform from 0 to 1, in a band that a teacher may choose."""
    return (choose(name, range(_BANDS)) + rng.random()) / _BANDS


def _with_floor(level: DescentLevel, index: int, floor: Floor) -> DescentLevel:
    return replace(level, floors=(*level.floors[:index], floor, *level.floors[index + 1 :]))


def _edit_a_floor(edit: Edit, level: DescentLevel, rng: np.random.Generator) -> DescentLevel:
    index = pick(rng, range(len(level.floors)))
    draft = contents.draft_of(level.floors[index])
    edit(draft, rng)
    return _with_floor(level, index, contents.finish(draft, level.floors[index].is_hard))


def _edited(level: DescentLevel, edits: Sequence[LevelEdit], rng: np.random.Generator, attempts: int) -> DescentLevel:
    """After one of `edits` that fits and changes it, or as it is if none does."""
    for _ in range(attempts):
        with suppress(NoRoom):
            if (child := pick(rng, edits)(level, rng)) != level:
                return child
    return level
