"""NLE's own recordings, such as NLD-AA, read through `nle.dataset`. They hold the terminal and the keys pressed."""

import contextlib
import io
import sqlite3
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ued.core import InputError
from ued.nethack.interface import Interface
from ued.nethack.record import TERMINAL
from ued.runs.stored_student import describe_spec
from ued.runs.training_sources import TrainingSources

_NAME, _FRAMES_AT_ONCE = "games", 1024
_COLUMNS = {"screen": "tty_chars", "colours": "tty_colors", "cursor": "tty_cursor"}


def _below(folder: Path, pattern: str) -> list[Path]:
    """Deep enough for nld-aa/nle_data/*/, and no deeper, in case a home folder is named by mistake."""
    return [file for depth in range(4) for file in folder.glob("*/" * depth + pattern)]


def unlisted_games(folder: Path) -> list[Path]:
    """The folders that hold ttyrecs and no xlogfile."""
    return sorted({game.parent for game in _below(folder, "*.ttyrec*")} - set(folders_of_games(folder)))


def folders_of_games(folder: Path) -> list[Path]:
    """NLE lists each folder's games in an xlogfile."""
    return sorted({log.parent for log in _below(folder, "*.xlogfile")})


class Ttyrecs:
    """A piece is one game. `score_rate` is the reward for a point of the game's score."""

    action_set, spec = "keyboard", describe_spec(Interface("keyboard").spec, list(TERMINAL))

    def __init__(self, folder: Path, score_rate: float) -> None:
        from nle import dataset, nethack

        # A ttyrec does not say which dungeon it is of, so it counts as NetHack.
        self.folder, self.sources, self._score_rate = (
            folder,
            TrainingSources([f"ttyrecs in {folder.name}"], True),
            score_rate,
        )
        self._actions = np.full(256, -1, np.int16)
        self._actions[list(nethack.ACTIONS)] = range(len(nethack.ACTIONS))
        self._actions[nethack.Command.QUIT] = -1  # NLE itself quits a game that runs out of steps
        # The index is ours, so that the user's folder is only read. Links keep its name out of NLE's patterns.
        self._scratch = tempfile.TemporaryDirectory()
        root, self._database = Path(self._scratch.name), f"{self._scratch.name}/index.db"
        for number, games in enumerate(folders_of_games(folder)):
            (root / f"{number:08d}").symlink_to(games)
        try:
            with contextlib.redirect_stdout(io.StringIO()):
                dataset.db.create(self._database)
                dataset.add_nledata_directory(str(root), _NAME, self._database)
            self._dataset = dataset.TtyrecDataset(_NAME, dbfilename=self._database)
        except (AssertionError, ValueError, OSError, sqlite3.Error) as error:
            self.close()
            raise InputError(f"NLE cannot read the ttyrecs in {folder}: {error}") from None
        self.pieces = dataset.db.count_games(_NAME, conn=(index := sqlite3.connect(self._database)))
        index.close()
        if not self.pieces:
            self.close()
            raise InputError(f"the xlogfiles in {folder} list no finished game that has a ttyrec")

    def read(self, piece: int, keys: Sequence[str]) -> dict[str, np.ndarray]:
        try:
            chunks = self._dataset.get_ttyrec(piece + 1, _FRAMES_AT_ONCE)
        except (RuntimeError, OSError) as error:
            name = Path(self._dataset.get_paths(piece + 1)[0]).name
            raise InputError(f"{name} in {self.folder} is damaged: {error}") from None
        real = np.concatenate([chunk["gameids"][0] for chunk in chunks]) != 0

        def column(name: str) -> np.ndarray:
            return np.concatenate([chunk[name][0] for chunk in chunks])[real]

        scores = column("scores") if "scores" in chunks[0] else np.zeros(real.sum())
        gains = np.diff(np.maximum.accumulate(scores), append=scores.max(initial=0))
        return {key: column(_COLUMNS[key]).astype(TERMINAL[key][1]) for key in keys} | {
            "action": self._actions[column("keypresses")],
            "reward": (self._score_rate * gains).astype(np.float32),
            "first": np.arange(real.sum()) == 0,
        }

    def close(self) -> None:
        self._scratch.cleanup()
