"""Sampling and editing whole dungeons. Every level that this space returns is solvable."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Annotated, NamedTuple

import numpy as np
from annotated_types import Ge, Le

from ued.core import LevelError
from ued.core.ranges import Probability
from ued.core.rule_versions import FIRST_RULES, rules_in_force
from ued.levels.minihack.bestiary import measure
from ued.levels.minihack.draft import Draft, Edit, NoRoom, attempt, between, pick, solvable_edit
from ued.levels.minihack.dungeon import contents, layout
from ued.levels.minihack.level import MAX_HEIGHT, MAX_WIDTH, GridLevel

_DESIGN_EDITS = 24


def _chance(rng: np.random.Generator, probability: float) -> bool:
    """An option that is off draws nothing, so it leaves a seed's levels as they are."""
    return probability > 0 and rng.random() < probability


class _Shares(NamedTuple):
    mines: float
    favour: float
    secrecy: float


class Dungeon:
    """Rooms, corridors and caverns, with doors, secrets, monsters and a hero in any state."""

    measure = staticmethod(measure)

    def __init__(
        self,
        width: Annotated[int, Ge(12), Le(MAX_WIDTH)] = MAX_WIDTH,
        height: Annotated[int, Ge(8), Le(MAX_HEIGHT)] = MAX_HEIGHT,
        max_rooms: Annotated[int, Ge(1), Le(20)] = 9,
        max_difficulty: Annotated[int, Ge(0), Le(30)] = 6,
        mines: Probability = 0.0,
        favour: Probability = 0.0,
        secrecy: Annotated[float, Ge(0), Le(10)] = 1.0,
    ) -> None:
        """`max_difficulty` is NetHack's own rating of a monster: 1 a jackal, 4 a dwarf, 6 a wolf. 0 allows none.

        `mines` is the share of caverns, and of gnomes and dwarves. `favour` is the share of heroes who are
        sure to have a prayer heard. Without it most episodes end before one can be, and a student learns not to pray.
        `secrecy` scales the number of hidden doors and passages.
        """
        if width > MAX_WIDTH or height > MAX_HEIGHT:
            raise LevelError(f"a map is at most {MAX_WIDTH}×{MAX_HEIGHT}, and {width}×{height} was asked for")
        self.width, self.height, self.max_rooms, self.max_difficulty = width, height, max_rooms, max_difficulty
        self.mines, self.favour, self.secrecy = mines, favour, secrecy
        # Under the first rules, `mines`, `secrecy` and the hunger edit's `favour` did not reach edits or designs.
        is_first = rules_in_force() == FIRST_RULES
        self._in_edits = _Shares(0, 0, 1) if is_first else _Shares(mines, favour, secrecy)
        weights: dict[Edit, int] = {
            self._extend: 5,
            self._add_room: 3,
            layout.add_cavern: 1,
            layout.remove_room: 2,
            layout.add_corridor: 2,
            layout.add_dead_end: 1,
            layout.remove_corridor: 1,
            layout.change_door: 2,
            self._hide_ways: 2,
            layout.reveal_way: 2,
            layout.switch_light: 1,
            layout.move_stairs: 2,
            layout.move_start: 2,
            self._add_monster: 6,
            contents.remove_monster: 3,
            contents.add_trap: 1,
            contents.add_boulder: 1,
            contents.add_item: 2,
            contents.remove_thing: 2,
            contents.change_health: 1,
            self._change_hunger: 1,
            contents.change_experience: 1,
            contents.switch_pet: 1,
        }
        self._edits = [edit for edit, weight in weights.items() for _ in range(weight)]
        self._kinds_of_edit = list(weights)
        self.design_choices = (64, 64, *[len(weights) + 1] * _DESIGN_EDITS)

    def simplest(self, rng: np.random.Generator) -> GridLevel:
        """One small, lit, empty room or cavern."""
        draft = None
        is_mine = _chance(rng, self._in_edits.mines)
        while draft is None:
            with suppress(NoRoom):
                draft = (
                    self._small_cavern(rng)
                    if is_mine
                    else self._first_room(rng, between(rng, 3, 8), between(rng, 2, 5))
                )
        if _chance(rng, self.favour):
            contents.grant_favour(draft)
        return self._finish(draft)

    def sample(self, rng: np.random.Generator) -> GridLevel:
        while True:
            with suppress(NoRoom):
                rooms, danger = between(rng, 1, self.max_rooms), between(rng, 0, self.max_difficulty)
                secrecy, cavern, mine = self.secrecy * rng.random(), rng.random() < 0.2, _chance(rng, self.mines)
                level = self._generate(rng, rooms, danger, secrecy, cavern or mine, mine)
                if level.path_length is not None:
                    return level

    def mutate(self, level: GridLevel, rng: np.random.Generator) -> GridLevel:
        """One local edit, which may make the level harder or easier."""
        return solvable_edit(level, self._edits, self._finish, rng)

    def design(self, choices: Sequence[int]) -> GridLevel:
        """The designer picks a first room, and then which edit to make at each step, if any."""
        rng = np.random.default_rng(list(choices[:2]))
        level = self.simplest(rng)
        for choice in choices[2:]:
            level = solvable_edit(level, self._kinds_of_edit[choice : choice + 1], self._finish, rng, attempts=3)
        return level

    def _first_room(self, rng: np.random.Generator, width: int, height: int, cavern: bool = False) -> Draft:
        draft = Draft.solid(self.width, self.height)
        room = layout.new_room(draft, rng, width, height)
        if cavern:
            layout.roughen(draft, rng, room)
        draft.start = draft.free_floor(rng)
        draft.stairs = draft.free_floor(rng)
        return draft

    def _small_cavern(self, rng: np.random.Generator) -> Draft:
        draft = self._first_room(rng, between(rng, 8, 15), between(rng, 6, 10), cavern=True)
        if self._finish(draft).path_length is None:
            raise NoRoom
        return draft

    def _generate(
        self, rng: np.random.Generator, rooms: int, danger: int, secrecy: float, cavern: bool, mine: bool
    ) -> GridLevel:
        """`danger` is the hardest monster allowed, and `secrecy` scales the number of hidden ways."""
        if cavern:  # one cavern with the floor space of that many rooms
            draft = self._first_room(rng, 8 + 7 * rooms, between(rng, 10, 17), cavern=True)
        else:
            draft = self._first_room(rng, between(rng, 3, 13), between(rng, 2, 6))
            for _ in range(3 * rooms):
                if len(draft.rooms) < rooms:
                    draft = attempt(layout.add_room, draft, rng)
            draft.stairs = draft.free_floor(rng, pick(rng, draft.rooms[1:] or draft.rooms))
        gloom = 0.5 if cavern else 0.3 * rng.random()
        draft.rooms = [room._replace(lit=rng.random() >= gloom) for room in draft.rooms]
        expected: Sequence[tuple[Edit, float]] = [
            (layout.add_corridor, 0.4 * (len(draft.rooms) - 1)),
            (layout.add_dead_end, 0.1 * (len(draft.rooms) - 1)),
            (layout.hide_way, 0.5 * secrecy * (len(draft.rooms) - 1)),
            (contents.add_boulder, 0.12 * rooms),
            (contents.add_trap, 0.2 * rooms),
            (contents.add_item, 0.7 * rooms),
            (lambda draft, rng: contents.add_monster(draft, rng, danger), 1 if mine else 1 + 0.7 * rooms),
            (lambda draft, rng: contents.add_miner(draft, rng, self.max_difficulty), rooms * mine),
        ]
        for edit, count in expected if danger else expected[:-2]:
            for _ in range(rng.poisson(count)):
                draft = attempt(edit, draft, rng)
        draft.hero = replace(draft.hero, experience=between(rng, 1, min(max(danger, 1), contents.MAX_EXPERIENCE)))
        for change in (contents.change_health, contents.change_hunger, contents.switch_pet):
            if rng.random() < 0.5:
                change(draft, rng)
        if _chance(rng, self.favour):
            contents.grant_favour(draft)
        return self._finish(draft)

    def _add_monster(self, draft: Draft, rng: np.random.Generator) -> None:
        if _chance(rng, self._in_edits.mines):
            contents.add_miner(draft, rng, self.max_difficulty)
        else:
            contents.add_monster(draft, rng, between(rng, 1, self.max_difficulty))

    def _add_room(self, draft: Draft, rng: np.random.Generator) -> None:
        (layout.add_cavern if _chance(rng, self._in_edits.mines) else layout.add_room)(draft, rng)

    def _extend(self, draft: Draft, rng: np.random.Generator) -> None:
        """Add a room and put the stairs in it."""
        self._add_room(draft, rng)
        draft.stairs = draft.free_floor(rng, draft.rooms[-1])

    def _hide_ways(self, draft: Draft, rng: np.random.Generator) -> None:
        whole, fraction = divmod(self._in_edits.secrecy, 1)
        for _ in range(int(whole) + _chance(rng, fraction)):
            layout.hide_way(draft, rng)

    def _change_hunger(self, draft: Draft, rng: np.random.Generator) -> None:
        contents.change_hunger(draft, rng)
        if _chance(rng, self._in_edits.favour):
            contents.grant_favour(draft)

    def _finish(self, draft: Draft) -> GridLevel:
        """The time limit grows with the ground there is to explore."""
        if len(draft.rooms) > self.max_rooms:
            raise NoRoom
        ground = len(draft.tiles) - draft.tiles.count(b" ") - draft.tiles.count(b"-")
        return draft.finish(max_steps=60 + 3 * ground // 2)
