"""Builds a config's level space, and refuses one that no world can play."""

from typing import Any

from ued.config.effects import refuse_blind_teacher, warn_of_idle_edits
from ued.config.schema import Config
from ued.core import InputError
from ued.core.abilities import abilities_of
from ued.core.errors import explain
from ued.core.rule_versions import under_rules
from ued.core.seeds import stream
from ued.levels.minihack.registry import warn_if_unwinnable
from ued.levels.minihack.tasks import tasks_in
from ued.worlds.traits import has_des


def make_space(config: Config) -> Any:
    with under_rules(config.rules):
        space, name = config.make_space(), config.make_space.settings["name"]
    try:
        level = space.sample(stream(config.seed, "probe"))
    except Exception as error:
        raise InputError(f"sample(rng) of the level space {name} failed: {explain(error)}") from error
    try:
        hash(level)
    except TypeError:
        raise InputError(f"{name} made a {type(level).__name__}, but a level must be hashable, like a tuple") from None
    if not has_des(level) and abilities_of(space).plays_minihack:
        raise InputError(f"{name} made a {type(level).__name__}, but a level is .des text or has a to_des() method")
    if config.rules >= 3:  # a stored run goes on as it began
        refuse_blind_teacher(config, space)
        warn_of_idle_edits(config, space)
    warn_if_unwinnable(tasks_in(space), config.interface)
    return space
