"""Sampling, editing and designing battles. None is promised to be winnable."""

import math
from collections.abc import Sequence
from typing import Annotated, ClassVar

import numpy as np
from annotated_types import Ge, Le

from ued.core import InputError
from ued.core.choices import Choose, as_the_space_would
from ued.core.ranges import NonNegative
from ued.core.rules import StochasticRules
from ued.core.seeds import MAX_EPISODES, stream
from ued.io.extras import require
from ued.levels.domains import Domain, HeldOut
from ued.levels.skirmish.level import FIELD, KINDS, MAX_ARMY, Army, Battle, Unit

ArmySize = Annotated[int, Ge(1), Le(MAX_ARMY)]

_MARINE, _STALKER, _ZEALOT, _HYDRALISK = ("marine",), ("stalker",), ("zealot",), ("hydralisk",)
# The armies of SMAX's named scenarios. No level of this space has them, so the scenarios stay held out.
HELD_OUT = {
    "3m": (_MARINE * 3, _MARINE * 3),
    "2s3z": (_STALKER * 2 + _ZEALOT * 3, _STALKER * 2 + _ZEALOT * 3),
    "3s_vs_5z": (_STALKER * 3, _ZEALOT * 5),
    "5m_vs_6m": (_MARINE * 5, _MARINE * 6),
    "6h_vs_8z": (_HYDRALISK * 6, _ZEALOT * 8),
    "8m": (_MARINE * 8, _MARINE * 8),
    "3s5z": (_STALKER * 3 + _ZEALOT * 5, _STALKER * 3 + _ZEALOT * 5),
    "3s5z_vs_3s6z": (_STALKER * 3 + _ZEALOT * 5, _STALKER * 3 + _ZEALOT * 6),
    "10m_vs_11m": (_MARINE * 10, _MARINE * 11),
    "25m": (_MARINE * 25, _MARINE * 25),
    "27m_vs_30m": (_MARINE * 27, _MARINE * 30),
}
_SMALL = (
    *("3m", "2s3z", "3s_vs_5z", "5m_vs_6m", "smacv2_5_units", "6h_vs_8z"),
    *("8m", "3s5z", "3s5z_vs_3s6z", "smacv2_10_units", "10m_vs_11m"),
)
_LARGE = ("smacv2_20_units", "25m", "27m_vs_30m")
SMAX_SUITES = {"smax": _SMALL, "smax-large": _LARGE} | {f"smax-{name}": (name,) for name in _SMALL + _LARGE}
_DISTANCES, _SPREADS = (8, 12, 16), (1, 2, 4)  # between the armies' middles, and of an army around its own
_ODDS = {"fewer enemies": -1, "as many enemies": 0, "more enemies": 1}
_MARGIN, _STRIDE, _LAYOUTS = 2.0, 2.0, 256


def is_held_out(battle: Battle) -> bool:
    kinds = tuple(tuple(sorted(unit.kind for unit in army)) for army in (battle.allies, battle.enemies))
    return kinds in HELD_OUT.values()


def _unit_near(kind: str, x: float, y: float, spread: float, rng: np.random.Generator) -> Unit:
    place = np.clip(np.array([x, y]) + rng.uniform(-spread, spread, 2), _MARGIN, FIELD - _MARGIN)
    return Unit(kind, *place.round(2).tolist())


