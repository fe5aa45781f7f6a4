"""What a level space may offer beyond `sample` and `mutate`, and the one place where a space is asked for it."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from ued.core.choices import Choose
from ued.core.errors import InputError
from ued.core.recipes import MAX_RECIPES, MAX_RUNGS
from ued.core.rules import Rules, StochasticRules
from ued.core.world import World


def _no_measures(level: Any) -> Mapping[str, float]:
    return {}


def _no_reason() -> None:
    return None


@dataclass(frozen=True)
class SpaceAbilities:
    """A space offers an ability by having a member of that name. For one that it lacks, the default stands."""

    simplest: Callable[[np.random.Generator], Any] | None = None  # a level for ACCEL to start from
    measure: Callable[[Any], Mapping[str, float]] = _no_measures  # numbers for the logs
    design_choices: Sequence[int] | None = None  # for a learned designer: the number of options at each step,
    design: Callable[[Sequence[int]], Any] | None = None  # and the level that its choices make
    recipes: Sequence[Hashable] | None = None  # with `rungs` and `build`: see `Graded`
    plain_recipes: Sequence[Hashable] = ()  # those of them that are the same on every rung
    targets: Sequence[Hashable] = ()  # those whose last rung is all that is wanted. The others only lead there.
    appraise: Callable[[np.ndarray], Mapping[str, float]] = (
        _no_measures  # for the logs, from solve rates [recipe, rung]
    )
    compose: Callable[[np.random.Generator, Choose], Any] | None = None  # `sample`, with a teacher making its choices
    best_return: Callable[[Any], float] | None = None  # for true regret in an audit
    held_out: Callable[[int], Any] | None = None  # the level of the suite `unseen` that has this seed
    why_never_solved: Callable[[], str | None] = _no_reason  # if none of its episodes can count as a win
    headline: str = "solved"  # the figure to quote for its levels
    make_world: Callable[[int], World] | None = None  # a world of its own with this many slots,
    make_rules: Callable[[], Rules | StochasticRules] | None = None  # or one that is compiled in JAX
    spread_world: Callable[[int, int], World] | None = None  # `make_world`, with its slots shared among workers
    builds_anywhere: bool = False  # a copy of it in another process builds the same levels
    plays_nethack: bool = False  # its levels are games of NetHack's own dungeon
    domain: str = "gymnasium"  # with a world of its own: the preset whose suites its students can play

    @property
    def plays_games(self) -> bool:
        """Whether our engine plays its levels, as MiniHack or as NetHack."""
        return self.make_world is None and self.make_rules is None

    @property
    def plays_minihack(self) -> bool:
        return self.plays_games and not self.plays_nethack


_NAMES = tuple(field.name for field in fields(SpaceAbilities))


def abilities_of(space: object) -> SpaceAbilities:
    """`space` may also be a class of spaces, or None for MiniHack's levels."""
    offered = {name: getattr(space, name) for name in _NAMES if hasattr(space, name)}
    if offered.get("recipes") is None and hasattr(space, "build"):  # only a space with recipes needs another name
        offered.setdefault("design", space.build)
    return SpaceAbilities(**offered)


def check_graded(space: object, who: str) -> None:
    name, recipes = type(space).__name__, abilities_of(space).recipes
    if recipes is None or not hasattr(space, "rungs") or not hasattr(space, "build"):
        raise InputError(
            f"{who} needs a level space with `recipes`, `rungs` and `build(recipe, rung, rng)`, such as puzzles, "
            f"and {name} is none. Choose another teacher, as in teacher.name=dr, or start from the preset dungeon."
        )
    if not isinstance(space.rungs, int | np.integer) or not 1 <= space.rungs <= MAX_RUNGS:
        raise InputError(f"{name}.rungs must be a whole number from 1 to {MAX_RUNGS}, and is {space.rungs!r}")
    if not isinstance(recipes, Sequence) or isinstance(recipes, str) or not 1 <= len(recipes) <= MAX_RECIPES:
        raise InputError(f"{name}.recipes must be a list of 1 to {MAX_RECIPES:,} recipes")
    try:
        are_distinct = len(set(recipes)) == len(recipes)
    except TypeError:
        raise InputError(f"each of {name}.recipes must be hashable, like a text or a tuple") from None
    if not are_distinct:
        raise InputError(f"{name}.recipes lists a recipe twice")
