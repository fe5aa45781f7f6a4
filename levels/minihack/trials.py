"""The space `trials`, a proving ground for teachers: the levels that teach are rare, and known."""

import functools

import numpy as np

from ued.core.choices import Choose, as_the_space_would
from ued.core.ranges import Probability
from ued.core.seeds import stream
from ued.levels.minihack.descent.stock import items_of
from ued.levels.minihack.draft import Draft, between, pick
from ued.levels.minihack.floors import DescentLevel, Floor
from ued.levels.minihack.level import BOULDER, OBJECT, TRAP, Cell, Room
from ued.levels.minihack.tiles import FLOOR, LAVA, WALL, WATER
from ued.nethack.start import Hero

_BARRIERS = {"dig": WALL, "freeze": LAVA, "levitate": LAVA, "bridge": WATER}
_TOOLS = {
    "dig": "uncursed pick-axe",
    "freeze": "uncursed wand of cold",
    "levitate": "uncursed ring of levitation",
    "bridge": BOULDER,
}
_DECOYS = {"walk": 48, "luck": 24, "hopeless": 24}  # how many items go with each
_MAX_STEPS = 50


@functools.cache
def _decoys() -> list[tuple[str, str]]:
    """Each is as rare as a skill, so a teacher gains nothing by favouring what it has seldom seen."""
    useless = [name for symbol in ")*" for name in items_of(symbol) if name != "dwarvish mattock"]
    kinds = [kind for kind, count in _DECOYS.items() for _ in range(count)]
    return [(kind, f"uncursed {name}") for kind, name in zip(kinds, useless, strict=False)]


class Trials:
    """One small hall. A rare few need a tool, and most are a plain walk, a toss of a coin, or hopeless."""

    def __init__(self, skill_share: Probability = 0.04) -> None:
        """Of the levels that need no skill, half are walks, a quarter luck and a quarter hopeless."""
        decoys = _decoys()
        self._trials = (*_TOOLS.items(), *decoys)
        self._odds = (skill_share / len(_TOOLS),) * len(_TOOLS) + ((1 - skill_share) / len(decoys),) * len(decoys)

    def sample(self, rng: np.random.Generator) -> DescentLevel:
        return self.compose(rng, as_the_space_would(rng))

    def compose(self, rng: np.random.Generator, choose: Choose) -> DescentLevel:
        return _hall(*choose("trial", self._trials, self._odds), rng)

    def mutate(self, level: DescentLevel, rng: np.random.Generator) -> DescentLevel:
        """Another hall with the same trial."""
        return _hall(*_trial_of(level), rng)

    @staticmethod
    def measure(level: DescentLevel) -> dict[str, float]:
        kind, _ = _trial_of(level)
        return {each: float(each == kind) for each in (*_DECOYS, *_TOOLS)}


def _hall(kind: str, item: str, rng: np.random.Generator) -> DescentLevel:
    """The hero and any tool are on one side of a barrier, and the stairs on the other."""
    height, side = between(rng, 2, 4), between(rng, 3, 4)
    draft = Draft.solid(2 * side + 3, height + (5 if kind == "luck" else 2))
    draft.carve(Room(1, 1, 2 * side + 1, height))
    near, far = (Room(1 + half * (side + 1), 1, side, height) for half in pick(rng, ((0, 1), (1, 0))))
    barrier = _BARRIERS.get(kind, FLOOR if kind == "walk" else WALL if kind == "luck" else pick(rng, WALL + LAVA))
    draft.fill(Room(1 + side, 1, 1, height), barrier)
    draft.stairs = draft.free_floor(rng, far)
    clear_of_the_walls = near.x + side // 2, between(rng, 1, height)
    draft.place(OBJECT, item, clear_of_the_walls if kind == "bridge" else draft.free_floor(rng, near))
    draft.start = _add_closet(draft, rng) if kind == "luck" else draft.free_floor(rng, near)
    floor = Floor(draft.rows(), draft.start, draft.stairs, tuple(draft.rooms), tuple(draft.things), is_hard=True)
    return DescentLevel((floor,), hero=Hero(pet=False), max_steps=_MAX_STEPS)


def skill_trial(seed: int) -> DescentLevel:
    """A level of the suite."""
    return _hall(*list(_TOOLS.items())[seed % len(_TOOLS)], stream(seed, "trials"))


def _add_closet(draft: Draft, rng: np.random.Generator) -> Cell:
    """Below the hall. Its only way out is a teleporter, which sends the hero to either side of the barrier."""
    closet = Room(between(rng, 1, draft.width - 3), draft.height - 2, 2, 1)
    draft.carve(closet)
    start, trap = pick(rng, ((closet.x, closet.x + 1), (closet.x + 1, closet.x)))
    draft.place(TRAP, "teleport", (trap, closet.y))
    return start, closet.y


def _trial_of(level: DescentLevel) -> tuple[str, str]:
    item = level.floors[0].things[0].name
    return next(trial for trial in (*_TOOLS.items(), *_decoys()) if trial[1] == item)
