"""Plays MiniHack levels."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from ued.core import InputError, LevelError
from ued.levels.games import GameWorld
from ued.levels.minihack.level import DEFAULT_MAX_STEPS
from ued.nethack.compiler import Compiler
from ued.nethack.start import Hero, Start


def _des(level: Any) -> str:
    if isinstance(level, str):
        return level
    if not hasattr(level, "to_des"):
        kind = type(level).__name__
        raise InputError(f"MiniHack cannot play a {kind}: a level is .des text, or has a to_des() method")
    return level.to_des()


def start_of(level: Any, seed: int, compiler: Compiler, calendar: str = "plain") -> Start:
    """A level is .des text or has `to_des()`. It may also have `max_steps`, `hero`, `start` and a `seed` of its own."""
    own_seed = getattr(level, "seed", None)
    return Start(
        seed=seed if own_seed is None else own_seed,
        max_steps=getattr(level, "max_steps", DEFAULT_MAX_STEPS),
        level=compiler.compile(_des(level)),
        hero=getattr(level, "hero", Hero()),
        position=getattr(level, "start", None),
        calendar=calendar,
    )


class MiniHackWorld(GameWorld):
    plays_nethack = False

    @cached_property
    def _compiler(self) -> Compiler:
        return Compiler(self.pool.scratch, processes=len(self.pool.worker_ids))

    def prepare(self, levels: Sequence[Any]) -> None:
        self._compiler.prepare(map(_des, levels))

    def keep_aside(self, games: Sequence[dict[str, Any]]) -> None:
        """Go on refusing the levels of games that were set aside before the run was resumed."""
        for game in games:
            self.pool.ban(self._compiler.compile(game["des"]), game["reason"])

    def _starts(self, starts: Mapping[int, tuple[Any, int]]) -> dict[int, Start | LevelError]:
        self.prepare([level for level, _ in starts.values()])
        games: dict[int, Start | LevelError] = {}
        for slot, (level, seed) in starts.items():
            try:
                games[slot] = start_of(level, seed, self._compiler, self._calendar)
            except LevelError as error:
                games[slot] = error
        return games

    def _describe_level(self, level: Any) -> dict[str, Any]:
        return {"des": _des(level)}
