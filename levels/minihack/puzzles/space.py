"""Builds a puzzle from its recipe and its rung. Nothing here says which item passes which obstacle."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated, Literal, get_args

import numpy as np
from annotated_types import MinLen

from ued.core.errors import unknown
from ued.levels.minihack.bestiary import draw_species
from ued.levels.minihack.descent.stock import items_of
from ued.levels.minihack.draft import Draft, NoRoom, between, pick
from ued.levels.minihack.floors import SLEEPER, Floor
from ued.levels.minihack.level import BOULDER, MONSTER, OBJECT, TRAP, Placed, Room
from ued.levels.minihack.puzzles.ground import Chain, Joint, cells_of, lay_out
from ued.levels.minihack.puzzles.level import Puzzle
from ued.levels.minihack.puzzles.rungs import RUNGS, Rung
from ued.levels.minihack.tiles import BARS, CLOSED_DOOR, CORRIDOR, DOORWAY, FLOOR, LAVA, LOCKED_DOOR, WALL, WATER, Cell
from ued.nethack.play.characters import ROLES
from ued.nethack.start import VALKYRIE
from ued.nethack.verbs import VERB_NAMES

Obstacle = Literal["lava", "water", "rock", "door", "strong door", "bars", "traps", "foe"]
Recipe = tuple[str, str]  # an obstacle and an item

_ITEM_CLASSES = '/="!?(['
_TRAPS = ("spiked pit", "bear", "web", "sleep gas", "fire", "land mine")
_FOES = ("minotaur", "mastodon", "baluchitherium", "jabberwock", "ettin", "frost giant", "olog-hai")
_WITHOUT_KICKING = tuple(verb for verb in VERB_NAMES if verb != "kick")
_SEEN_ONLY_ON_A_MAP = ("rock", "traps")
_MAPPED = 0.3  # the share of other puzzles whose map is known from the start
_PASSAGE = 6  # cells at least, or a ray would bounce back at the hero
_ON_THE_STAIRS = 0.3  # the share of foes, once items must be fetched
_AWAKE = 0.3  # the share of foes, once there are other dangers
_BOULDERS = 3, 6
_WEAK = 2  # the difficulty of the monsters that roam, at most


def all_items() -> list[str]:
    return [*(name for symbol in _ITEM_CLASSES for name in items_of(symbol)), BOULDER]


class Puzzles:
    """An obstacle between the hero and the stairs, and an item. Few of the pairs can be won."""

    rungs = len(RUNGS)

    def __init__(
        self,
        obstacles: Annotated[Sequence[Obstacle], MinLen(1)] = get_args(Obstacle),
        items: Annotated[Sequence[str], MinLen(1)] | None = None,
    ) -> None:
        """The `items` are by default every wand, ring, amulet, potion, scroll, tool and armour, and boulders."""
        if strange := set(items or ()) - set(all_items()):
            raise unknown("item", min(strange), all_items())
        items = list(dict.fromkeys(items or all_items()))
        self.recipes = [(obstacle, item) for obstacle in dict.fromkeys(obstacles) for item in items]
        self._decoys = [name for name in all_items() if name != BOULDER]

    def sample(self, rng: np.random.Generator) -> Puzzle:
        return self.build(pick(rng, self.recipes), between(rng, 0, self.rungs - 1), rng)

    def simplest(self, rng: np.random.Generator) -> Puzzle:
        return self.build(pick(rng, self.recipes), 0, rng)

    def mutate(self, level: Puzzle, rng: np.random.Generator) -> Puzzle:
        """The same recipe anew, on its own rung or a neighbouring one."""
        rung = between(rng, max(level.rung - 1, 0), min(level.rung + 1, self.rungs - 1))
        return self.build((level.obstacle, level.item), rung, rng)

    def build(self, recipe: Recipe, rung: int, rng: np.random.Generator) -> Puzzle:
        obstacle, item = recipe
        settings = RUNGS[rung]
        while True:
            with suppress(NoRoom):
                floor = self._floor(obstacle, item, settings, rng)
                break
        is_carried = settings.item_lies == "in the pack" and item != BOULDER
        return Puzzle(
            (floor,),
            character=pick(rng, ROLES) if settings.any_role else VALKYRIE,
            pack=(f"uncursed {item}",) if is_carried else (),
            max_steps=settings.max_steps,
            obstacle=obstacle,
            item=item,
            rung=rung,
            verbs=_WITHOUT_KICKING if obstacle == "strong door" else None,
        )

    @staticmethod
    def measure(level: Puzzle) -> dict[str, float]:
        return {"rung": level.rung}

    def _floor(self, obstacle: str, item: str, rung: Rung, rng: np.random.Generator) -> Floor:
        ways: list[str | None] = [obstacle] * rung.obstacles
        for _ in range(between(rng, 0, rung.more_rooms)):
            ways.insert(between(rng, 0, len(ways)), None)
        joints = [_joint(way, rung, rng) if way else _open_joint(rng) for way in ways]
        draft, chain = lay_out(joints, rung.sides, rng.random() >= rung.dark, rng)
        draft.stairs = draft.free_floor(rng, chain.rooms[-1])
        draft.start = draft.free_floor(rng, chain.rooms[0])
        if rung is RUNGS[0]:
            draft.start = _before_gap(chain, 0, rng, steps=1 + (item == BOULDER))
            if obstacle == "foe":
                draft.stairs = _ahead(draft.start, chain.headings[0], 2)
        reachable = 0  # the first room that lies after the last obstacle
        for index, way in enumerate(ways):
            if way:
                _guard(draft, way, chain, index, rung, rng)
                if item == BOULDER:
                    _add_boulders(draft, chain, index, rung, rng)
                elif rung.item_lies == "anywhere":
                    room = pick(rng, chain.rooms[reachable : index + 1])
                    draft.place(OBJECT, f"uncursed {item}", draft.free_floor(rng, room))
                reachable = index + 1
        if rung.item_lies == "underfoot" and item != BOULDER:
            draft.things.append(Placed(OBJECT, f"uncursed {item}", *draft.start))
        self._add_distractions(draft, chain.rooms, rung, rng)
        is_mapped = obstacle in _SEEN_ONLY_ON_A_MAP or rng.random() < _MAPPED
        things = tuple(draft.things)
        return Floor(draft.rows(), draft.start, draft.stairs, tuple(draft.rooms), things, True, is_mapped)

    def _add_distractions(self, draft: Draft, rooms: Sequence[Room], rung: Rung, rng: np.random.Generator) -> None:
        for _ in range(between(rng, 0, rung.decoys)):
            draft.place(OBJECT, pick(rng, self._decoys), draft.free_floor(rng, pick(rng, rooms)))
        for _ in range(between(rng, 0, rung.dangers)):
            draft.place(MONSTER, draw_species(rng, _WEAK).name, draft.free_floor(rng, pick(rng, rooms)))
        for _ in range(between(rng, 0, rung.dangers)):
            with suppress(NoRoom):
                draft[draft.free_floor(rng, _inside(pick(rng, rooms)))] = LAVA


def _joint(obstacle: str, rung: Rung, rng: np.random.Generator) -> Joint:
    thickness = between(rng, 1, rung.thickness)
    return {
        "lava": Joint(LAVA, thickness, True),
        "water": Joint(WATER, thickness + 1, True),  # a hero would crawl out of a single cell on its far side
        "rock": Joint(WALL, thickness, True),
        "door": Joint(LOCKED_DOOR, 1, False),
        "strong door": Joint(LOCKED_DOOR, 1, False),
        "bars": Joint(BARS, 1, True),
        "traps": Joint(FLOOR, thickness + 2, True),
        "foe": Joint(FLOOR, _PASSAGE + between(rng, 0, 2 * rung.sides[1] - 4), False),
    }[obstacle]


def _open_joint(rng: np.random.Generator) -> Joint:
    tile = pick(rng, (DOORWAY, CLOSED_DOOR, CORRIDOR))
    return Joint(tile, between(rng, 1, 8) if tile == CORRIDOR else 1, False)


def _guard(draft: Draft, obstacle: str, chain: Chain, index: int, rung: Rung, rng: np.random.Generator) -> None:
    gap = chain.gaps[index]
    if obstacle == "foe":
        post = _ahead(_before_gap(chain, index, rng, 1), chain.headings[index], between(rng, 1, gap.width + gap.height - _PASSAGE))
        if rung.item_lies == "anywhere" and gap is chain.gaps[-1] and rng.random() < _ON_THE_STAIRS:
            post = draft.stairs
        is_awake = rung.dangers and rng.random() < _AWAKE
        draft.things.append(Placed(MONSTER if is_awake else SLEEPER, pick(rng, _FOES), *post))
    elif obstacle == "traps":
        trap = pick(rng, _TRAPS)
        draft.things += [Placed(TRAP, trap, *cell) for cell in cells_of(gap)]


def _ahead(cell: Cell, heading: Cell, steps: int) -> Cell:
    return cell[0] + steps * heading[0], cell[1] + steps * heading[1]


def _inside(room: Room) -> Room:
    """Clear of its walls, so that there is always a way round."""
    return Room(room.x + 1, room.y + 1, room.width - 2, room.height - 2)


def _before_gap(chain: Chain, index: int, rng: np.random.Generator, steps: int) -> Cell:
    """A cell of the room from which so many steps straight ahead lead into the gap."""
    dx, dy = chain.headings[index]
    gap = chain.gaps[index]
    return pick(
        rng,
        [
            (x, y)
            for x, y in cells_of(chain.rooms[index])
            if gap.holds(x + steps * dx, y + steps * dy) and not gap.holds(x + (steps - 1) * dx, y + (steps - 1) * dy)
        ],
    )


def _add_boulders(draft: Draft, chain: Chain, index: int, rung: Rung, rng: np.random.Generator) -> None:
    """They cannot be carried. Where an item would be in the pack, one lies straight ahead of the hero."""
    dx, dy = chain.headings[index]
    room = chain.rooms[index]
    if rung.item_lies == "in the pack":
        ahead = draft.start[0] + dx, draft.start[1] + dy
        if not room.holds(*ahead):
            raise NoRoom
        draft.place(OBJECT, BOULDER, ahead)
        return
    for _ in range(between(rng, *_BOULDERS)):
        draft.place(OBJECT, BOULDER, draft.free_floor(rng, _inside(room)))
