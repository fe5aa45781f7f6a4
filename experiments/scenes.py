"""Recipes from the student's own deaths, as depth.py tries them.

A recipe is a peril and an item. The teacher casts each scene with the killer and the hero of a recent death.
"""

from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

import numpy as np

import ued
from ued.levels.minihack.descent.stock import items_of, monsters
from ued.levels.minihack.draft import Draft, NoRoom, between, pick
from ued.levels.minihack.floors import MOST_DEPTH, MOST_EXPERIENCE, DescentLevel, Floor
from ued.levels.minihack.level import MONSTER, OBJECT
from ued.levels.minihack.puzzles.ground import Joint, lay_out
from ued.levels.minihack.tiles import CORRIDOR, WALL
from ued.levels.mix import unmixed
from ued.nethack.start import FULL_STOMACH, LONG_SINCE_PRAYER, VALKYRIE, Hero
from ued.nethack.verbs import STANDARD_VERBS
from ued.teachers.frontier import Frontier
from ued.worlds.traits import GameOrder

Peril = Literal["fight", "hunger", "dead end"]

_ITEM_CLASSES: dict[Peril, str] = {"fight": '/!?="(', "hunger": "%!", "dead end": "/?("}
_NOT_ONE_KIND = ("corpse", "glob", "tin", "egg")
_ONLY_ITEMS = tuple(verb for verb in STANDARD_VERBS if verb not in ("engrave", "pray"))
_JUST_PRAYED = 100  # turns
_FAINTING = -30  # nutrition
_DEATHS_KEPT = 256


class Rung(NamedTuple):
    max_steps: int
    sides: tuple[int, int]  # of a room, from and to
    health: int  # percent in a fight, at most
    known: float  # the share of scenes whose item is identified
    is_cornered: bool = False  # a foe holds the only way out, and neither Elbereth nor prayer is allowed
    is_in_pack: bool = True  # or else the item lies in the first room


RUNGS = (
    Rung(30, (2, 3), 10, 1.0, is_cornered=True),
    Rung(50, (3, 5), 20, 0.5, is_cornered=True),
    Rung(80, (3, 7), 25, 0.25),
    Rung(150, (3, 10), 50, 0.0, is_in_pack=False),
)


class Death(NamedTuple):
    killer: str = "gnome lord"
    depth: int = 1
    experience: int = 1
    character: str = VALKYRIE


@dataclass(frozen=True)
class Scene(DescentLevel):
    peril: Peril = "fight"
    verbs: tuple[str, ...] | None = None

    def game_order(self, seed: int) -> GameOrder:
        start, texts = super().game_order(seed)
        return GameOrder(replace(start, verbs=self.verbs), texts)

    def cast(self, death: Death) -> "Scene":
        (floor,) = self.floors
        things = tuple(thing._replace(name=death.killer) if thing.kind == MONSTER else thing for thing in floor.things)
        return replace(
            self,
            floors=(replace(floor, things=things),),
            depth=death.depth,
            character=death.character,
            hero=replace(self.hero, experience=death.experience),
        )


class Scenes:
    """Two rooms, won by leaving them downward. The hero is hurt among foes, fainting among them, or walled in."""

    rungs = len(RUNGS)

    def __init__(self) -> None:
        self.recipes = [
            (peril, item)
            for peril, classes in _ITEM_CLASSES.items()
            for symbol in classes
            for item in items_of(symbol)
            if set(item.split()).isdisjoint(_NOT_ONE_KIND)
        ]

    def sample(self, rng: np.random.Generator) -> Scene:
        return self.build(pick(rng, self.recipes), between(rng, 0, self.rungs - 1), rng)

    def mutate(self, level: Scene, rng: np.random.Generator) -> Scene:
        return self.sample(rng)

    def build(self, recipe: tuple[Peril, str], rung: int, rng: np.random.Generator) -> Scene:
        peril, item = recipe
        settings = RUNGS[rung]
        while True:
            with suppress(NoRoom):
                draft = _draft(peril, item, settings, rng)
                break
        hero = Hero(
            health=between(rng, 5, settings.health) if peril == "fight" else 100,
            nutrition=_FAINTING if peril == "hunger" else FULL_STOMACH,
            turns_since_prayer=pick(rng, (_JUST_PRAYED, LONG_SINCE_PRAYER)),
        )
        return Scene(
            (Floor(draft.rows(), draft.start, draft.stairs, tuple(draft.rooms), tuple(draft.things)),),
            pack=(item,) * settings.is_in_pack,
            hero=hero,
            max_steps=settings.max_steps,
            known=(item,) if rng.random() < settings.known else (),
            peril=peril,
            verbs=_ONLY_ITEMS if settings.is_cornered else None,
        )


def _draft(peril: Peril, item: str, rung: Rung, rng: np.random.Generator) -> Draft:
    is_walled_in = peril == "dead end"
    joint = Joint(WALL if is_walled_in else CORRIDOR, between(rng, 4, 8), is_wide=False)
    draft, (crossing,) = lay_out([joint], rung.sides, True, rng)
    draft.stairs = draft.free_floor(rng, crossing.far)
    draft.start = draft.free_floor(rng, crossing.near)
    if not rung.is_in_pack:
        draft.place(OBJECT, item, draft.free_floor(rng, crossing.near))
    if is_walled_in:
        return draft
    if rung.is_cornered:
        draft.place(MONSTER, Death().killer, crossing.ahead(crossing.brink(rng), 1))
    for _ in range(between(rng, 1, 2) + (not rung.is_cornered)):
        draft.place(MONSTER, Death().killer, draft.free_floor(rng, crossing.near))
    return draft


class FromDeaths:
    """`frontier`, on a mix that holds `Scenes`."""

    def __init__(self, space: Any, rng: np.random.Generator, context: ued.Context, plain_weight: float = 1.0) -> None:
        self.frontier = Frontier(space, rng, plain_weight=plain_weight, context=context)
        self.rng = rng
        self.deaths = {peril: deque([Death()], maxlen=_DEATHS_KEPT) for peril in ("fight", "hunger")}

    def propose(self, n: int) -> list[ued.Task[Any]]:
        return list(map(self._cast, self.frontier.propose(n)))

    def observe(self, results: Sequence[ued.Result[Any]]) -> None:
        for result in results:
            if result.task.tag == "plain":
                self._note_death(result.episodes[0], result.task.level.character)
        self.frontier.observe(results)

    def observe_refusals(self, tasks: Sequence[ued.Task[Any]]) -> None:
        self.frontier.observe_refusals(tasks)

    def discoveries(self) -> Sequence[Any]:
        return self.frontier.discoveries()

    def _cast(self, task: ued.Task[Any]) -> ued.Task[Any]:
        scene = unmixed(task.level)
        if not isinstance(scene, Scene):
            return task
        death = pick(self.rng, self.deaths["hunger" if scene.peril == "hunger" else "fight"])
        return replace(task, level=replace(task.level, level=scene.cast(death)))

    def _note_death(self, episode: ued.Episode, character: str) -> None:
        """The game does not say who shot or zapped, so only a monster's own blows count."""
        if episode.status and episode.killer in monsters()[0]:
            depth = min(episode.status["depth"], MOST_DEPTH)
            experience = min(episode.status["experience_level"], MOST_EXPERIENCE)
            peril = "hunger" if episode.status["hunger"].startswith("faint") else "fight"
            self.deaths[peril].append(Death(episode.killer, depth, experience, character))
