"""Looks through a family's recipes for those that differ from the rest. Arrays are [recipe]."""

import math

import numpy as np

from ued.core.recipes import MASTERY
from ued.core.saved import saved_as

SUSPECTED = 2.0  # evidence at which a recipe becomes a lesson. At 0 it is one no more.
ESTABLISHED = 6.0  # at which it is shown as a discovery
PROVEN = 8.0  # the most that is kept, so that a recipe can lose it again
_ODDS_RATIO = 10
_LEAST_RATE = 0.01
_LEAST_ERROR = 0.01


def log_likelihood_ratio(is_won: bool, usual_rate: float) -> float:
    """That a recipe has ten times its family's odds of a win, or, where the family is mastered, a tenth of them."""
    usual = min(max(usual_rate, _LEAST_RATE), 1 - _LEAST_RATE)
    odds = usual / (1 - usual) * (_ODDS_RATIO if usual < MASTERY else 1 / _ODDS_RATIO)
    unusual = odds / (1 + odds)
    return math.log(unusual / usual if is_won else (1 - unusual) / (1 - usual))


@saved_as("recipe-search", "evidence", "errors", "tried_at", "tries", "variants")
class Search:
    """Page's test for each recipe, and the order in which to try them."""

    def __init__(self, variants: np.ndarray) -> None:
        """`variants` numbers what recipes of different families have in common, such as their item."""
        self.variants = variants
        self.evidence = np.zeros(len(variants))
        self.errors = np.full(len(variants), np.nan)  # the size of the value error, in its last few tries
        self.tried_at = np.zeros(len(variants))
        self.tries = 0

    @property
    def sweeps(self) -> float:
        """Tries for each recipe so far."""
        return self.tries / len(self.variants)

    def weights(self) -> np.ndarray:
        """error² × odds × waiting time. Where the student loses what it hoped to win, a win may be near."""
        is_known = ~np.isnan(self.errors)
        own = np.where(is_known, self.errors, self.errors[is_known].max(initial=0))
        shared = (np.bincount(self.variants, own) / np.bincount(self.variants))[self.variants]
        waited = self.sweeps - self.tried_at + 1 / len(self.variants)
        return np.asarray((own + shared + _LEAST_ERROR) ** 2 * np.exp(self.evidence) * waited)

    def note_try(self, recipe: int) -> None:
        self.tries += 1
        self.tried_at[recipe] = self.sweeps

    def note_error(self, recipe: int, error: float) -> None:
        last = self.errors.item(recipe)
        self.errors[recipe] = error if math.isnan(last) else (last + error) / 2

    def weigh(self, recipe: int, is_won: bool, usual_rate: float) -> float:
        evidence: float = self.evidence.item(recipe) + log_likelihood_ratio(is_won, usual_rate)
        self.evidence[recipe] = evidence = min(max(evidence, 0), PROVEN)
        return evidence
