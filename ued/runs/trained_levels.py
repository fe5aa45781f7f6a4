"""What a finished run trained on, read back from its folder without running any code that the folder names."""

import inspect
import os
import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import safetensors.numpy

from ued.config.components import code_named_in, component
from ued.config.plugins import SPACE, load
from ued.config.reading import read_yaml
from ued.core import InputError
from ued.core.errors import explain
from ued.levels import DOMAINS, LEVELS
from ued.levels.domains import all_domains
from ued.levels.minihack.des_level import DesLevel
from ued.nethack.start import Hero
from ued.runs.folder import Run
from ued.runs.inputs import KeptInputs
from ued.worlds.traits import UNRECORDED


def _level(stored: Any) -> Any:
    if isinstance(stored, int):
        return stored
    if domain := all_domains().get(stored.get("domain")):
        return domain.level_type.from_json(stored)
    if stored.get("domain") in LEVELS:
        return load(LEVELS[stored["domain"]]).from_json(stored)
    return DesLevel(**stored | {"hero": Hero(**stored.get("hero", {}))})


class TrainedLevels:
    """`levels` names the run's level space, or a config that holds it; a custom space must be named this way.

    During training the `space` itself is at hand, and its code is the user's own.
    """

    def __init__(self, run: Run, levels: Any = None, space: Any = None) -> None:
        self._run, self._levels, self._space = run, levels, space

    def space(self) -> Any:
        if self._space is not None:
            return self._space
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
        return component(SPACE, KeptInputs(self._run).as_used(levels), "levels")()

    def space_like(self, kind: type) -> Any:
        """The run's own space if it is of this class, and else the class's default."""
        has_config = self._run.config_file.is_file() and not code_named_in(self._run.config["levels"])
        is_compiled = has_config and SPACE.built_in_name(self._run.config["levels"]["name"]) in DOMAINS
        space = self.space() if self._levels is not None or is_compiled else self._space
        return space if isinstance(space, kind) else kind()

    def build(self, reference: Any) -> Any:
        """A list of levels or a level space, from either, from a section of a config, or from "file.py:Name"."""
        found = load(reference) if isinstance(reference, str) else reference
        if inspect.isfunction(found):
            try:
                found = found()
            except Exception as error:
                raise InputError(f"the suite {reference} failed: {explain(error)}") from error
        if isinstance(found, Iterable) and not isinstance(found, str | Mapping):
            return list(found)
        return component(SPACE, found, "suite")()

    def recent_levels(self) -> list[Any]:
        if not (stored := self._run.curriculum.get("recent")):
            raise InputError("the suite 'seen' needs a finished run that learned from built-in kinds of level")
        return [_level(level) for level in stored]

    def fingerprints(self) -> set[int]:
        if not self._run.fingerprints_file.is_file():
            return {UNRECORDED}
        try:
            return set(safetensors.numpy.load_file(self._run.fingerprints_file)["fingerprints"].tolist())
        except (safetensors.SafetensorError, KeyError):
            warnings.warn(f"{self._run.fingerprints_file} is damaged, so the overlap is unknown", stacklevel=2)
            return {UNRECORDED}
