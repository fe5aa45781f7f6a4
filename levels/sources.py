"""Which level space reads a user's files."""

import os
from typing import Any

from ued.io.paths import user_path
from ued.levels.formats import files_in
from ued.levels.traits import is_generator

SUFFIXES = {"files": (".des",), "maze": (".txt", ".maze"), "racing": (".csv", ".tsv")}
EVERY_SUFFIX = tuple(suffix for suffixes in SUFFIXES.values() for suffix in suffixes)


def space_for(source: Any) -> str | None:
    """None if `source` is no file, folder or MiniHack LevelGenerator. A folder's .des files come before its others."""
    if not isinstance(source, str | os.PathLike):
        return "files" if is_generator(source) else None
    if "\n" in (name := os.fspath(source)):  # the text of a level
        return None
    if os.path.isdir(path := user_path(name)) or name.endswith("/"):
        return next((space for space in ("files", "racing", "maze") if files_in(path, SUFFIXES[space])), "files")
    return next((space for space, suffixes in SUFFIXES.items() if name.lower().endswith(suffixes)), None)
