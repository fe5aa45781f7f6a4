"""Builds the teacher, the level space and the network that a config names."""

import functools
import inspect
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ued.config.arguments import REQUIRED, Arguments, arguments_of
from ued.config.outlines import argument_names
from ued.config.plugins import FEATURE, NETWORK_KINDS, SCORE, SPACE, TEACHER, Kind, describe, find, load
from ued.core import InputError, UedError
from ued.core.context import offered_context
from ued.core.errors import explain, unknown
from ued.io.paths import user_path
from ued.io.portable import portable
from ued.levels.domains import space_for, suffixes
from ued.levels.minihack.registry import is_task_name
from ued.nethack.interface import Feature

# In `levels.env`. Gymnasium has its own meaning for "module:Id".
_MARKS_OF_CODE: dict[str | None, str] = {"gymnasium": ".py:", "gymnax": ":", "jaxued": ":"}


@dataclass(frozen=True)
class Component:
    """A plug-in with checked keys. Calling it builds the plug-in."""

    kind: Kind
    target: Any
    keys: dict[str, Any]
    settings: dict[str, Any]  # its section of config.yaml, with every default written out
    contexts: tuple[str, ...] = ()

    def __call__(self, *given: Any) -> Any:
        built = self.target
        if not is_instance(self.kind, built):
            try:
                built = built(*given, **self.keys, **dict.fromkeys(self.contexts, offered_context()))
            except UedError:
                raise
            except Exception as error:
                raise InputError(f"the {self.kind.noun} {self.settings['name']} failed: {explain(error)}") from error
        if missing := [name for name in self.kind.methods if not callable(getattr(built, name, None))]:
            needs = " and ".join(self.kind.methods)
            raise InputError(f"the {self.kind.noun} {self.settings['name']} has no '{missing[0]}'; it needs {needs}")
        return built


def is_instance(kind: Kind, target: Any) -> bool:
    return not callable(target) or (not inspect.isclass(target) and any(hasattr(target, m) for m in kind.methods))


def as_section(value: Any) -> dict[str, Any]:
    """`teacher: plr` is short for `teacher: {name: plr}`."""
    return dict(value) if isinstance(value, Mapping) else {"name": value}


def _text_of(value: Any) -> str:
    return value if isinstance(value, str) else ""


def _names_tasks(reference: Any) -> bool:
    return is_task_name(reference) and not SPACE.built_in_name(reference) and reference not in SPACE.installed()


def _refuse_unknown_options(kind: Kind, reference: Any, given: Mapping[str, Any], section: str) -> None:
    """Of a built-in network, without waiting for its library."""
    name = kind.built_in_name(reference)
    if given and name and kind in NETWORK_KINDS.values() and (names := argument_names(kind.built_in[name])):
        known = [f"{section}.{key}" for key in names[len(kind.given) :]]
        for key in sorted({f"{section}.{key}" for key in given} - set(known)):
            raise unknown("key", key, known)


def component(kind: Kind, value: Any, section: str) -> Component:
    given = as_section(value)
    if "name" not in given:
        raise InputError(f"{section} needs a name")
    reference = given.pop("name")
    if kind is SPACE and not kind.built_in_name(reference) and (reader := space_for(reference)):
        reference, given = reader, given | {"path": reference}
    if kind is SPACE and _names_tasks(reference):
        reference, given = "minihack-tasks", given | {"tasks": reference}
    _refuse_unknown_options(kind, reference, given, section)
    target = find(kind, reference)
    arguments = Arguments({}, False) if is_instance(kind, target) else arguments_of(kind, target)
    score_options = given.pop("score_options", {}) if kind is TEACHER and arguments.accepts("score") else {}
    if not isinstance(score_options := score_options or {}, Mapping):
        raise InputError(f"{section}.score_options must hold lines of 'key: value'")
    defaults = {name: p.default for name, p in arguments.parameters.items() if p.default is not REQUIRED}
    # Some keys hold plug-ins of their own.
    nested: dict[str, Any] = {}
    described: dict[str, Any] = {}
    everything = defaults | given
    if kind is TEACHER and everything.get("score") is not None:
        nested["score"], described["score"], described["score_options"] = _score(
            everything["score"], score_options, f"{section}.score_options"
        )
    for key, build in (("teachers", _teacher_with_levels), ("spaces", _space)):
        if key in everything and kind.built_in_name(describe(kind, reference)):
            if not isinstance(everything[key], list | tuple) or not everything[key]:
                raise InputError(f"{section}.{key} must be a list with at least one entry")
            parts = [build(entry, f"{section}.{key}[{index}]") for index, entry in enumerate(everything[key])]
            nested[key], described[key] = [part for part, _ in parts], [settings for _, settings in parts]
    if (mark := _MARKS_OF_CODE.get(kind.built_in_name(reference))) and mark in _text_of(given.get("env")):
        nested["env"], described["env"] = load(given["env"]), describe(kind, given["env"])
    if kind.built_in_name(reference) in suffixes().values() and kind is SPACE and "path" in given:
        described["path"] = _absolute(given["path"])
    keys = arguments.check(given | nested, section)
    settings = {key: _plain(item) for key, item in (defaults | keys).items() if key in keys or _is_plain(item)}
    return Component(kind, target, keys, {"name": describe(kind, reference)} | settings | described, arguments.contexts)


