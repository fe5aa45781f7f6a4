"""Opens a folder of demonstrations, whichever kind it is."""

from pathlib import Path

from ued.core import InputError
from ued.imitation.recordings import MANIFEST, Recording
from ued.imitation.ttyrecs import Ttyrecs, folders_of_games
from ued.io.paths import user_path


def holds_ttyrecs(folder: Path) -> bool:
    """Or else a recording of ours. Anything else is refused."""
    if (folder / MANIFEST).is_file():
        return False
    if folders_of_games(folder):
        return True
    if any(folder.glob("*.npz")):
        raise InputError(f"{folder} has no {MANIFEST}, so its recording did not finish. Record it again.")
    raise InputError(f"{folder} holds no demonstrations: neither the output of `ued record` nor NLE's ttyrecs")


def open_source(name: str, score_rate: float) -> Recording | Ttyrecs:
    folder = user_path(name).absolute()
    return Ttyrecs(folder, score_rate) if holds_ttyrecs(folder) else Recording(folder)
