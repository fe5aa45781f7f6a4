"""What a finished run trained on, read back from its folder without running any code that the folder names."""

import os
from pathlib import Path
from typing import Any

import safetensors.numpy

from ued.config.components import code_named_in, component
from ued.config.plugins import SPACE
from ued.config.reading import read_yaml
from ued.core import InputError
from ued.levels.minihack.des import DesLevel
from ued.nethack.start import Hero
from ued.training.folder import Run


class History:
    """`levels` names the run's level space, or a config that holds it; a custom space must be named this way."""

    def __init__(self, run: Run, levels: Any = None) -> None:
        self._run, self._levels = run, levels

    def space(self) -> Any:
        levels, config = self._levels, self._run.config_file
        if isinstance(levels, str | os.PathLike) and os.fspath(levels).endswith((".yaml", ".yml")):
            levels = read_yaml(Path(levels)).get("levels")
        if levels is None:
            if not config.is_file():
                raise InputError("this suite needs a level space: name a run folder as the agent, or pass --levels")
            levels = self._run.config["levels"]
            if code := code_named_in(levels):
                raise InputError(
                    f"this run's levels come from custom code. If you trust {code}, pass --levels {config}"
                )
        return component(SPACE, levels, "levels")()

    def recent_levels(self) -> list[Any]:
        if not (stored := self._run.curriculum.get("recent")):
            raise InputError("the suite 'seen' needs a finished run that learned from MiniHack levels or from seeds")
        return [
            level if isinstance(level, int) else DesLevel(**level | {"hero": Hero(**level.get("hero", {}))})
            for level in stored
        ]

    def fingerprints(self) -> set[int] | None:
        if not self._run.fingerprints_file.is_file():
            return None
        return set(safetensors.numpy.load_file(self._run.fingerprints_file)["fingerprints"].tolist())
