"""Reads a sweep file into one checked config per run."""

import inspect
import itertools
import math
import os
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ued.config import load_config
from ued.config.components import as_section
from ued.config.layers import expand, merge
from ued.config.paths import anchor_files
from ued.config.reading import parse_yaml, read_yaml
from ued.core import InputError
from ued.core.errors import unknown
from ued.io.paths import user_path

MAX_RUNS = 10_000
_DEEPEST_LABEL, _LONGEST_KEYS = 16, 160
_KEYS = ("preset", "config", "teachers", "settings", "seeds", "gpus_per_run")


@dataclass(frozen=True)
class Plan:
    runs: dict[str, dict[str, Any]]  # folder name: resolved config
    gpus_per_run: float


def _as_list(value: Any, key: str) -> list[Any]:
    if not (values := list(value) if isinstance(value, list | tuple | range) else [value]):
        raise InputError(f"'{key}' is an empty list, which would leave nothing to run")
    return values


def _section(data: Mapping[str, Any], key: str) -> dict[str, Any]:
    if not isinstance(data.get(key) or {}, Mapping):
        raise InputError(f"'{key}' must hold lines of 'key: value'")
    return dict(data.get(key) or {})


def _dotted(settings: Mapping[str, Any], prefix: str = "") -> dict[str, list[Any]]:
    flat: dict[str, list[Any]] = {}
    for key, value in settings.items():
        name = f"{prefix}{key}"
        flat |= _dotted(value, f"{name}.") if isinstance(value, Mapping) else {name: _as_list(value, name)}
    return flat


def _label(value: Any, depth: int) -> str:
    """A path is known by its last `depth` parts."""
    if isinstance(value, Mapping):
        return ",".join(
            _label(item, depth) if key in ("name", "config") else f"{key}={_label(item, depth)}"
            for key, item in value.items()
        )
    if isinstance(value, list):
        return "+".join(_label(item, depth) for item in value)
    if inspect.isclass(value) or inspect.isfunction(value):
        return value.__name__
    return "/".join(str(value).rstrip("/").split("/")[-depth:])


def _as_named(teacher: Any) -> Any:
    """Without its label, so that a new one finds the same runs. But a label stands in for too many keys."""
    if not isinstance(teacher, Mapping) or "label" not in (own := _section(teacher, "config")):
        return teacher
    label = str(own.pop("label"))
    unlabelled = {key: value for key, value in {**teacher, "config": own}.items() if key != "config" or own}
    return unlabelled if len(_label(unlabelled, 1)) <= _LONGEST_KEYS else label.replace("/", "_")


def _names(runs: list[list[Any]]) -> list[str]:
    """Folder names from each run's choices, with no more of their paths than tells them apart."""
    for depth in range(1, _DEEPEST_LABEL):
        labels = ["-".join(_label(part, depth) for part in parts) for parts in runs]
        names = [re.sub(r"[^\w.,=+-]", "_", label).lstrip(".-") for label in labels]
        if len(set(names)) == len(names):
            break
    for name, count in Counter(names).items():
        if count > 1 or len(name.encode()) > 240:
            raise InputError(f"the run '{name}' is listed twice, or its name is too long for a folder")
    return names


def read_plan(source: str | os.PathLike[str] | Mapping[str, Any]) -> Plan:
    """`source` is a YAML file, or what one would hold."""
    if isinstance(source, Mapping):
        return _plan(dict(source))
    path = user_path(source)
    data = anchor_files(read_yaml(path), path.parent)
    try:
        return _plan(data)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _check_importable(config: Mapping[str, Any]) -> None:
    if found := re.search(r"<object [^>]*>", repr({key: value for key, value in config.items() if key != "label"})):
        raise InputError(
            f"each run has a process of its own, which cannot be given {found[0]}. "
            "Put that code in a file, and name it as file.py:Name."
        )


def _plan(data: dict[str, Any]) -> Plan:
    if not data:
        raise InputError(f"it is empty. A sweep has some of: {', '.join(_KEYS)}")
    for key in data.keys() - set(_KEYS):
        raise InputError(f"{unknown('key', str(key), _KEYS)} Keys of the runs go under 'config' or 'settings'.")
    seeds, gpus = data.get("seeds", 3), data.get("gpus_per_run") or 0
    if isinstance(seeds, str):
        seeds = parse_yaml(seeds, "seeds")  # a number in quotes
    if type(seeds) is int and 1 <= seeds <= MAX_RUNS:
        seeds = list(range(seeds))
    if not isinstance(seeds, list | tuple | range) or len(seeds[: MAX_RUNS + 1]) > MAX_RUNS:
        raise InputError(f"seeds={seeds!r}: give how many, from 1 to {MAX_RUNS}, or a list of them")
    if type(gpus) not in (int, float) or gpus < 0:
        raise InputError(f"gpus_per_run={gpus!r}: it must be a number, 0 or more")
    common, settings = expand(_section(data, "config")), _dotted(_section(data, "settings"))
    if "seed" in common or "seed" in settings:
        raise InputError("give the seeds under 'seeds'")
    axes = [_as_list(data.get("teachers"), "teachers"), *settings.values(), _as_list(seeds, "seeds")]
    if math.prod(map(len, axes)) > MAX_RUNS:
        raise InputError(f"this is {math.prod(map(len, axes)):,} runs, and the limit is {MAX_RUNS:,}")
    configs, choices = [], []
    for teacher, *values, seed in itertools.product(*axes):
        chosen = dict(zip(settings, values, strict=True))
        entry = as_section(teacher) if teacher else {}
        own = expand(_section(entry, "config"))  # a teacher's own tuned settings, outside the teacher section
        entry.pop("config", None)
        preset = own.pop("preset", data.get("preset"))
        keys = merge(merge({"workers": 1}, common), merge(own, {"teacher": entry} if entry else {}))
        keys = merge(keys, expand(chosen | {"seed": seed}))
        config = load_config(None if preset is None else str(preset), **keys).resolved()
        varied = [{key: value} for key, value in chosen.items()]
        _check_importable(config)
        choices.append(
            [
                _as_named(teacher) or config["teacher"]["name"],
                *varied,
                f"seed{seed}",
            ]
        )
        configs.append(config)
    return Plan(dict(zip(_names(choices), configs, strict=True)), gpus)
