"""From a level to the start of its game, and the record of the games that kept crashing."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from ued.core import InputError
from ued.core.abilities import SpaceAbilities, abilities_of
from ued.core.rule_versions import observation_under, rules_in_force
from ued.core.unbuilt import built
from ued.nethack.goals import Reward
from ued.nethack.interface import Interface
from ued.nethack.native.compiler import Compiler
from ued.nethack.start import Start
from ued.nethack.verbs import STANDARD_VERBS
from ued.worlds.traits import GameOrder, game_of, json_of


@dataclass(frozen=True)
class GameRecipe:
    """All that decides how a space's levels are played."""

    space: Any = None
    interface: Interface = Interface()
    reward: Reward = Reward()
    calendar: str = "plain"
    rules: int = field(default_factory=rules_in_force)

    @cached_property
    def abilities(self) -> SpaceAbilities:
        return abilities_of(self.space)


def order_for(level: Any, seed: int, recipe: GameRecipe) -> GameOrder:
    start, texts = game_of(level, seed)
    if recipe.abilities.plays_nethack == bool(texts):
        world = "NetHack plays the levels of its own space, not" if texts else "MiniHack cannot play"
        raise InputError(f"{world} a {type(level).__name__}")
    verbs = recipe.interface.verbs
    if start.verbs is not None:
        verbs = tuple(verb for verb in start.verbs if verb in (verbs or STANDARD_VERBS))
    observation = recipe.interface.observation or observation_under(recipe.rules)
    return GameOrder(
        replace(start, calendar=recipe.calendar, rules=recipe.rules, observation=observation, verbs=verbs), texts
    )


def compiled(order: GameOrder, compiler: Compiler) -> Start:
    start, texts = order
    if not order.uncompiled:
        return start
    first, *below = map(compiler.compile, texts)
    return replace(start, level=first, floors=start.floors and start.floors._replace(below=tuple(below)))


def describe_crash(level: Any, order: GameOrder, actions: Sequence[int], reason: str) -> dict[str, Any]:
    """An entry of set-aside.json."""
    return {
        **({"game": data} if (data := json_of(built(level))) else {}),
        "des": "".join(order.texts),
        "seed": int(order.start.seed),
        "hero": {key: np.asarray(value).item() for key, value in asdict(order.start.hero).items()},
        "calendar": order.start.calendar,
        "rules": order.start.rules,
        "actions": list(actions),
        "reason": reason,
    }


def why_set_aside(order: GameOrder, set_aside: Sequence[Mapping[str, Any]]) -> str | None:
    """A level is refused with any seed. NetHack's dungeon is no level, so there it is only that game."""
    for game in set_aside:
        if (game.get("des") or game["seed"]) == ("".join(order.texts) or order.start.seed):
            return str(game["reason"])
    return None
