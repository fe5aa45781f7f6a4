"""Our own teacher: every level is new, and made more often of the ingredients that the student can learn from."""

import functools
from collections.abc import Callable, Hashable, Sequence
from typing import Any, Generic

import numpy as np

from ued.core import Context, Episode, LevelSpace, Result, Task
from ued.core.abilities import abilities_of
from ued.core.choices import Choose, T, draw_place
from ued.core.ranges import Count, NonNegative, Probability
from ued.core.saved import saved_as
from ued.core.tasks import L
from ued.teachers.features import actions_of
from ued.teachers.repeating_error import Decisions, RepeatingError

Ingredient = tuple[str, Hashable]  # a choice's name, and the option that was taken
_SEEDS = range(1024)
_EXPLAINED = 3  # ingredients of a level


def _decisions_on(floor: int | None, episode: Episode) -> Decisions | None:
    """An ingredient of one floor answers for the steps on that floor alone."""
    if floor is None or episode.places is None:
        return actions_of(episode), episode.advantages
    there = episode.places[:, 2] == episode.places[0, 2] + floor
    return (actions_of(episode)[there], episode.advantages[there]) if there.any() else None


@saved_as("credit", "space", "rng", "errors", "sharpness", "unchanged", "fade", "context")
class Credit(Generic[L]):
    """Samples new levels, and favours the ingredients with which the student's value error repeats."""

    def __init__(
        self,
        space: LevelSpace[L],
        rng: np.random.Generator,
        sharpness: NonNegative = 1.5,
        unchanged: Probability = 0.3,
        window: Count = 1000,
        fade: bool = True,
        context: Context | None = None,
    ) -> None:
        """A share of all choices is left `unchanged`, which with `fade` grows to all of them as the budget is spent.

        An ingredient is judged by about its last `window` plays.
        """
        self.space, self.rng, self.errors = space, rng, RepeatingError(window)
        self.sharpness, self.unchanged, self.fade = sharpness, unchanged, fade
        self.context = context or Context()

    def propose(self, n: int) -> list[Task[L]]:
        running_totals = functools.cache(self._running_totals)  # they hold until more is known
        return [self._new_task(running_totals) for _ in range(n)]

    def observe(self, results: Sequence[Result[L]]) -> None:
        for result in results:
            assert isinstance(result.task.note, tuple)
            for floor, ingredients in result.task.note:
                if plays := [play for episode in result.episodes if (play := _decisions_on(floor, episode))]:
                    self.errors.add(ingredients, *plays)

    def shares(self, name: str, options: Sequence[Hashable], own: np.ndarray) -> np.ndarray:
        """Of the options of one choice, to which the space gives the shares `own`."""
        ingredients = [(name, option) for option in options]
        errors = np.maximum(self._worth(ingredients), 0) * (own > 0)
        if not errors.any():
            return own
        favoured = own * (errors / errors.max()) ** self.sharpness / self.errors.lengths(ingredients)
        progress = min(self.context.steps / self.context.budget, 1) * self.fade
        changed = (1 - self.unchanged) * (1 - progress**2)
        return np.asarray((1 - changed) * own + changed * favoured / favoured.sum())

    def log_to(self, context: Context) -> None:
        """The number of ingredients met, and their mean and greatest repeating error."""
        if ingredients := self.errors.ingredients():
            errors = self.errors.per_step(ingredients)
            context.log("ingredients", len(ingredients))
            context.log("mean_error", errors.mean())
            context.log("greatest_error", errors.max())

    def explain_task(self, task: Task[L]) -> str:
        assert isinstance(task.note, tuple)
        ingredients = list(dict.fromkeys(each for _, own in task.note for each in own))
        best = np.argsort(-self._worth(ingredients), kind="stable")[:_EXPLAINED].tolist()
        return "the error repeats most with " + ", ".join("{} {}".format(*ingredients[place]) for place in best)

    def _worth(self, ingredients: Sequence[Ingredient]) -> np.ndarray:
        return np.asarray(self.errors.per_step(ingredients) * self.errors.quietness(ingredients))

    def _new_task(self, running_totals: Callable[..., list[float]]) -> Task[L]:
        """Its note holds the ingredients of each floor, and under None those of the whole level."""
        taken: dict[int | None, dict[Ingredient, None]] = {}

        def choose(name: str, options: Sequence[T], odds: Sequence[float] | None = None, floor: int | None = None) -> T:
            hashable = options if isinstance(options, range) else tuple(options)  # a range hashes at once
            totals = running_totals(name, hashable, None if odds is None else tuple(odds))
            option = options[draw_place(self.rng, totals)]
            taken.setdefault(floor, {})[name, option] = None
            return option

        level = self._compose(choose)
        return Task(level, tag="new", note=tuple((floor, tuple(each)) for floor, each in taken.items()))

    def _running_totals(self, name: str, options: Sequence[Hashable], odds: Sequence[float] | None) -> list[float]:
        own = np.ones(len(options)) if odds is None else np.array(odds, float)
        return list(self.shares(name, options, own / own.sum()).cumsum().tolist())

    def _compose(self, choose: Choose) -> Any:
        """A space that names no choices has its designer's, or failing those a number of seeds."""
        abilities = abilities_of(self.space)
        if abilities.compose:
            return abilities.compose(self.rng, choose)
        if abilities.design and abilities.design_choices is not None:
            steps = enumerate(abilities.design_choices)
            return abilities.design([choose(f"design {step}", range(count)) for step, count in steps])
        return self.space.sample(np.random.default_rng(choose("seed", _SEEDS)))
