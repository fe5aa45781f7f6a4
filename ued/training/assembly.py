"""Builds a config's level space and suites, and refuses what cannot work together."""

from typing import Any

from ued.benchmarks.suites import Suite, domain_of, find_suite
from ued.config import Config
from ued.config.plugins import explain
from ued.core import InputError
from ued.core.seeds import stream
from ued.levels.worlds import has_own_world
from ued.nethack.actions import ActionSet
from ued.training.folder import Run
from ued.training.history import History


def make_space(config: Config) -> Any:
    space, name = config.make_space(), config.make_space.settings["name"]
    try:
        level = space.sample(stream(config.seed, "probe"))
    except Exception as error:
        raise InputError(f"sample(rng) of the level space {name} failed: {explain(error)}") from error
    try:
        hash(level)
    except TypeError:
        raise InputError(f"{name} made a {type(level).__name__}, but a level must be hashable, like a tuple") from None
    if not (has_own_world(space) or isinstance(level, str) or hasattr(level, "to_des")):
        raise InputError(f"{name} made a {type(level).__name__}, but a level is .des text or has a to_des() method")
    return space


class _OwnHistory(History):
    """During training the space is at hand, and its code is the user's own."""

    def __init__(self, run: Run, space: Any) -> None:
        super().__init__(run)
        self._space = space

    def space(self) -> Any:
        return self._space

    def space_like(self, kind: type) -> Any:
        return self._space if isinstance(self._space, kind) else kind()


def make_suite(name: str, run: Run, space: Any, action_set: ActionSet) -> Suite:
    domain = getattr(space, "domain", "gymnasium") if has_own_world(space) else "dungeon"
    if domain_of(name) not in (None, domain):
        raise InputError(
            f"a student of this level space cannot play '{name}', which is another world. "
            f"Start from the preset '{domain}', or set eval.suites=unseen eval.curve_suite=unseen-val."
        )
    return find_suite(name, _OwnHistory(run, space), action_set=action_set)
