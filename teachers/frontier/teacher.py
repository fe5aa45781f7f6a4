"""The teacher `frontier`. docs/frontier.md explains it.

A *lesson* is a recipe that has been singled out, or all the other recipes of a family. Lessons are numbered like
recipes, and the families come after them.
"""

import functools
import math
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, Literal

import numpy as np

from ued.core import Context, Episode, InputError, Result, Task
from ued.core.abilities import abilities_of, check_graded
from ued.core.ranges import NonNegative, Positive, Probability, Repeats
from ued.core.recipes import MASTERY, Discovery, family_of, variant_of
from ued.core.saved import saved_as
from ued.teachers.frontier.ladders import NEVER, Ladders, priority, reach
from ued.teachers.frontier.search import ESTABLISHED, PROVEN, SUSPECTED, Search

_SMALL_FAMILY = 8  # recipes, each of which is a lesson from the start
_LEAST_SEARCH = 0.03  # of the steps
_REVIEWED_FROM = 0.3  # the solve rate at which the rung above is reviewed too
_CHECKING = 0.04  # of the steps
_CROWDED = 0.15  # of a family
_FAMILY_WINDOW = 3  # times a recipe's


@functools.cache
def _value_error() -> Callable[[Episode], tuple[float, float]]:
    from ued.teachers.frontier.errors import gain_and_surprise  # imports numba

    return gain_and_surprise


def _chance_for(share: float, length: float, usual_length: float) -> float:
    """Of a task, so that those of this length have that share of the steps."""
    return float(share * usual_length / (share * usual_length + (1 - share) * length))


def _numbered(names: Iterable[Hashable]) -> np.ndarray:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(name, len(numbers)) for name in names])


