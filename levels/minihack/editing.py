"""Applying edits that may not fit, or may make a level unsolvable."""

from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np

from ued.levels.minihack.draft import Draft, NoRoom, pick
from ued.levels.minihack.level import GridLevel

Edit = Callable[[Draft, np.random.Generator], None]
Finish = Callable[[Draft], GridLevel]  # may raise NoRoom
_ATTEMPTS = 200


def attempt(edit: Edit, draft: Draft, rng: np.random.Generator) -> Draft:
    """The edited draft, or the same one if the edit does not fit."""
    edited = draft.copy()
    try:
        edit(edited, rng)
    except NoRoom:
        return draft
    return edited


def solvable_edit(
    level: GridLevel, edits: Sequence[Edit], finish: Finish, rng: np.random.Generator, attempts: int = _ATTEMPTS
) -> GridLevel:
    """The level after one of `edits` that changes it and leaves it solvable, or the level itself if none does."""
    for _ in range(attempts):
        draft = Draft.of(level)
        with suppress(NoRoom):
            pick(rng, edits)(draft, rng)
            child = finish(draft)
            if child != level and child.path_length is not None:
                return child
    return level
