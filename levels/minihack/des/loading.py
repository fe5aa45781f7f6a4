"""A .des file, a folder of them or a MiniHack `LevelGenerator`, checked and ready to play."""

import os
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ued.core import InputError, LevelError
from ued.core.ranges import Count
from ued.core.rule_versions import rules_in_force
from ued.core.seeds import FIRST_TRAINING_SEED
from ued.io.paths import user_path
from ued.io.text import read_text, tidy
from ued.levels.formats import files_in
from ued.levels.minihack.des.custom import CustomTask, task_in_comments
from ued.levels.minihack.des.exports import is_export, read_export
from ued.levels.minihack.des.trial import Trial
from ued.levels.minihack.des_level import DesLevel
from ued.levels.minihack.des_source import read_source, split_levels
from ued.levels.minihack.hinted import HintedSpace
from ued.levels.minihack.registry import ids_named, is_task_name, registered_task
from ued.nethack.start import DEFAULT_MAX_STEPS
from ued.worlds.traits import is_generator, is_level, name_of

MAX_LEVELS_IN_A_FILE = 1000
_MOST_REDRAWN = 0.6  # share of a level's games that may fail to start


def _texts(source: Any, task: CustomTask | None = None) -> Iterator[tuple[str, str, CustomTask | None]]:
    """The name and the text of each level, and the task that it came in."""
    if isinstance(source, list | tuple):
        for part in source:
            yield from _texts(part, task)
    elif isinstance(source, CustomTask):
        yield from _texts(source.level, source)
    elif is_generator(source):
        yield type(source).__name__, source.get_des(), task
    elif isinstance(source, str) and "\n" in source:
        yield "level text", tidy(source), task
    elif task and is_task_name(source) and not os.path.exists(source):
        name = ids_named(source)[0]
        registered = registered_task(name)
        if registered.draw_text or len(ids_named(source)) > 1:
            raise InputError(f"{source} has no one map, so it cannot take events of your own")
        yield name, registered.level.text, task.with_defaults_of(registered.level)
    elif not isinstance(source, str | os.PathLike):
        raise InputError(f"levels come from a .des file, a folder or a LevelGenerator, not a {type(source).__name__}")
    elif (path := user_path(source)).is_dir():
        files = files_in(path, (".des",))
        if not files:
            raise InputError(f"{path} holds no .des file")
        yield from _texts(files, task)
    else:
        yield str(path), read_text(path), task


def _each_level(source: Any) -> Iterator[tuple[str, str, CustomTask | None]]:
    for file, whole, task in _texts(source):
        if is_export(whole) and task is None and rules_in_force() >= 3:
            yield file, whole, None
            continue
        try:
            levels = split_levels(whole)
        except LevelError as error:
            raise LevelError(f"{file}: {error}") from None
        if len(levels) > MAX_LEVELS_IN_A_FILE:
            raise InputError(f"{file} holds {len(levels):,} levels, and the limit is {MAX_LEVELS_IN_A_FILE:,}")
        is_told_apart = len({name for name, _ in levels}) == len(levels)
        for number, (name, text) in enumerate(levels, start=1):
            yield file if len(levels) == 1 else f"{file}#{name if is_told_apart else number}", text, task


def _checked_export(name: str, text: str, trial: Trial) -> DesLevel:
    if task_in_comments(text):
        raise LevelError("an exported level is won by its stairs. For other goals, remove the comments at its top")
    level = read_export(name, text, [read_source(floor).text for _, floor in split_levels(text)])
    if failing := trial.check(level):
        raise LevelError(failing.reason)
    return level


def _checked(name: str, text: str, task: CustomTask | None, max_steps: int, trial: Trial) -> DesLevel:
    if is_export(text) and task is None and rules_in_force() >= 3:
        return _checked_export(name, text, trial)
    task = task or task_in_comments(text)
    source = read_source(text, needs_stairs=task is None or task.reward_manager is None)
    level = task.applied_to(source.text, name, max_steps) if task else DesLevel(source.text, name, max_steps)
    if failing := trial.check(level):
        lines = [line for line, *_ in source.find("BRANCH") or source.maps]
        problem = f"line {lines[0]}: {failing.reason}" if lines else failing.reason
        if failing.share < 1:
            problem += f", in {failing.share:.0%} of the draws of its random parts"
        if failing.share > _MOST_REDRAWN:
            raise LevelError(problem)
        source.warnings.append(f"{problem}. Those are drawn again")
    for warning in source.warnings:
        warnings.warn(f"{name}: {warning}", stacklevel=3)
    return level


def load_levels(source: Any, max_steps: int = DEFAULT_MAX_STEPS) -> list[DesLevel]:
    """Every level compiles whole and starts in a child process, or a LevelError names each that does not."""
    levels, problems = [], []
    sources = list(source) if isinstance(source, list | tuple) else [source]
    with Trial() as trial:
        for level in filter(is_level, sources):
            if failing := trial.check(level):
                problems.append(f"{name_of(level) or type(level).__name__}: {failing.reason}")
            levels.append(level)
        for name, text, task in _each_level([each for each in sources if not is_level(each)]):
            try:
                levels.append(_checked(name, text, task, max_steps, trial))
            except LevelError as error:
                problems.append(f"{name}: {error}")
    if problems:
        raise LevelError("\n".join(problems))
    if not levels:
        raise InputError("the list of levels is empty")
    return levels


class LevelFiles(HintedSpace):
    """Your own levels: a .des file, a folder of them, a MiniHack LevelGenerator, a level, or a list of those."""

    def __init__(self, path: Any, max_steps: Count = DEFAULT_MAX_STEPS, variants: Count | None = None) -> None:
        """With `variants`, each file gives that many levels, each with its random parts fixed by a seed."""
        self.levels, self.variants = load_levels(path, max_steps), variants
        if variants and not all(isinstance(level, DesLevel) for level in self.levels):
            raise InputError("levels.variants is for files, and one of these levels is an object")
        self.design_choices = (len(self.levels), min(variants or 1, 1024))

    def sample(self, rng: np.random.Generator) -> DesLevel:
        return self.design([int(rng.integers(len(self.levels))), int(rng.integers(self.variants or 1))])

    def names(self) -> list[str]:
        return [Path(name_of(level)).name or "level" for level in self.levels]

    def level_of(self, index: int, rng: np.random.Generator) -> DesLevel:
        return self.design([index, int(rng.integers(self.variants or 1))])

    def mutate(self, level: DesLevel, rng: np.random.Generator) -> DesLevel:
        """Free-form text cannot be edited safely, so an edit is a new draw."""
        return self.sample(rng)

    def design(self, choices: Sequence[int]) -> DesLevel:
        level = self.levels[choices[0]]
        return replace(level, seed=FIRST_TRAINING_SEED + choices[1]) if self.variants else level

    def held_out(self, seed: int) -> DesLevel:
        """The same files, with their random parts drawn from the suite's seeds."""
        return self.levels[seed % len(self.levels)]
