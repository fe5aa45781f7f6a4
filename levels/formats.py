"""What the levels of the compiled worlds share: a JSON form, and files of users' own."""

import functools
import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any, ClassVar, Self, TypeVar, cast

from ued.core import InputError, LevelError
from ued.io.paths import user_path
from ued.io.text import read_text

FORMAT_VERSION = 1
L = TypeVar("L")


def field_values(instance: Any) -> dict[str, Any]:
    """`dataclasses.asdict` copies every cell and thing, which takes seconds for a buffer of levels."""
    return {field.name: getattr(instance, field.name) for field in fields(instance)}


@functools.cache
def _validator(kind: type) -> Any:
    from pydantic import TypeAdapter

    return TypeAdapter(kind)


def validated(kind: type[L], data: Mapping[str, Any]) -> L:
    """A dataclass from plain data, in which 1.0 may stand for 1 and a list for a tuple."""
    from pydantic import ValidationError

    try:
        return cast(L, _validator(cast(Any, kind)).validate_python(data))
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise LevelError(str(first.get("ctx", {}).get("error") or f"{place}: {first['msg'].lower()}")) from None


def level_from_json(kind: type[L], data: Mapping[str, Any]) -> L:
    if data.get("version") != FORMAT_VERSION:
        raise LevelError(f"level format {data.get('version')} is unknown; this release reads {FORMAT_VERSION}")
    return validated(kind, data)


class JsonLevel:
    """For a frozen dataclass of numbers, text and tuples."""

    domain: ClassVar[str]

    def to_json(self) -> dict[str, Any]:
        values = {key: vars(value) if is_dataclass(value) else value for key, value in field_values(self).items()}
        return {"version": FORMAT_VERSION, "domain": self.domain, **values}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        return level_from_json(cls, data)


def files_in(path: Path, suffixes: tuple[str, ...]) -> list[Path]:
    """At any depth. Names that begin with a dot are editors' and archivers' leftovers."""
    return [
        file
        for file in sorted(path.rglob("*"))
        if file.suffix.lower() in suffixes and not any(part[0] == "." for part in file.relative_to(path).parts)
    ]


def _files(source: Any, suffixes: tuple[str, ...]) -> Iterator[Path]:
    if isinstance(source, list | tuple):
        for part in source:
            yield from _files(part, suffixes)
    elif not isinstance(source, str | os.PathLike):
        raise InputError(f"expected the path of a {' or '.join(suffixes)} file or of a folder, and got {source!r}")
    elif (path := user_path(source)).is_dir():
        yield from files_in(path, suffixes)
    else:
        yield path


def read_levels(source: Any, suffixes: tuple[str, ...], parse: Callable[[str, str], list[L]]) -> list[L]:
    """The levels of a file, a folder or a list of those. `parse` takes a file's text and a name for its levels."""
    levels, problems = [], []
    for file in _files(source, suffixes):
        try:
            levels += parse(read_text(file), file.stem)
        except LevelError as error:
            problems.append(f"{file}: {error}")
    if problems:
        raise LevelError("\n".join(problems))
    if not levels:
        raise InputError(f"{source} holds no {' or '.join(suffixes)} file")
    return levels
