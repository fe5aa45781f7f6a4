"""tests/data/public-api.txt is the promise to users. A line may be added on purpose, and never changed or removed."""

import enum
import importlib
import inspect
import re

import typer
from helpers import ROOT

from ued.analysis.methods import flatten
from ued.cli.commands import app
from ued.config import load_config
from ued.config.arguments import arguments_of
from ued.config.layers import PRESETS
from ued.config.plugins import NETWORK_KINDS, SCORE, SPACE, TEACHER, find

MODULES = ("ued", "ued.envs", "ued.testing")
DATA = (
    "ued.core.rules.StochasticRules",
    "ued.core.rules.Transition",
    "ued.core.world.Spec",
    "ued.levels.skirmish.Battle",
    "ued.levels.skirmish.Unit",
    "ued.levels.minihack.floors.DescentLevel",
    "ued.levels.minihack.floors.Floor",
    "ued.levels.minihack.level.GridLevel",
    "ued.nethack.actions.Action",
    "ued.nethack.glyphs.Terrain",
    "ued.nethack.record.Status",
    "ued.nethack.verbs.Verb",
)


def parameters(name, function):
    for place, each in enumerate(each for each in inspect.signature(function).parameters.values()):
        stars = {each.VAR_POSITIONAL: "*", each.VAR_KEYWORD: "**"}.get(each.kind, "")
        where = "" if stars or each.kind is each.KEYWORD_ONLY else f" at {place}"
        yield f"{name}({stars}{each.name}{where})"


def python_names(name):
    module, _, attribute = name.rpartition(".")
    thing = getattr(importlib.import_module(module), attribute)
    yield name
    if inspect.isclass(thing) and issubclass(thing, enum.Enum):
        yield from (f"{name}.{member.name} = {member.value}" for member in thing)
    elif inspect.isclass(thing):
        if "__init__" in vars(thing) and not getattr(thing, "_is_protocol", False):
            yield from parameters(name, thing)
        yield from (f"{name}.{member}" for member in vars(thing) if not member.startswith("_"))
    else:
        yield from parameters(name, thing)


def commands(name, command):
    yield name
    yield from (f"{name} {flag}" for each in command.params for flag in each.opts if flag.startswith("--"))
    for word, below in getattr(command, "commands", {}).items():
        yield from commands(f"{name} {word}", below)


def config_keys():
    yield from (f"preset {name}" for name in PRESETS)
    yield from (f"key {key}" for key in flatten(load_config().resolved()) if not re.match(r"teacher\.|levels\.", key))
    yield from (f"score {name}" for name in SCORE.built_in)
    kinds = {"teacher": TEACHER, "levels": SPACE} | {f"{name} network": kind for name, kind in NETWORK_KINDS.items()}
    for title, kind in kinds.items():
        for name in kind.built_in:
            yield f"{title} {name}"
            yield from (f"{title} {name} {key}" for key in arguments_of(kind, find(kind, name)).parameters)


def surface():
    exported = [f"{module}.{name}" for module in MODULES for name in importlib.import_module(module).__all__]
    names = [line for name in (*exported, *DATA) for line in python_names(name)]
    return {*names, *commands("$ ued", typer.main.get_command(app)), *config_keys()}


def test_the_public_surface_is_the_promised_one():
    promised, found = set((ROOT / "tests" / "data" / "public-api.txt").read_text().splitlines()), surface()
    assert not promised - found, "users rely on these"
    assert not found - promised, "make these private, or add them to public-api.txt"


def test_the_manual_lists_every_public_name():
    page = (ROOT / "docs" / "api.md").read_text()
    exported = [name for module in MODULES for name in importlib.import_module(module).__all__]
    assert [name for name in (*exported, *DATA) if not re.search(rf"`{name}\b", page)] == []
