"""Finds a teacher, score, level space or network by name, `file.py:Name`, `module:Name` or entry point."""

import hashlib
import importlib
import importlib.metadata
import inspect
import os
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

from ued.core import InputError
from ued.core.errors import explain, suggest
from ued.io.paths import user_path
from ued.levels import SPACES
from ued.nethack.interface import FEATURES
from ued.students import JAX_NETWORKS, NETWORKS
from ued.teachers import SCORES, TEACHERS

_loaded_files: dict[tuple[Path, bytes], ModuleType] = {}


@dataclass(frozen=True)
class Kind:
    noun: str
    built_in: Mapping[str, str]
    group: str  # of entry points
    given: tuple[str, ...]  # the arguments that we pass, before the config keys
    methods: tuple[str, ...] = ()

    def built_in_name(self, reference: object) -> str | None:
        """Letter case, and hyphen or underscore, make no difference."""
        if not isinstance(reference, str):
            return None
        spellings = {name.replace("-", "_"): name for name in self.built_in}
        return spellings.get(reference.strip().lower().replace("-", "_"))

    def installed(self) -> dict[str, str]:
        return {point.name: point.value for point in importlib.metadata.entry_points(group=self.group)}


TEACHER = Kind("teacher", TEACHERS, "ued.teachers", ("space", "rng"), ("propose", "observe"))
SCORE = Kind("score", SCORES, "ued.scores", ("episodes",))
SPACE = Kind("level space", SPACES, "ued.levels", (), ("sample", "mutate"))
NETWORK = Kind("network", NETWORKS, "ued.networks", ("spec",), ("forward", "parameters"))
JAX_NETWORK = Kind("JAX network", JAX_NETWORKS, "ued.jax_networks", ("spec", "rngs"), ("__call__",))
FEATURE = Kind("feature", FEATURES, "ued.features", ("game",))
NETWORK_KINDS = {"torch": NETWORK, "jax": JAX_NETWORK}


def find(kind: Kind, reference: Any) -> Any:
    """The class, function or object that `reference` names. Anything but text is taken to be that already."""
    if isinstance(reference, int | float | list | dict | None):
        raise InputError(f"a {kind.noun} needs a name, and got {'none' if reference is None else repr(reference)}")
    if not isinstance(reference, str):
        return reference
    if name := kind.built_in_name(reference):
        return load(kind.built_in[name])
    if reference.startswith("<object"):
        raise InputError(f"the {kind.noun} {reference} was passed from Python, so pass it again in the same way")
    if ":" in reference:
        return load(reference)
    if reference.endswith(".py"):
        raise InputError(f"say which {kind.noun} in the file to use, as in {reference}:Name")
    installed = kind.installed()
    if reference not in installed:
        hint = suggest(reference, [*kind.built_in, *installed])
        raise InputError(f"unknown {kind.noun} '{reference}'. {hint} Your own is named as file.py:Name.")
    return load(installed[reference])


def describe(kind: Kind, reference: Any) -> str:
    """The text that stands for `reference` in a run's config, and means the same from any folder."""
    if isinstance(reference, str):
        where, _, name = reference.rpartition(":")
        if where.endswith(".py"):
            return f"{user_path(where).absolute()}:{name}"
        return kind.built_in_name(reference) or reference
    if not (inspect.isclass(reference) or inspect.isfunction(reference)):
        return f"<object of {type(reference).__qualname__}>"
    path = f"{reference.__module__}:{reference.__qualname__}"
    if reference.__module__ == "__main__" or "<" in path:
        return f"<object {reference.__qualname__}>"
    return next((name for name, built_in in kind.built_in.items() if built_in == path), path)


def load(reference: str) -> Any:
    where, _, name = reference.rpartition(":")
    try:
        found: Any = _load_file(user_path(where)) if where.endswith(".py") else _load_module(where)
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"{where} cannot be imported: {explain(error)}") from error
    for part in name.split("."):
        if not hasattr(found, part):
            own = [key for key, value in vars(found).items() if callable(value) and not key.startswith("_")]
            raise InputError(f"{where} has no '{name}'. {suggest(part, own)}")
        found = getattr(found, part)
    return found


def _search_last(folder: str) -> None:
    # Last, so that a user's random.py or teachers.py hides nothing.
    if folder not in sys.path:
        sys.path.append(folder)


def _load_module(name: str) -> ModuleType:
    if not name.startswith("ued."):
        _search_last(os.getcwd())
    return importlib.import_module(name)


def _load_file(path: Path) -> ModuleType:
    if not path.is_file():
        raise InputError(f"there is no file {path} (looked in {path.absolute().parent})")
    # Named by its stem alone, so that checkpoints still find its classes after the file has moved.
    name, source = f"ued_plugin_{path.stem}", path.read_bytes()
    key = path.resolve(), hashlib.sha256(source).digest()
    if key not in _loaded_files:
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = str(key[0])
        _search_last(str(key[0].parent))
        exec(compile(source, key[0], "exec", dont_inherit=True), vars(module))
        _loaded_files[key] = module
    sys.modules[name] = _loaded_files[key]
    return _loaded_files[key]
