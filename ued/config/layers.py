"""A config is a preset, then a file, then overrides. Each layer need only hold what differs."""

import copy
import functools
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ued.config.components import as_section
from ued.config.effects import refuse_idle_keys
from ued.config.paths import anchor_files, override_value
from ued.config.plugins import NETWORK, NETWORK_KINDS, SPACE, TEACHER, Kind, describe
from ued.config.reading import MAX_DEPTH, read_yaml
from ued.config.schema import Config
from ued.core import InputError
from ued.core.errors import suggest
from ued.core.rule_versions import check_playable
from ued.io.paths import user_path
from ued.students.headers import read_header, student_file

DEFAULT_PRESET = "frontier"
PRESETS = {path.stem: path for path in sorted((Path(__file__).parents[1] / "presets").glob("*.yaml"))}
_NAMED_SECTIONS = ("teacher", "levels")
_CASE_FREE = (
    ("device",),
    ("calendar",),
    ("actions",),
    ("workers",),
    ("student", "precision"),
    ("student", "bonus"),
    ("student", "backend"),
    ("levels", "view"),
    ("teacher", "priority"),
    ("teacher", "start"),
)

_read_preset = functools.cache(read_yaml)

Source = str | os.PathLike[str] | None


def load_config(source: Source = None, /, *overrides: str, **keys: Any) -> Config:
    """`source` is a preset or a YAML file, `overrides` are "key=value", and `keys` may hold Python objects."""
    *presets, last = _source_layers(source)
    own = [parse_overrides(overrides), expand(keys)]
    config = _config_of([*presets, last, *own])
    check_playable(config.rules)
    is_users_file = source is not None and os.fspath(source).lower() not in PRESETS and "version" not in last
    refuse_idle_keys(config, functools.reduce(merge, own, last if is_users_file else {}))
    return config


def load_stored_config(stored: Mapping[str, Any], /, *overrides: str, **keys: Any) -> Config:
    """It builds on no preset, or a key that a preset gains later would change an earlier run."""
    return _config_of([expand(stored), parse_overrides(overrides), expand(keys)])


def _config_of(layers: list[dict[str, Any]]) -> Config:
    merged: dict[str, Any] = {}
    for layer in layers:
        merged = merge(_forget_replaced(merged, layer), layer)
    for *sections, key in _CASE_FREE:
        holder = merged.get(sections[0]) if sections else merged
        if isinstance(holder, dict) and isinstance(holder.get(key), str):
            holder[key] = holder[key].strip().lower()
    if isinstance(merged.get("eval"), dict) and isinstance(suites := merged["eval"].get("suites"), str):
        merged["eval"]["suites"] = [suites] if os.path.exists(suites) else [name.strip() for name in suites.split(",")]
    if isinstance(merged.get("features"), str):
        merged["features"] = [merged["features"]]
    if isinstance(merged.get("demonstrations"), str | os.PathLike):
        merged["demonstrations"] = [os.fspath(merged["demonstrations"])]
    if isinstance(label := merged.get("label"), int | float):
        raise InputError(f"the label was read as {label!r}, which is no text. Put it in quotes.")
    if merged.get("workers") == "all":
        merged["workers"] = len(os.sched_getaffinity(0))
    if isinstance(student := merged.get("student"), dict) and isinstance(student.get("init"), str | os.PathLike):
        merged["student"] = _with_network_of_init(student | {"init": os.fspath(student["init"])})
    return Config.parse(merged)


def _with_network_of_init(student: dict[str, Any]) -> dict[str, Any]:
    """Unless the config names a network, it is that of the weights that training starts from."""
    if "network" in student:
        return student
    header = read_header(student_file(student["init"]))
    options, backend = dict(header["network"]), header.get("backend", "torch")
    name = options.pop("name")
    if not NETWORK_KINDS.get(backend, NETWORK).built_in_name(name):
        raise InputError(f"student.init has the custom network {name}. If you trust it, add student.network={name}")
    return merge({"backend": backend, "network": name, "network_options": options}, student)


def parse_overrides(overrides: tuple[str, ...] | list[str]) -> dict[str, Any]:
    layer: dict[str, Any] = {}
    for override in overrides:
        key, equals, text = override.partition("=")
        if not equals or not key.strip() or not text.strip():
            raise InputError(f"'{override}' is not of the form key=value")
        layer = merge(layer, expand({key.strip(): override_value(key.strip(), text)}))
    return layer


def expand(flat: Mapping[Any, Any]) -> dict[str, Any]:
    """Turns dotted keys into sections, drops empty sections, and reads `teacher: plr` as its name."""
    layer: dict[str, Any] = {}
    for key, value in flat.items():
        first, *rest = str(key).split(".")
        if len(rest) > MAX_DEPTH:
            raise InputError(f"the key {str(key)[:40]}... has more than {MAX_DEPTH} levels of nesting")
        for part in reversed(rest):
            value = {part: value}
        if value is None and first in (*_NAMED_SECTIONS, "student", "reward", "eval"):
            continue
        layer = merge(layer, {first: as_section(value) if first in _NAMED_SECTIONS else value})
    return layer


def _source_layers(source: Source) -> list[dict[str, Any]]:
    name = DEFAULT_PRESET if source is None else os.fspath(source)
    if name.lower() in PRESETS:
        data = copy.deepcopy(_read_preset(PRESETS[name.lower()]))
        return [*(_source_layers(data.pop("preset")) if "preset" in data else ()), expand(data)]
    path = user_path(name)
    if not path.exists():
        raise InputError(f"'{name}' is neither a file nor a preset. {suggest(name, PRESETS)}")
    if not (data := read_yaml(path)):
        raise InputError(f"{path} is empty. A config names at least its preset, as in: preset: {DEFAULT_PRESET}")
    if "version" in data and "preset" not in data:
        if lacking := [key for key in ("steps", "levels", "teacher", "reward", "eval") if key not in data]:
            raise InputError(
                f"{path} has a `version`, as a run's whole config does, but no {lacking[0]}. Name a preset."
            )
        return [expand(anchor_files(data, path.parent))]
    preset = str(data.pop("preset", DEFAULT_PRESET))
    if preset.lower() not in PRESETS:
        raise InputError(f"{path}: unknown preset '{preset}'. {suggest(preset, PRESETS)}")
    return [*_source_layers(preset), expand(anchor_files(data, path.parent))]


def merge(base: Mapping[str, Any], layer: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in layer.items():
        below = merged.get(key)
        merged[key] = merge(below if isinstance(below, Mapping) else {}, value) if isinstance(value, Mapping) else value
    return merged


def _forget_replaced(merged: dict[str, Any], layer: Mapping[str, Any]) -> dict[str, Any]:
    """When a layer names another teacher, level space or network, the old one's keys go."""
    merged = dict(merged)
    for section, kind in (("teacher", TEACHER), ("levels", SPACE)):
        if _replaces(kind, merged.get(section, {}), layer.get(section, {}), "name"):
            merged[section] = {}
    if isinstance(student := merged.get("student"), Mapping) and isinstance(layer.get("student"), Mapping):
        takes_stored_network = layer["student"].get("init") and "network" not in student
        if takes_stored_network or _replaces(NETWORK, student, layer["student"], "network"):
            merged["student"] = {**student, "network_options": {}}
    return merged


def _replaces(kind: Kind, old: Mapping[str, Any], new: Mapping[str, Any], key: str) -> bool:
    return key in old and key in new and describe(kind, old[key]) != describe(kind, new[key])
