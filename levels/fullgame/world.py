"""Plays whole games of NetHack."""

from collections.abc import Mapping, Sequence
from typing import Any

from ued.core import InputError
from ued.levels.fullgame.space import FullGame
from ued.levels.games import GameWorld
from ued.nethack.record import Milestone, Status
from ued.nethack.start import Hero, Start


class NetHackWorld(GameWorld):
    plays_nethack = True

    def prepare(self, levels: Sequence[FullGame]) -> None:
        pass

    def keep_aside(self, games: Sequence[dict[str, Any]]) -> None:
        """Go on refusing the games that were set aside before the run was resumed."""
        for game in games:
            self.pool.ban(self._start(FullGame.from_json(game["game"]), game["seed"]), game["reason"])

    def statistics(self, slot: int) -> dict[str, Any]:
        record = self.pool.records[slot]
        status = record["status"].tolist()
        return {
            "depth": int(record["deepest"]),
            "score": status[Status.SCORE],
            "turns": status[Status.TURN],
            "experience_level": int(record["highest_experience"]),
            "gold": status[Status.GOLD],
            "cells_seen": int(record["cells_seen"]),
            **{milestone.name.lower(): bool(record["milestones"] & milestone.value) for milestone in Milestone},
            "cause": self.pool.cause(slot),
        }

    def _start(self, game: FullGame, seed: int) -> Start:
        if not isinstance(game, FullGame):
            raise InputError(f"NetHack plays the levels of its own space, not a {type(game).__name__}")
        return Start(
            seed if game.seed is None else game.seed,
            game.max_steps,
            hero=Hero(pet=True),
            calendar=self._calendar,
            character=game.character,
            goal_depth=game.goal_depth,
        )

    def _starts(self, starts: Mapping[int, tuple[FullGame, int]]) -> dict[int, Start]:
        return {slot: self._start(*start) for slot, start in starts.items()}

    def _describe_level(self, level: FullGame) -> dict[str, Any]:
        return {"game": level.to_json()}
