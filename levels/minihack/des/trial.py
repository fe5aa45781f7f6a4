"""Loads levels in a child process, where a crash or a hang harms nobody."""

import re
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple, Self

import numpy as np

from ued.core import LevelError
from ued.core.errors import suggest
from ued.core.rule_versions import LATEST_RULES
from ued.core.world import IDLE, RUNNING
from ued.levels.minihack.bestiary import all_species
from ued.nethack.actions import Action
from ued.workers.process import WorkerError
from ued.workers.supervisor import Limits
from ued.worlds.games import GameWorld
from ued.worlds.recipe import WorldRecipe
from ued.worlds.traits import GameOrder, des_of, game_of

PATIENCE_SECONDS = 5
SEEDS, _PLAYED_SEEDS = 100, 4  # a level with random parts may fail on some seeds only
_RANDOM_GROUND = re.compile(r"\d ?%|random|rnd|\dd\d|SHUFFLE|MAZEWALK|INIT_MAP|MAZE[^\n]*'[^ ]'")
_TRAPS = (
    "arrow, dart, falling rock, board, bear, land mine, rolling boulder, sleep gas, rust, fire, pit, spiked pit, "
    "hole, trap door, teleport, level teleport, magic portal, web, statue, magic, anti magic, polymorph"
)


def _known_names(kind: str) -> list[str]:
    from nle import nethack

    if kind == "object":
        return [name for index in range(nethack.NUM_OBJECTS) if (name := nethack.OBJ_NAME(nethack.objclass(index)))]
    return list(all_species()) if kind == "monster" else _TRAPS.split(", ")


def _with_advice(problem: str, text: str) -> str:
    """Adds the nearest name to the compiler's complaint about an unknown one."""
    found = re.match(r"line (\d+): (?:Unknown|Invalid) (monster|object|trap)", problem)
    if found:
        with suppress(IndexError):
            name = re.findall(r'"([^"]*)"', problem + text.split("\n")[int(found[1]) - 1])[0]
            known = _known_names(found[2])
            advice = "Check the symbol given with it." if name in known else suggest(name, known)
            return f"line {found[1]}: unknown {found[2]} '{name}'. {advice}"
    return problem


class FailingStarts(NamedTuple):
    reason: str
    share: float  # of the seeds


class _Revealed(NamedTuple):
    level: Any

    def game_order(self, seed: int) -> GameOrder:
        start, texts = game_of(self.level, seed)
        return GameOrder(replace(start, reveal=True), texts)

    def to_des(self) -> str:
        return des_of(self.level)


class Trial:
    """A level is anything with `to_des()`. A failure is a LevelError, and the trial stays usable."""

    def __init__(self, patience: float = PATIENCE_SECONDS) -> None:
        self._limits = Limits(patience, attempts=1)
        self._world: GameWorld | None = None

    def check(self, level: Any) -> FailingStarts | None:
        """A crash or a hang is an error, however rare. Draws that leave the hero no place are counted."""
        seeds, reasons = SEEDS if _RANDOM_GROUND.search(des_of(level)) else _PLAYED_SEEDS, []
        for seed in range(seeds):
            try:
                world = self._start(level, seed)
            except LevelError as error:
                if not str(error).startswith("the hero"):
                    raise
                reasons.append(str(error))
                continue
            for _ in range(3 * (seed < _PLAYED_SEEDS)):
                if world.ends[0] == RUNNING:
                    self._step(Action.WAIT, {})
        return FailingStarts(reasons[0], len(reasons) / seeds) if reasons else None

    def reveal(self, level: Any, seed: int = 0) -> np.ndarray:
        """The glyphs [y, x] of the whole level as the game built it. Hidden ways look like wall and stone."""
        return self._start(_Revealed(level), seed).observation["glyphs"][0].copy()

    def _start(self, level: Any, seed: int) -> GameWorld:
        try:
            return self._step(IDLE, {0: (level, seed)})
        except LevelError as error:
            raise LevelError(_with_advice(str(error), des_of(level))) from None

    def _step(self, action: int, starts: dict[int, Any]) -> GameWorld:
        world = self._world = self._world or GameWorld(WorldRecipe(rules=LATEST_RULES), 1, limits=self._limits)
        try:
            refused = world.step(np.array([action]), starts).refused
        except WorkerError as error:
            self.close()
            raise LevelError(str(error)) from None
        if refused:
            raise LevelError(refused[0])
        return world

    def close(self) -> None:
        if self._world:
            self._world.close()
        self._world = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
