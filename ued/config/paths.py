"""Which of a config's values are paths, and what their writer meant by them."""

import os
from pathlib import Path
from typing import Any

from ued.benchmarks.suites import built_in_name
from ued.config.plugins import SPACE
from ued.config.reading import parse_yaml
from ued.levels.domains import suffixes
from ued.students.headers import PRETRAINED

_PATH_KEYS = ("levels", "levels.name", "path", "spaces", "suites", "curve_suite", "init", "demonstrations")


def _takes_a_path(key: str) -> bool:
    return f".{key}".endswith(tuple(f".{ending}" for ending in _PATH_KEYS))


def _file_in(value: str) -> str:
    return os.path.expanduser(value.rpartition(":")[0] if ".py:" in value else value)


def _may_be_a_path(key: str, value: str) -> bool:
    """A name of ours is never taken for a folder that happens to share it."""
    is_ours = SPACE.built_in_name(value) or built_in_name(value) or value.lower() in PRETRAINED
    looks_like_one = ".py:" in value or value.lower().endswith((*suffixes(), ".yaml", "/"))
    return (looks_like_one and not f".{key}".endswith(".label")) or (_takes_a_path(key) and not is_ours and bool(value))


def override_value(key: str, text: str) -> Any:
    """YAML, but for a label or a path, in which #, brackets and digits mean nothing."""
    value = text.strip()
    if key == "label":
        return value
    if _may_be_a_path(key, value) and (os.path.exists(_file_in(value)) or ("#" in value and value[0] not in "[{'\"")):
        return value
    return parse_yaml(text, f"{key}={text}")


def anchor_files(value: Any, folder: Path, key: str = "") -> Any:
    """What a file names is looked for beside that file first, and then in the working folder."""
    if isinstance(value, dict):
        return {name: anchor_files(item, folder, f"{key}.{name}") for name, item in value.items()}
    if isinstance(value, list):
        return [anchor_files(item, folder, key) for item in value]
    if isinstance(value, str) and _may_be_a_path(key, value) and not value.startswith("~"):
        if os.path.exists(folder / _file_in(value)):
            return str((folder / value).absolute())
    return value
