"""A mend that changes what a game does makes a new version of the rules. Stored games and runs keep their own.

A mend that changes what a student reads makes a new version of the observation, and a stored student keeps its own.
docs/engine.md lists the differences. Spaces, suites and worlds note the version that is in force as they are made.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from ued.core.errors import InputError

FIRST_RULES = 1
LATEST_RULES = 3
FIRST_OBSERVATION = 1
UNSTATED_OBSERVATION = 2  # of the students and games that were stored before they named one
LATEST_OBSERVATION = 3
_in_force = ContextVar("rules", default=LATEST_RULES)


def observation_under(rules: int) -> int:
    """The version that a student who trains under these rules reads."""
    return max(rules, UNSTATED_OBSERVATION)


def check_playable(rules: int) -> None:
    if rules == FIRST_RULES:
        raise InputError(f"the first rules only replay and resume what was stored. Use {LATEST_RULES} for new work.")


def rules_in_force() -> int:
    return _in_force.get()


@contextmanager
def under_rules(version: int) -> Iterator[None]:
    if version not in range(FIRST_RULES, LATEST_RULES + 1):
        raise InputError(f"this release knows the rules {FIRST_RULES} to {LATEST_RULES}, and not {version!r}")
    token = _in_force.set(version)
    try:
        yield
    finally:
        _in_force.reset(token)
