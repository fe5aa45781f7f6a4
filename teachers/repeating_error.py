"""The part of the value error that follows from the student's own choices, and so comes back in other plays."""

from collections.abc import Hashable, Sequence

import numpy as np

from ued.core.saved import saved_as

_PRIOR_STEPS = 200  # without error, which every ingredient is taken to have had
# The share that is kept of a play's product with itself. At 0 luck cancels, but a first success shows nothing.
_OPTIMISM = 0.3


@saved_as("repeating-error", "kept", "optimism", rows="_rows", sums="_sums", squares="_squares", counts="_counts")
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

    def add(self, ingredients: Sequence[Hashable], actions: np.ndarray, advantages: np.ndarray) -> None:
        """One play, or its steps on one floor."""
        rows = [self._rows.setdefault(ingredient, len(self._rows) + 1) for ingredient in ingredients]
        self._make_room(len(self._rows) + 1, int(actions.max()) + 1)
        width = self._sums.shape[1]
        errors = np.bincount(actions, advantages, width)
        self._sums[rows] = self.kept * self._sums[rows] + errors
        self._squares[rows] = self.kept**2 * self._squares[rows] + errors**2
        self._counts[rows] = self.kept * self._counts[rows] + np.bincount(actions, minlength=width)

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

    def _make_room(self, rows: int, actions: int) -> None:
        old_rows, old_actions = self._sums.shape
        if rows > old_rows or actions > old_actions:
            more = (0, rows if rows > old_rows else 0), (0, max(actions - old_actions, 0))
            self._sums, self._squares = np.pad(self._sums, more), np.pad(self._squares, more)
            self._counts = np.pad(self._counts, more)
