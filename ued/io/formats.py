"""The one reader of our versioned formats."""

import json
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ued.core import InputError

# The version that this release writes of each. It reads that one and all before it.
VERSIONS = {
    "attention": 1,
    "audit": 1,
    "benchmark": 1,
    "checkpoint": 2,
    "curriculum": 1,
    "discoveries": 1,
    "evaluation": 2,
    "inputs": 1,
    "metrics": 1,
    "provenance": 1,
    "recording": 1,
    "replays": 1,
    "set-aside": 1,
    "student": 1,
    "sweep": 1,
}


class DamagedError(InputError):
    pass


def versioned(format_name: str, document: Mapping[str, Any]) -> dict[str, Any]:
    return {"version": VERSIONS[format_name], **document}


def parse_versioned(format_name: str, text: str | bytes, source: Path) -> dict[str, Any]:
    try:
        document = dict(json.loads(text))
        is_too_new = document.get("version", 1) > VERSIONS[format_name]
    except (ValueError, TypeError) as error:
        raise DamagedError(f"{source} is damaged: {error}") from None
    if is_too_new:
        raise InputError(f"{source} has format {document['version']}, from a later release. Upgrade ued.")
    return document


def read_versioned(format_name: str, file: Path) -> dict[str, Any]:
    """Empty if there is no such file."""
    return parse_versioned(format_name, file.read_bytes(), file) if file.exists() else {}


def read_side_file(format_name: str, file: Path) -> dict[str, Any]:
    """For a file that a run can do without. Empty also if it is damaged."""
    try:
        return read_versioned(format_name, file)
    except DamagedError as error:
        warnings.warn(f"{error}. It is left out.", stacklevel=2)
        return {}
