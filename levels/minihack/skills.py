"""The `skills` space: a hall crossed by locked doors, rivers and fights. Every level is solvable."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Annotated, Literal

import numpy as np
from annotated_types import Ge, Le, MinLen

from ued.levels.minihack.bestiary import draw_species, measure
from ued.levels.minihack.draft import Draft, Edit, NoRoom, between, pick, solvable_edit
from ued.levels.minihack.dungeon import contents, layout
from ued.levels.minihack.level import BOULDER, MONSTER, OBJECT, GridLevel, Room
from ued.levels.minihack.tiles import FLOOR, LOCKED_DOOR, WALL, WATER

Skill = Literal["key", "food", "river", "fight"]
_SECTION = 7  # columns for each skill: six to act in, and one for its barrier
_STARVING = 5  # nutrition that runs out within a few moves


class Skills:
    """Keys and doors, food, rivers and boulders, and fights, up to `max_skills` in a row."""

    measure = staticmethod(measure)

    def __init__(
        self,
        skills: Annotated[Sequence[Skill], MinLen(1)] = ("key", "food", "river", "fight"),
        max_skills: Annotated[int, Ge(1), Le(10)] = 3,
        max_difficulty: Annotated[int, Ge(1), Le(30)] = 4,
    ) -> None:
        self.skills, self.max_skills, self.max_difficulty = list(skills), max_skills, max_difficulty
        # A designer picks one of 64 layouts, and then each section's skill or none.
        self.design_choices = (64, *[len(self.skills) + 1] * max_skills)
        self._edits: list[Edit] = [layout.move_start, layout.move_stairs, self._move_thing, contents.remove_thing]
        for skill, edits in {
            "key": [layout.change_door],
            "food": [contents.change_hunger],
            "river": [self._switch_water, self._add_boulder],
            "fight": [self._add_monster, contents.remove_monster, contents.change_health],
        }.items():
            self._edits += edits * (skill in self.skills)

    def simplest(self, rng: np.random.Generator) -> GridLevel:
        return self._hall(rng, [pick(rng, self.skills)])

    def sample(self, rng: np.random.Generator) -> GridLevel:
        return self._hall(rng, [pick(rng, self.skills) for _ in range(between(rng, 1, self.max_skills))])

    def mutate(self, level: GridLevel, rng: np.random.Generator) -> GridLevel:
        return solvable_edit(level, self._edits, lambda draft: draft.finish(level.max_steps), rng)

    def design(self, choices: Sequence[int]) -> GridLevel:
        skills = [self.skills[choice] for choice in choices[1:] if choice < len(self.skills)]
        return self._hall(np.random.default_rng(choices[0]), skills)

    def _hall(self, rng: np.random.Generator, skills: Sequence[Skill]) -> GridLevel:
        while True:
            height = between(rng, 3, 6)
            draft = Draft.one_room(_SECTION * len(skills) + 2, height)
            with suppress(NoRoom):
                draft.start = draft.free_floor(rng, Room(1, 1, 1, height))
                draft.stairs = draft.free_floor(rng, Room(draft.width - 2, 1, 1, height))
                for index, skill in enumerate(skills):
                    self._add_skill(draft, rng, skill, Room(1 + _SECTION * index, 1, _SECTION - 1, height))
                level = draft.finish(max_steps=40 + 60 * len(skills))
                if level.path_length is not None:
                    return level

    def _add_skill(self, draft: Draft, rng: np.random.Generator, skill: Skill, section: Room) -> None:
        barrier = section._replace(x=section.x + section.width, width=1)
        if skill == "key":
            draft.fill(barrier, WALL)
            draft[barrier.x, between(rng, 1, section.height)] = LOCKED_DOOR
            draft.place(OBJECT, "skeleton key", draft.free_floor(rng, section))
        elif skill == "river":
            draft.fill(barrier, WATER)
            for _ in range(between(rng, 2, 3)):  # a boulder sometimes sinks without filling the water
                draft.place(OBJECT, BOULDER, draft.free_floor(rng, section._replace(x=section.x + 2, width=4)))
        elif skill == "food":
            draft.hero = replace(draft.hero, nutrition=_STARVING, turns_since_prayer=100)
            draft.place(OBJECT, "apple", draft.free_floor(rng, section))
        else:
            for _ in range(between(rng, 1, 3)):
                name = draw_species(rng, self.max_difficulty).name
                draft.place(MONSTER, name, draft.free_floor(rng, section))

    def _add_monster(self, draft: Draft, rng: np.random.Generator) -> None:
        contents.add_monster(draft, rng, self.max_difficulty)

    @staticmethod
    def _add_boulder(draft: Draft, rng: np.random.Generator) -> None:
        draft.place(OBJECT, BOULDER, draft.free_floor(rng))

    @staticmethod
    def _move_thing(draft: Draft, rng: np.random.Generator) -> None:
        thing = pick(rng, draft.things)
        draft.things.remove(thing)
        draft.place(thing.kind, thing.name, pick(rng, [c for c in draft.beside(thing[2:]) if draft[c] == FLOOR]))

    @staticmethod
    def _switch_water(draft: Draft, rng: np.random.Generator) -> None:
        river = pick(rng, draft.cells(WATER))
        cell = pick(rng, [river, *(c for c in draft.beside(river) if draft[c] == FLOOR and draft.is_free(c))])
        draft[cell] = FLOOR if cell == river else WATER
