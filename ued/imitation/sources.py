"""Opens a folder of demonstrations, whichever kind it is."""

import warnings
from pathlib import Path

from ued.core import InputError
from ued.imitation.recordings import MANIFEST, Recording
from ued.imitation.ttyrecs import Ttyrecs, folders_of_games, unlisted_games
from ued.io.paths import user_path


def holds_ttyrecs(folder: Path) -> bool:
    """Or else a recording of ours. Anything else is refused."""
    if (folder / MANIFEST).is_file():
        return False
    if unlisted := unlisted_games(folder):
        problem = f"{unlisted[0]} holds ttyrecs, but not the .xlogfile in which NLE lists them"
        if not folders_of_games(folder):
            raise InputError(problem)
        warnings.warn(f"{problem}, so they are left out", stacklevel=2)
    if folders_of_games(folder):
        return True
    if any(folder.glob("*.npz")):
        raise InputError(f"{folder} has no {MANIFEST}, so its recording did not finish. Record it again.")
    raise InputError(f"{folder} holds no demonstrations: neither the output of `ued record` nor NLE's ttyrecs")


def open_source(name: str, score_rate: float) -> Recording | Ttyrecs:
    folder = user_path(name).absolute()
    return Ttyrecs(folder, score_rate) if holds_ttyrecs(folder) else Recording(folder)
