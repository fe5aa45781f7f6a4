"""A mend that changes what a game does makes a new version of the rules. Stored games and runs keep their own.

docs/engine.md lists the differences. Spaces, suites and worlds note the version that is in force as they are made.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from ued.core.errors import InputError

FIRST_RULES, LATEST_RULES = 1, 2
_in_force = ContextVar("rules", default=LATEST_RULES)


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