@saved_as(
    "frontier",
    *("space", "rng", "signal", "first_search", "sweeps", "review", "patience", "slack", "window", "sharpness"),
    *("plain_weight", "context", "recipes", "families", "search", "ladders", "is_plain", "is_permanent"),
    *("is_singled_out", "found_at", "steps", "members", "targets", "appraise"),
)
class Frontier:
    """Finds the few recipes that can be won, and climbs their rungs where the student's value error is greatest."""

    never_reads_levels = True

    def __init__(
        self,
        space: Any,
        rng: np.random.Generator,
        signal: Literal["value_error", "solve_rate"] = "value_error",
        search: Probability = 0.4,
        sweeps: Positive = 8.0,
        review: Probability = 0.05,
        patience: Positive = 150.0,
        slack: NonNegative = 0.05,
        window: Repeats = 30,
        sharpness: Positive = 1.5,
        plain_weight: NonNegative = 1.0,
        context: Context | None = None,
    ) -> None:
        """A share `search` of the steps tries recipes, and falls by a factor of e with every so many `sweeps` of them.

        `review` is the share of tasks that return to any lesson. A lesson has about `patience` plays to show that it
        is no luck, and is judged by its last `window`. `plain_weight` multiplies the priority of recipes without rungs.
        """
        check_graded(space, "the teacher frontier")
        self.space = space
        self.rng = rng
        self.signal = signal
        self.first_search = search
        self.sweeps = sweeps
        self.review = review
        self.patience = patience
        self.slack = slack
        self.window = window
        self.sharpness = sharpness
        self.plain_weight = plain_weight
        self.context = context or Context()

        self.recipes = recipes = list(space.recipes)
        plain = set(abilities_of(space).plain_recipes)
        self.families = len(recipes) + _numbered(map(family_of, recipes))  # the lesson of each recipe's family
        lessons = int(self.families.max()) + 1
        self.members = [np.flatnonzero(self.families == family) for family in range(len(recipes), lessons)]
        self.search = Search(_numbered(map(variant_of, recipes)))
        self.ladders = Ladders(lessons, space.rungs)
        self.is_plain = np.zeros(lessons, bool)
        self.is_plain[: len(recipes)] = [recipe in plain for recipe in recipes]
        sizes = np.bincount(self.families)[self.families]
        self.is_permanent = self.is_plain[: len(recipes)] | (sizes <= _SMALL_FAMILY)
        self.is_singled_out = self.is_permanent.copy()
        targets = set(abilities_of(space).targets)
        self.targets = [place for place, recipe in enumerate(recipes) if recipe in targets]
        self.appraise = abilities_of(space).appraise
        self.found_at = np.zeros(lessons, np.int64)
        self.steps = np.zeros((2, len(recipes)), np.int64)  # in each half of the budget

    def propose(self, n: int) -> list[Task[Any]]:
        lessons = self._lessons()
        priorities = self.priorities(lessons)
        weights, lengths, rungs = self._search_plan()
        checks = self._checks(n, lessons, priorities)
        n -= len(checks)
        searches = self.rng.binomial(n, self._chance_of_search(lessons, priorities, weights, lengths))
        reviews = self.rng.binomial(n - searches, self.review if priorities.any() else 1)
        chosen = [(recipe, rungs.item(recipe), "search") for recipe in self._draw(weights, searches)]
        for recipe, _, _ in chosen:
            self.search.note_try(recipe)
        for lesson in lessons[self.rng.integers(len(lessons), size=reviews)].tolist():
            solved = self.ladders.solved[lessons].max(0) if self.targets else self.ladders.solved[lesson]
            reached = 1 + np.count_nonzero(solved[:-1] > _REVIEWED_FROM)
            chosen.append((lesson, int(self.rng.integers(reached)), "review"))
        for place in self._draw(priorities.ravel(), n - len(chosen), again=True):
            row, rung = divmod(place, self.space.rungs)
            chosen.append((lessons.item(row), rung, "climb"))
        chosen += checks
        rest_of = functools.cache(lambda family: np.flatnonzero((self.families == family) & ~self.is_singled_out))
        tasks = []
        for place in self.rng.permutation(len(chosen)).tolist():
            lesson, rung, tag = chosen[place]
            if lesson >= len(self.families):
                lesson = rest_of(lesson).item(int(self.rng.random() * len(rest_of(lesson))))
            tasks.append(self._task(lesson, rung, tag))
        return tasks

    def observe(self, results: Sequence[Result[Any]]) -> None:
        """A compiled world repeats a level, and an easy one most often, so only its first episode is judged."""
        for result in results:
            assert isinstance(result.task.note, tuple)
            recipe, rung = result.task.note
            self._learn_from(recipe, rung, result.episodes[0], sum(map(len, result.episodes)))

    def observe_refusals(self, tasks: Sequence[Task[Any]]) -> None:
        """A level that cannot be played counts as one that was lost, with no surprise."""
        for task in tasks:
            assert isinstance(task.note, tuple)
            recipe, rung = task.note
            self._record(recipe, rung, is_won=False, gain=0.0, surprise=0.0, length=1)

    def priorities(self, lessons: np.ndarray) -> np.ndarray:
        """[lesson, rung]. The recipes that one family has yielded share what the best of them would get alone."""
        ladders = self.ladders
        solved = ladders.solved[lessons]
        reachable = reach(
            solved, ladders.best[lessons], ladders.plays[lessons], ladders.first_rung[lessons], self.patience
        )
        if self.targets:  # the recipes are one level with other hints, and a start may lead nowhere with only some
            reachable[:] = reachable.max(0)
        found = priority(ladders.errors[lessons], solved, reachable, self.slack) ** self.sharpness
        is_plain = self.is_plain[lessons]
        found[is_plain] = 0
        found[is_plain, -1] = self.plain_weight * ladders.errors[lessons[is_plain], -1] ** self.sharpness
        is_recipe = lessons < len(self.families)
        recipes = lessons[is_recipe]
        belief = np.where(self.is_permanent[recipes], 1, self.search.evidence[recipes] / PROVEN)
        found[is_recipe] *= belief[:, None] ** 2
        groups = lessons.copy()
        groups[is_recipe] = np.where(self.is_plain[recipes], recipes, self.families[recipes] + len(self.is_plain))
        own = found.sum(1)
        best = np.zeros(groups.max() + 1)
        np.maximum.at(best, groups, own)
        return np.asarray(found * (best / np.maximum(np.bincount(groups, own), 1e-30))[groups, None])

    def discoveries(self) -> list[Discovery]:
        lessons = self._established()
        owners = np.where(np.isin(np.arange(len(self.families)), lessons), np.arange(len(self.families)), self.families)
        return [self._discovery(lesson, np.flatnonzero(owners == lesson)) for lesson in lessons.tolist()]

    def log_to(self, context: Context) -> None:
        context.log("lessons", len(self._lessons()))
        if self.targets:
            solved = self.ladders.solved[np.where(self.is_singled_out, np.arange(len(self.families)), self.families)]
            context.log("solved_with_no_hint", solved[self.targets, -1].mean())
            for name, value in self.appraise(solved).items():
                context.log(name, value)
            return
        is_mastered = self.ladders.mastered_at[self._established()] != NEVER
        context.log("skills", int(is_mastered.any(1).sum()))

    def explain_task(self, task: Task[Any]) -> str:
        assert isinstance(task.note, tuple)
        recipe, rung = task.note
        lesson = self._lesson_of(recipe)
        rate = self.ladders.solved[lesson, rung]
        return f"{self.recipes[recipe]} on rung {rung}, where the student solves {rate:.0%}"

    def _checks(self, n: int, lessons: np.ndarray, priorities: np.ndarray) -> list[tuple[int, int, str]]:
        """A small share of the steps plays the targets as they are, so that their solve rate is always known."""
        if not self.targets or not priorities.any():
            return []
        checking = self.ladders.lengths[list(map(self._lesson_of, self.targets)), -1].mean()
        count = self.rng.binomial(n, _chance_for(_CHECKING, checking, self._climbing_length(lessons, priorities)))
        return [(recipe, self.space.rungs - 1, "check") for recipe in self.rng.choice(self.targets, count).tolist()]

    def _climbing_length(self, lessons: np.ndarray, priorities: np.ndarray) -> float:
        return float(np.vdot(self.ladders.lengths[lessons], priorities) / priorities.sum())

    def _lessons(self) -> np.ndarray:
        return np.concatenate(
            [np.flatnonzero(self.is_singled_out), np.flatnonzero(np.bincount(self.families[~self.is_singled_out]))]
        )

    def _established(self) -> np.ndarray:
        """The lessons that have rungs, without those that may only have had a run of luck."""
        is_doubtful = np.zeros_like(self.is_plain)
        is_doubtful[: len(self.families)] = ~self.is_permanent & (self.search.evidence < ESTABLISHED)
        lessons = self._lessons()
        return np.asarray(lessons[~(self.is_plain | is_doubtful)[lessons]])

    def _lesson_of(self, recipe: int) -> int:
        return recipe if self.is_singled_out[recipe] else self.families.item(recipe)

    def _search_plan(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The weight, the length and the rung of a try at each recipe, which is its family's lowest unmastered one.

        Nothing is left to find in a family whose every rung is mastered.
        """
        places = self.families - len(self.families)
        is_unmastered = self.ladders.solved[len(self.families) :] < MASTERY
        rungs = is_unmastered.argmax(1)
        lengths = self.ladders.lengths[len(self.families) + np.arange(len(rungs)), rungs]
        cheapness = (is_unmastered.any(1) / lengths**2)[places]
        return self.search.weights() * cheapness * ~self.is_singled_out, lengths[places], rungs[places]

    def _chance_of_search(
        self, lessons: np.ndarray, priorities: np.ndarray, weights: np.ndarray, lengths: np.ndarray
    ) -> float:
        """Of a task, so that the search has its share of the steps however long other episodes are."""
        if not weights.any() or not priorities.any():
            return float(weights.any())
        share = max(
            self.first_search * math.exp(-self.search.sweeps / self.sweeps), min(_LEAST_SEARCH, self.first_search)
        )
        return _chance_for(share, np.vdot(lengths, weights) / weights.sum(), self._climbing_length(lessons, priorities))

    def _draw(self, weights: np.ndarray, count: int, again: bool = False) -> list[int]:
        if not count:
            return []
        if again or count > int(np.count_nonzero(weights)) // 2:
            totals = weights.cumsum()
            return list(totals.searchsorted(self.rng.random(count) * totals[-1], "right").tolist())
        # The first to finish, of races whose rates are the weights.
        speeds = weights / self.rng.standard_exponential(len(weights))
        return list(np.argpartition(speeds, -count)[-count:].tolist())

    def _task(self, recipe: int, rung: int, tag: str) -> Task[Any]:
        if self.is_plain[recipe]:
            rung = self.space.rungs - 1
            tag = "plain"
        return Task(self.space.build(self.recipes[recipe], rung, self.rng), tag=tag, note=(recipe, rung))

    def _learn_from(self, recipe: int, rung: int, episode: Episode, length: int) -> None:
        if self.signal == "solve_rate":
            gain = surprise = float(episode.solved)
        else:
            gain, surprise = _value_error()(episode)
        if not math.isfinite(surprise):
            raise InputError(
                "frontier needs the student's values: call report_values, or set teacher.signal=solve_rate"
            )
        self._record(recipe, rung, episode.solved, gain, surprise, length)

    def _record(self, recipe: int, rung: int, is_won: bool, gain: float, surprise: float, length: int) -> None:
        ladders = self.ladders
        steps = self.context.steps
        family = self.families.item(recipe)
        if not self.is_permanent[recipe] and (not self.is_singled_out[recipe] or rung == ladders.first_rung[recipe]):
            self._test(recipe, rung, is_won)
        self.search.note_error(recipe, surprise)
        lesson = self._lesson_of(recipe)
        self.steps[int(2 * steps > self.context.budget), recipe] += length
        if lesson != family:
            ladders.add(lesson, rung, is_won, gain, length, self.window, steps)
        if lesson == family or self._is_crowded(family):
            was_mastered = ladders.mastered_at[family, rung] != NEVER
            ladders.add(family, rung, is_won, gain, length, _FAMILY_WINDOW * self.window, steps)
            if not was_mastered and ladders.mastered_at[family, rung] != NEVER:
                self._take_back(family, rung)

    def _is_crowded(self, family: int) -> bool:
        """When many recipes seem to stand out, it is the family that has moved, and its rate must follow them."""
        members = self.members[family - len(self.families)]
        return int(np.count_nonzero(self.is_singled_out[members])) > _CROWDED * len(members)

    def _take_back(self, family: int, rung: int) -> None:
        """The recipes that stood out on this rung were only the first to be learned."""
        stood_out = (self.families == family) & (self.ladders.first_rung[: len(self.families)] <= rung)
        self.search.evidence[stood_out] = 0
        self.is_singled_out[stood_out] = self.is_permanent[stood_out]

    def _test(self, recipe: int, rung: int, is_won: bool) -> None:
        family = self.families.item(recipe)
        plays = self.ladders.plays.item(family, rung)
        usual_rate = (self.ladders.solved.item(family, rung) * plays + 0.5) / (plays + 2)
        evidence = self.search.weigh(recipe, is_won, usual_rate)
        if evidence >= SUSPECTED and not self.is_singled_out[recipe]:
            self.ladders.branch(recipe, family, rung)
            self.found_at[recipe] = self.found_at[recipe] or self.context.steps
            self.is_singled_out[recipe] = True
        elif evidence == 0:
            self.is_singled_out[recipe] = False

    def _discovery(self, lesson: int, recipes: np.ndarray) -> Discovery:
        return Discovery(
            self.recipes[recipes[0]],
            lesson >= len(self.families),
            int(self.found_at[lesson]),
            self.ladders.solved[lesson].round(3).tolist(),
            [None if steps == NEVER else steps for steps in self.ladders.mastered_at[lesson].tolist()],
            int(self.steps[:, recipes].sum()),
            int(self.steps[1, recipes].sum()),
        )
