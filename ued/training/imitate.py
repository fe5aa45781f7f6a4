"""`ued.imitate`: a run whose rounds read demonstrations."""

import os
from collections.abc import Sequence
from typing import Any

from ued.config import load_config
from ued.config.layers import Source, expand, merge, parse_overrides
from ued.core import InputError
from ued.imitation.recordings import Recording
from ued.imitation.sources import holds_ttyrecs
from ued.io.paths import user_path
from ued.runs.folder import Run
from ued.training.launch import train

Folder = str | os.PathLike[str]


def _names_a_network(source: Source) -> bool:
    return bool(source) and load_config(source).student.network != load_config("imitation").student.network


def imitate(
    demonstrations: Folder | Sequence[Folder],
    source: Source = None,
    /,
    *overrides: str,
    out: Folder | None = None,
    progress: bool = True,
    **keys: Any,
) -> Run:
    """Clone folders of `ued record` or of NLE's ttyrecs, evaluate the clone, and write the run folder `out`."""
    given = [demonstrations] if isinstance(demonstrations, str | os.PathLike) else demonstrations
    if not (folders := [user_path(folder).absolute() for folder in given]):
        raise InputError("name at least one folder of demonstrations")
    implied: dict[str, Any] = {"demonstrations": list(map(str, folders))}
    if any([holds_ttyrecs(folder) for folder in folders]):  # noqa: C419  # a list, so that every folder is checked
        implied |= {"actions": "keyboard"} | ({} if _names_a_network(source) else {"student": {"network": "terminal"}})
    else:
        implied["actions"] = Recording(folders[0]).action_set
    keys = merge(merge(implied, parse_overrides(overrides)), expand(keys))
    return train(source or "imitation", out=out, progress=progress, **keys)
