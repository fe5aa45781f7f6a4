"""A run keeps the text of its plug-ins and level files, so that it can be moved, and a change to them noticed."""

import ast
import hashlib
import json
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from ued.io.atomic import write_atomically
from ued.io.formats import read_side_file, versioned
from ued.levels.domains import suffixes
from ued.levels.formats import files_in
from ued.runs.folder import Run

_NOT_KEPT = ("demonstrations", "init")  # the first are large, and a run copies the second by itself
_IN_A_MODULE = re.compile(r"([\w.]+):[\w.]+")


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, Mapping | list | tuple):
        for part in [value[key] for key in value if key not in _NOT_KEPT] if isinstance(value, Mapping) else value:
            yield from _strings(part)
    elif isinstance(value, str):
        yield value


def _path_in(text: str) -> str:
    return text.rpartition(":")[0] if ".py:" in text else text


def _with_neighbours(file: Path, found: set[Path]) -> None:
    """A plug-in, and the modules beside it that it imports."""
    if file in found or not file.is_file():
        return
    found.add(file)
    with suppress(SyntaxError, ValueError):
        for node in ast.walk(ast.parse(file.read_bytes())):
            modules = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
            modules += [node.module] if isinstance(node, ast.ImportFrom) and node.module else []
            for top in {module.partition(".")[0] for module in modules} - {"ued"}:
                _with_neighbours(file.with_name(f"{top}.py"), found)
                if (package := file.with_name(top)).joinpath("__init__.py").is_file():
                    found.update(package.rglob("*.py"))


def files_named_in(config: Any) -> dict[str, list[Path]]:
    """For each plug-in, level file or folder of levels that a resolved config names: its files that exist."""
    named = {}
    for text in _strings(config):
        path, found = Path(_path_in(text)), set[Path]()
        if module := _IN_A_MODULE.fullmatch(text):  # kept only if it lies in the working folder
            path = Path(f"{module[1].replace('.', '/')}.py").absolute()
        if not path.is_absolute() or "\n" in text:
            continue
        if os.path.isdir(path):
            found.update(file for file in files_in(path, tuple(suffixes())) if file.is_file())
        elif path.suffix == ".py":
            _with_neighbours(path, found)
        elif path.suffix.lower() in suffixes() and os.path.isfile(path):
            found.add(path)
        if found:
            named[str(path)] = sorted(found)
    return named


def _contents(name: str, files: list[Path]) -> dict[str, bytes]:
    return {str(file.relative_to(Path(name).parent)): file.read_bytes() for file in files}


def _digest(contents: Mapping[str, bytes]) -> str:
    return hashlib.sha256(repr(sorted(contents.items())).encode()).hexdigest()[:16]


def replace_paths(value: Any, paths: Mapping[str, str]) -> Any:
    if isinstance(value, Mapping):
        return {key: replace_paths(item, paths) for key, item in value.items()}
    if isinstance(value, list):
        return [replace_paths(item, paths) for item in value]
    if isinstance(value, str) and (path := _path_in(value)) in paths:
        return paths[path] + value.removeprefix(path)
    return value


class KeptInputs:
    """inputs.json gives each name the digests of its versions, oldest first. Each lies in inputs/DIGEST/."""

    def __init__(self, run: Run) -> None:
        self._folder, self._index = run.path / "inputs", run.path / "inputs.json"
        listed = read_side_file("inputs", self._index).get("inputs", {})
        self._versions: dict[str, list[str]] = {
            name: digests for name, digests in listed.items() if digests and all(map(str.isalnum, digests))
        }

    def keep(self, config: Any) -> None:
        before = dict(self._versions)
        for name, files in files_named_in(config).items():
            if Path(name).is_relative_to(self._folder):
                continue
            digest = _digest(contents := _contents(name, files))
            if self._versions.get(name, [])[-1:] != [digest]:
                for relative, data in contents.items():
                    write_atomically(self._folder / digest / relative, data)
                self._versions[name] = [*self._versions.get(name, ()), digest]
        if self._versions != before:
            write_atomically(self._index, json.dumps(versioned("inputs", {"inputs": self._versions}), indent=1))

    def changed(self, config: Any) -> list[str]:
        """Those that are where they were, and no longer what the run used."""
        named = {name: files for name, files in files_named_in(config).items() if name in self._versions}
        return [name for name, files in named.items() if _digest(_contents(name, files)) != self._versions[name][-1]]

    def stand_ins(self, config: Any) -> dict[str, str]:
        """The copy of each that has gone, and of levels that have changed. Code may be changed to mend it."""
        changed = [name for name in self.changed(config) if not name.endswith(".py")]
        wanted = [name for name in self._versions if name in changed or not os.path.exists(name)]
        return {name: str(self._folder / self._versions[name][-1] / Path(name).name) for name in wanted}

    def as_used(self, config: Any) -> Any:
        return replace_paths(config, self.stand_ins(config))
