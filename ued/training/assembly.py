"""Builds a config's level space and suites, and refuses what cannot work together."""

from typing import Any

from ued.benchmarks.suites import Suite, find_suite
from ued.config import Config
from ued.config.plugins import explain
from ued.core import InputError
from ued.core.seeds import stream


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
    if not (hasattr(space, "make_world") or isinstance(level, str) or hasattr(level, "to_des")):
        raise InputError(f"{name} made a {type(level).__name__}, but a level is .des text or has a to_des() method")
    return space


def make_suites(config: Config, space: Any) -> tuple[list[Suite], Suite | None]:
    """The suites to play after training, and the one for curves during it."""
    settings = config.eval
    names = [*settings.suites, *[settings.curve_suite] * bool(settings.curve_points)] if settings.episodes else []
    suites = [find_suite(name, lambda: space) for name in names]
    if hasattr(space, "make_world") and (others := [s.name for s in suites if not s.name.startswith("unseen")]):
        raise InputError(
            f"this level space has a world of its own, so its student cannot play '{others[0]}'. "
            "Start from the preset 'gymnasium', or set eval.suites=unseen eval.curve_suite=unseen-val."
        )
    return suites[: len(settings.suites)], suites[-1] if len(suites) > len(settings.suites) else None
