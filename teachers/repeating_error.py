"""The part of the value error that follows from the student's own choices, and so comes back in other plays."""

from collections.abc import Hashable, Sequence

import numpy as np

from ued.core.saved import saved_as

_PRIOR_STEPS = 200  # without error, which every ingredient is taken to have had
# The share that is kept of a play's product with itself. At 0 luck cancels, but a first success shows nothing.
_OPTIMISM = 0.3
_PLAYS, _STEPS, _NOISE = range(3)  # the last is the sum of the steps' squared advantages

Decisions = tuple[np.ndarray, np.ndarray]  # the actions and the advantages of one play, or of its steps on one floor


@saved_as(
    "repeating-error",
    "kept",
    "optimism",
    rows="_rows",
    sums="_sums",
    squares="_squares",
    counts="_counts",
    totals="_totals",
    overall="_overall",
)
class RepeatingError:
    """For each ingredient and action: how much better than expected the action turns out, squared.

    The square is taken as products of the errors of different plays. Those share no dice, so luck cancels. The error
    that all actions share is left out, since it tells only that the student could not see what lay ahead.
    """

    def __init__(self, window: float = np.inf, optimism: float = _OPTIMISM) -> None:
        """It remembers about the last `window` plays of each ingredient."""
        self.kept, self.optimism = 1 - 1 / window, optimism
        self._rows: dict[Hashable, int] = {}  # row 0 is of an ingredient never met
        # [ingredient, action]: the sums over plays of a play's summed advantage, of its square, and of its steps.
        self._sums, self._squares, self._counts = (np.zeros((1, 1)) for _ in range(3))
        self._totals = np.zeros((1, 3))  # [ingredient, plays or steps or noise]
        self._overall = np.zeros(3)  # the same of all plays

    def add(self, ingredients: Sequence[Hashable], *plays: Decisions) -> None:
        """Several at once cost little more than one, and a compiled world gives many short plays of each level."""
        rows = np.array([self._rows.setdefault(ingredient, len(self._rows) + 1) for ingredient in ingredients], int)
        self._make_room(len(self._rows) + 1, max(int(actions.max()) for actions, _ in plays) + 1)
        width = self._sums.shape[1]
        errors = np.array([np.bincount(actions, advantages, width) for actions, advantages in plays])
        counts = np.array([np.bincount(actions, minlength=width) for actions, _ in plays])
        totals = np.array([(1, len(actions), advantages @ advantages) for actions, advantages in plays])
        kept = self.kept ** len(plays)
        weights = self.kept ** np.arange(len(plays))[::-1]
        self._sums[rows] = kept * self._sums[rows] + weights @ errors
        self._squares[rows] = kept**2 * self._squares[rows] + weights**2 @ errors**2
        self._counts[rows] = kept * self._counts[rows] + weights @ counts
        self._totals[rows] = kept * self._totals[rows] + weights @ totals
        self._overall = kept * self._overall + weights @ totals

    def ingredients(self) -> list[Hashable]:
        return list(self._rows)

    def per_step(self, ingredients: Sequence[Hashable]) -> np.ndarray:
        """An estimate, which may be negative."""
        rows = [self._rows.get(ingredient, 0) for ingredient in ingredients]
        counts, sums = self._counts[rows], self._sums[rows]
        steps = counts.sum(1) + _PRIOR_STEPS
        gains = sums - counts * (sums.sum(1) / steps)[:, None]
        products = np.where(gains > 0, gains**2 - (1 - self.optimism) * self._squares[rows], 0)
        return np.asarray((products / (counts + 1)).sum(1) / steps)

    def quietness(self, ingredients: Sequence[Hashable]) -> np.ndarray:
        """1 where advantages are as noisy as usual, and less amid more noise, where an error is slow to learn."""
        totals = self._totals[[self._rows.get(ingredient, 0) for ingredient in ingredients]]
        if not self._overall[_NOISE]:
            return np.ones(len(totals))
        usual = self._overall[_NOISE] / self._overall[_STEPS]
        noise = (totals[:, _NOISE] + _PRIOR_STEPS * usual) / (totals[:, _STEPS] + _PRIOR_STEPS)
        return np.asarray((2 * usual / (noise + usual)) ** 2)

    def lengths(self, ingredients: Sequence[Hashable]) -> np.ndarray:
        """The mean steps of a play. Each has one more play, of the mean length of them all."""
        plays, steps, _ = self._totals[[self._rows.get(ingredient, 0) for ingredient in ingredients]].T
        return np.asarray((steps + (steps.sum() + 1) / (plays.sum() + 1)) / (plays + 1))

    def _make_room(self, rows: int, actions: int) -> None:
        old_rows, old_actions = self._sums.shape
        if rows > old_rows or actions > old_actions:
            more = (0, rows if rows > old_rows else 0), (0, max(actions - old_actions, 0))
            self._sums, self._squares = np.pad(self._sums, more), np.pad(self._squares, more)
            self._counts, self._totals = np.pad(self._counts, more), np.pad(self._totals, (more[0], (0, 0)))