class Skirmish(Domain):
    """Battles on JaxMARL's SMAX against its scripted enemy, compiled in JAX."""

    domain = "skirmish"
    level_type = Battle
    suites: ClassVar = dict.fromkeys(SMAX_SUITES, "") | {
        "smax": "SMAX's named scenarios with up to 11 units a side. Each is a suite too, as smax-3m is.",
        "smax-large": "Its other three, with 20 to 30 units a side.",
        "skirmish-large": "Random armies that are larger than any in training, up to twice as large.",
    }

    def __init__(self, min_units: ArmySize = 2, max_units: ArmySize = 5, health_bonus: NonNegative = 0) -> None:
        """Each side has from `min_units` to `max_units`. A win also pays `health_bonus` times the health left."""
        require("jaxmarl", "skirmish")
        if min_units > max_units:
            raise InputError(f"levels.min_units={min_units} is above levels.max_units={max_units}")
        self.min_units, self.max_units, self.health_bonus = min_units, max_units, health_bonus
        # A designer picks each side's size and its units' kinds, the distance, the spread and one of many layouts.
        army = (max_units - min_units + 1, *[len(KINDS)] * max_units)
        self.design_choices = (*army, *army, len(_DISTANCES), len(_SPREADS), _LAYOUTS)

    @property
    def recipes(self) -> list[tuple[str, str]]:
        return [(kind, odds) for kind in KINDS for odds in _ODDS]

    @property
    def rungs(self) -> int:
        """One for each size of the student's army."""
        return self.max_units - self.min_units + 1

    def build(self, recipe: tuple[str, str], rung: int, rng: np.random.Generator) -> Battle:
        """Half the time, a second kind of unit fights beside the recipe's."""
        kind, odds = recipe
        while True:
            kinds = (kind, KINDS[rng.integers(len(KINDS))] if rng.random() < 0.5 else kind)
            allies = [kind, *(kinds[index] for index in rng.integers(2, size=self.min_units + rung - 1))]
            if not is_held_out(battle := self._battle_for(allies, _ODDS[odds], rng, as_the_space_would(rng))):
                return battle

    def sample(self, rng: np.random.Generator) -> Battle:
        return self.compose(rng, as_the_space_would(rng))

    def compose(self, rng: np.random.Generator, choose: Choose) -> Battle:
        """An army has one kind of unit or two. The enemy has about as many, and half the time the same kinds."""
        while True:
            size = choose("allies", range(self.min_units, self.max_units + 1))
            allies = self._kinds("allied", size, rng, choose)
            battle = self._battle_for(allies, choose("more enemies", (-1, 0, 1), (1, 6, 1)), rng, choose)
            if not is_held_out(battle):
                return battle

    def simplest(self, rng: np.random.Generator) -> Battle:
        """The smallest armies, near each other."""
        while True:
            allies, enemies = rng.choice(KINDS, (2, self.min_units)).tolist()
            if not is_held_out(battle := self._deploy(allies, enemies, _DISTANCES[0], _SPREADS[0], rng)):
                return battle

    def design(self, choices: Sequence[int]) -> Battle:
        *armies, distance, spread, layout = choices
        allies, enemies = (
            [KINDS[kind] for kind in kinds[: self.min_units + more]] for more, *kinds in np.reshape(armies, (2, -1))
        )
        rng = np.random.default_rng(layout)
        battle = self._deploy(allies, enemies, _DISTANCES[distance], _SPREADS[spread], rng)
        while is_held_out(battle):
            battle = self._edit(battle, rng)
        return battle

    def mutate(self, level: Battle, rng: np.random.Generator) -> Battle:
        """Add, remove, change or move one unit of either side."""
        while (edited := self._edit(level, rng)) == level or is_held_out(edited):
            pass
        return edited

    def measure(self, level: Battle) -> dict[str, float]:
        middles = (np.mean([unit[1:] for unit in army], 0) for army in (level.allies, level.enemies))
        kinds = {unit.kind for unit in level.allies + level.enemies}
        sizes = {"allies": len(level.allies), "enemies": len(level.enemies)}
        return sizes | {"kinds": len(kinds), "distance": math.dist(*middles)}

    def make_rules(self) -> StochasticRules:
        from ued.levels.skirmish.rules import rules_for

        return rules_for(self.max_units, self.max_units, self.health_bonus)

    def rules_for(self, levels: Sequence[Battle]) -> StochasticRules:
        from ued.levels.skirmish.rules import rules_for

        return rules_for(max(len(battle.allies) for battle in levels), max(len(battle.enemies) for battle in levels))

    def suite(self, name: str, is_validation: bool) -> HeldOut:
        from ued.levels.skirmish.rules import scenario_battle

        if names := SMAX_SUITES.get(name):

            def level(seed: int) -> Battle:
                return scenario_battle(names[seed % MAX_EPISODES % len(names)], seed)

            episodes = 256 if len(names) == 1 else 32 * len(names)
            return HeldOut(self.domain, level, lambda: self.rules_for(list(map(level, range(len(names))))), episodes)
        if self.max_units >= MAX_ARMY:
            raise InputError(f"this run has met the largest armies that there are, of {MAX_ARMY} units")
        larger = Skirmish(self.max_units + 1, min(2 * self.max_units, MAX_ARMY))
        return HeldOut(self.domain, lambda seed: larger.sample(stream(seed, "armies")), larger.make_rules)

    def _battle_for(self, allies: list[str], more_enemies: int, rng: np.random.Generator, choose: Choose) -> Battle:
        number = int(np.clip(len(allies) + more_enemies, self.min_units, self.max_units))
        is_mirror = choose("mirror", (False, True))
        enemies = (allies * 2)[:number] if is_mirror else self._kinds("enemy", number, rng, choose)
        return self._deploy(allies, enemies, choose("distance", _DISTANCES), choose("spread", _SPREADS), rng)

    @staticmethod
    def _kinds(side: str, size: int, rng: np.random.Generator, choose: Choose) -> list[str]:
        kinds = [choose(f"{side} kind", KINDS) for _ in range(choose(f"{side} kinds", (1, 2)))]
        return [kinds[index] for index in rng.integers(len(kinds), size=size)]

    @staticmethod
    def _deploy(
        allies: Sequence[str], enemies: Sequence[str], distance: float, spread: float, rng: np.random.Generator
    ) -> Battle:
        """On opposite sides of the middle, which is where the script looks for its enemy."""
        angle = rng.uniform(0, 2 * math.pi)
        east, north = distance / 2 * math.cos(angle), distance / 2 * math.sin(angle)

        def army(kinds: Sequence[str], side: int) -> Army:
            return tuple(
                _unit_near(kind, FIELD / 2 + side * east, FIELD / 2 + side * north, spread, rng) for kind in kinds
            )

        return Battle(army(allies, -1), army(enemies, 1))

    def _edit(self, battle: Battle, rng: np.random.Generator) -> Battle:
        armies = [list(battle.allies), list(battle.enemies)]
        army = armies[rng.integers(2)]
        index, edit, kind = rng.integers(len(army)), rng.integers(4), KINDS[rng.integers(len(KINDS))]
        unit = army[index]
        if edit == 0 and len(army) < self.max_units:
            army.append(_unit_near(unit.kind if rng.random() < 0.5 else kind, unit.x, unit.y, _STRIDE, rng))
        elif edit == 1 and len(army) > self.min_units:
            del army[index]
        elif edit == 2:
            army[index] = unit._replace(kind=kind)
        elif edit == 3:
            army[index] = _unit_near(*unit, _STRIDE, rng)
        return Battle(tuple(armies[0]), tuple(armies[1]))