def _score(reference: Any, options: Mapping[str, Any], section: str) -> tuple[Any, str, dict[str, Any]]:
    function = find(SCORE, reference)
    if not callable(function) or inspect.isclass(function):
        raise InputError(f"the score {describe(SCORE, reference)} must be a function of a list of episodes")
    arguments = arguments_of(SCORE, function)
    for given_by_the_buffer in ("best_return", "best_discounted_return", "ever_solved"):
        arguments.parameters.pop(given_by_the_buffer, None)
    keys = arguments.check(options, section)
    if keys:
        bound = functools.partial(function, **keys)
        vars(bound).update(vars(function))
        function = bound
    return function, describe(SCORE, reference), _plain(keys)


def score_named(reference: Any) -> tuple[str, Any]:
    function, name, _ = _score(reference, {}, "score")
    return getattr(reference, "__name__", name.rpartition("/")[2]), function


def name_of_feature(reference: Any) -> str:
    """What a student knows it by, wherever its file lies."""
    return re.split(r"[:. ]", describe(FEATURE, reference).rstrip(">"))[-1]


def feature_named(reference: Any) -> Feature:
    if not inspect.isfunction(function := find(FEATURE, reference)):
        raise InputError(f"the feature {describe(FEATURE, reference)} must be a plain function of a game")
    return Feature(name_of_feature(reference), portable(function, [function.__module__]))


def _space(entry: Any, section: str) -> tuple[Any, dict[str, Any]]:
    space = component(SPACE, entry, section)
    return space(), space.settings


def _teacher_with_levels(entry: Any, section: str) -> tuple[Callable[..., Any], dict[str, Any]]:
    """A teacher inside another may have a level space of its own."""
    given = as_section(entry)
    levels = given.pop("levels", None)
    teacher = component(TEACHER, given, section)
    if levels is None:
        return teacher, teacher.settings
    own_space, settings = _space(levels, f"{section}.levels")

    def build(_: Any, rng: np.random.Generator) -> Any:
        return teacher(own_space, rng)

    return build, teacher.settings | {"levels": settings}


def code_named_in(levels: Any) -> str | None:
    """The first piece of custom code that building this level space would import."""
    section = as_section(levels)
    if not (SPACE.built_in_name(section.get("name")) or _names_tasks(section.get("name"))):
        return str(section.get("name"))
    if ":" in str(section.get("env", "")):
        return str(section["env"])
    return next(filter(None, map(code_named_in, section.get("spaces", ()))), None)


def _absolute(path: Any) -> Any:
    if isinstance(path, list | tuple):
        return [_absolute(part) for part in path]
    return _plain(Path(path) if isinstance(path, str) and "\n" not in path else path)


def _is_plain(value: Any) -> bool:
    if isinstance(value, list | tuple | dict):
        return all(map(_is_plain, value.values() if isinstance(value, dict) else value))
    return value is None or type(value) in (bool, int, float, str)


def _plain(value: Any) -> Any:
    """The value as YAML can hold it."""
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, Path):
        return str(user_path(value).absolute())
    if isinstance(value, np.generic):
        return value.item()
    return value if _is_plain(value) else f"<object of {type(value).__qualname__}>"
