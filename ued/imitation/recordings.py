"""A folder of recorded games: a manifest, and shards of whole games as compressed arrays. Nothing is pickled."""

import io
import json
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ued.core import InputError
from ued.core.rule_versions import UNSTATED_OBSERVATION
from ued.io.atomic import write_atomically
from ued.io.formats import read_versioned, versioned
from ued.runs.folder import Run
from ued.runs.trained_levels import TrainedLevels
from ued.runs.training_sources import TrainingSources

MANIFEST = "recording.json"  # written last, so it marks a finished recording
_SHARD_STEPS = 16_384


def _shard_file(folder: Path, number: int) -> Path:
    return folder / f"{number:06d}.npz"


class Recorder:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._games: list[Mapping[str, np.ndarray]] = []
        self.shards: list[int] = []  # the steps in each

    def add(self, game: Mapping[str, np.ndarray]) -> None:
        self._games.append(game)
        if sum(len(game["action"]) for game in self._games) >= _SHARD_STEPS:
            self._write_shard()

    def finish(self, facts: dict[str, Any]) -> dict[str, Any]:
        if self._games:
            self._write_shard()
        manifest = versioned("recording", {**facts, "steps": sum(self.shards), "shards": self.shards})
        write_atomically(self._folder / MANIFEST, json.dumps(manifest, indent=1))
        return manifest

    def _write_shard(self) -> None:
        data = io.BytesIO()
        # As `np.savez_compressed` writes it, but at a level that is several times quicker.
        with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for name in self._games[0]:
                with archive.open(f"{name}.npy", "w", force_zip64=True) as file:
                    np.save(file, np.concatenate([game[name] for game in self._games]), allow_pickle=False)
        write_atomically(_shard_file(self._folder, len(self.shards)), data.getvalue())
        self.shards.append(sum(len(game["action"]) for game in self._games))
        self._games = []


class Recording:
    def __init__(self, folder: Path) -> None:
        self.folder, manifest = folder, read_versioned("recording", folder / MANIFEST)
        try:
            self.spec, self.action_set, self.pieces = manifest["spec"], manifest["action_set"], len(manifest["shards"])
            name = f"demonstrations by {manifest['agent']} on {manifest['levels']['name']}"
            observation = manifest.get("observation", UNSTATED_OBSERVATION) if self.action_set == "items" else None
            self.sources = TrainingSources(
                [name], bool(manifest["met_nethack"]), TrainedLevels(Run(folder)).fingerprints(), observation
            )
        except (KeyError, TypeError) as error:
            raise InputError(f"{folder / MANIFEST} is damaged: {error!r}") from None
        if missing := [file for n in range(self.pieces) if not (file := _shard_file(folder, n)).is_file()]:
            raise InputError(f"{folder} lacks {len(missing)} of its shards, such as {missing[0].name}")

    def read(self, piece: int, keys: Sequence[str]) -> dict[str, np.ndarray]:
        file = _shard_file(self.folder, piece)
        try:
            with np.load(file, allow_pickle=False) as shard:
                return {name: shard[name] for name in (*keys, "action", "reward", "first")}
        except (OSError, EOFError, ValueError, KeyError, zipfile.BadZipFile, zlib.error) as error:
            raise InputError(f"{file} is damaged: {error}") from None

    def close(self) -> None:
        pass
