"""Builds a puzzle from its recipe and its rung. Nothing here says which item passes which obstacle."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated, get_args

import numpy as np
from annotated_types import MinLen

from ued.core.errors import unknown
from ued.levels.minihack.bestiary import draw_species
from ued.levels.minihack.descent.stock import items_of
from ued.levels.minihack.draft import Draft, NoRoom, between, pick
from ued.levels.minihack.floors import Floor
from ued.levels.minihack.level import MONSTER, OBJECT, Placed, Room
from ued.levels.minihack.puzzles.ground import Joint, inside, lay_out
from ued.levels.minihack.puzzles.level import Puzzle
from ued.levels.minihack.puzzles.obstacles import RUNGS, Obstacle, Rung, furnish, joint_of, sides_for, stand_before
from ued.levels.minihack.tiles import CLOSED_DOOR, CORRIDOR, DOORWAY, LAVA, WALL
from ued.nethack.play.options import ROLES
from ued.nethack.start import VALKYRIE, Hero
from ued.nethack.verbs import STANDARD_VERBS

_ITEM_CLASSES = '/="!?(['
_BARRED_VERBS = {"strong door": "kick", "foe": "engrave"}  # or any item would seem to serve
_VERBS = {
    obstacle: tuple(verb for verb in STANDARD_VERBS if verb != barred) for obstacle, barred in _BARRED_VERBS.items()
}
_SEEN_ONLY_ON_A_MAP = ("rock", "traps")
_MAPPED = 0.3  # the share of other puzzles whose map is known from the start
_DYING = Hero(health=1)  # any other hero would walk through traps
_WEAK = 2  # the difficulty of the monsters that roam, at most
_LONGEST_CORRIDOR = 8


class Puzzles:
    """An obstacle between the hero and the stairs, and an item. Few of the items are of any use."""

    rungs = len(RUNGS)
    builds_anywhere = True

    def __init__(
        self,
        obstacles: Annotated[Sequence[Obstacle], MinLen(1)] = get_args(Obstacle),
        items: Annotated[Sequence[str], MinLen(1)] | None = None,
    ) -> None:
        """The `items` are by default every wand, ring, amulet, potion, scroll, tool and piece of armour."""
        self._all_items = [name for symbol in _ITEM_CLASSES for name in items_of(symbol)]
        if strange := set(items or ()) - set(self._all_items):
            raise unknown("item", min(strange), self._all_items)
        pairs = ((obstacle, item) for obstacle in obstacles for item in items or self._all_items)
        self.recipes = list(dict.fromkeys(pairs))

    def sample(self, rng: np.random.Generator) -> Puzzle:
        return self.build(pick(rng, self.recipes), between(rng, 0, self.rungs - 1), rng)

    def simplest(self, rng: np.random.Generator) -> Puzzle:
        return self.build(pick(rng, self.recipes), 0, rng)

    def mutate(self, level: Puzzle, rng: np.random.Generator) -> Puzzle:
        """The same recipe anew, on its own rung or a neighbouring one."""
        rung = between(rng, max(level.rung - 1, 0), min(level.rung + 1, self.rungs - 1))
        return self.build((level.obstacle, level.item), rung, rng)

    def build(self, recipe: tuple[Obstacle, str], rung: int, rng: np.random.Generator) -> Puzzle:
        obstacle, item = recipe
        settings = RUNGS[rung]
        return Puzzle(
            (self._floor(obstacle, f"uncursed {item}", settings, rng),),
            character=VALKYRIE if settings.is_face_to_face else pick(rng, ROLES),
            pack=(f"uncursed {item}",) if settings.item_lies == "in the pack" else (),
            hero=_DYING if obstacle == "traps" else Hero(),
            max_steps=settings.max_steps,
            known=(item,) if rng.random() < settings.known else (),
            obstacle=obstacle,
            item=item,
            rung=rung,
            verbs=_VERBS.get(obstacle),
        )

    @staticmethod
    def measure(level: Puzzle) -> dict[str, float]:
        return {"rung": level.rung}

    def _floor(self, obstacle: Obstacle, item: str, rung: Rung, rng: np.random.Generator) -> Floor:
        while True:
            with suppress(NoRoom):
                draft = self._draft(obstacle, item, rung, rng)
                break
        return Floor(
            draft.rows(),
            draft.start,
            draft.stairs,
            tuple(draft.rooms),
            tuple(draft.things),
            is_hard=True,
            has_hard_walls=obstacle != "rock",
            is_mapped=obstacle in _SEEN_ONLY_ON_A_MAP or rng.random() < _MAPPED,
        )

    def _draft(self, obstacle: Obstacle, item: str, rung: Rung, rng: np.random.Generator) -> Draft:
        barred = [True] * rung.obstacles  # for each gap
        for _ in range(between(rng, 0, rung.more_rooms)):
            barred.insert(between(rng, 0, len(barred)), False)
        joints = [joint_of(obstacle, rung, rng) if is_barred else _open_joint(rng) for is_barred in barred]
        draft, crossings = lay_out(joints, sides_for(obstacle, rung), rng.random() >= rung.dark, rng)
        draft.stairs = draft.free_floor(rng, crossings[-1].far)
        draft.start = draft.free_floor(rng, crossings[0].near)
        if rung.is_face_to_face:
            stand_before(draft, obstacle, crossings[0], rng)
        reached: list[Room] = []  # since the last obstacle
        for crossing, is_barred in zip(crossings, barred, strict=True):
            reached.append(crossing.near)
            if is_barred:
                furnish(draft, obstacle, crossing, rung, rng)
                if rung.item_lies == "anywhere":
                    draft.place(OBJECT, item, draft.free_floor(rng, pick(rng, reached)))
                reached.clear()
        if rung.item_lies == "underfoot":
            draft.things.append(Placed(OBJECT, item, *draft.start))
        self._add_distractions(draft, [crossings[0].near, *(crossing.far for crossing in crossings)], rung, rng)
        if obstacle != "rock" and rng.random() < rung.dark:
            draft.tiles = draft.tiles.replace(WALL.encode(), LAVA.encode())
        return draft

    def _add_distractions(self, draft: Draft, rooms: Sequence[Room], rung: Rung, rng: np.random.Generator) -> None:
        for _ in range(between(rng, 0, rung.decoys)):
            draft.place(OBJECT, pick(rng, self._all_items), draft.free_floor(rng, pick(rng, rooms)))
        for _ in range(between(rng, 0, rung.dangers)):
            draft.place(MONSTER, draw_species(rng, _WEAK).name, draft.free_floor(rng, pick(rng, rooms)))
        for _ in range(between(rng, 0, rung.dangers)):
            with suppress(NoRoom):
                draft[draft.free_floor(rng, inside(pick(rng, rooms)))] = LAVA


def _open_joint(rng: np.random.Generator) -> Joint:
    tile = pick(rng, (DOORWAY, CLOSED_DOOR, CORRIDOR))
    return Joint(tile, between(rng, 1, _LONGEST_CORRIDOR) if tile == CORRIDOR else 1, is_wide=False)
