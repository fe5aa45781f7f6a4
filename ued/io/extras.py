"""Packages that are installed only with one of our extras."""

import importlib.util

from ued.core import InputError


def require(package: str, extra: str) -> None:
    if importlib.util.find_spec(package) is None:
        raise InputError(f"this needs the package {package}: pip install '.[{extra}]'")
