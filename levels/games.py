"""MiniHack and NetHack as worlds: real games in a pool of workers."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pkgutil import resolve_name
from typing import Any

import numpy as np

from ued.core import InputError, LevelError
from ued.core.rule_versions import FIRST_RULES, LATEST_RULES, observation_under
from ued.core.world import Step
from ued.levels import LEVELS
from ued.levels.formats import JsonLevel
from ued.levels.fullgame.space import FullGame
from ued.levels.traits import start_without_level, texts_of, unmixed
from ued.nethack.actions import ActionSet
from ued.nethack.native.compiler import Compiler
from ued.nethack.play.rewards import Reward
from ued.nethack.play.statistics import game_statistics
from ued.nethack.pool.games import GamePool
from ued.nethack.record import PLACE
from ued.nethack.start import Hero, Start


@dataclass(frozen=True)
class GameOrder:
    """A game whose level is still text, so that whoever plays it can compile it."""

    start: Start
    des: str | None  # None for NetHack's own dungeon
    floors_below: tuple[str, ...] = ()

    @property
    def texts(self) -> tuple[str, ...]:
        return () if self.des is None else (self.des, *self.floors_below)

    @property
    def culprit(self) -> str | Start:
        """What is refused once this game has kept crashing. NetHack's dungeon is no level, so there it is the game."""
        return "".join(self.texts) or self.start

    def compiled(self, compiler: Compiler) -> Start:
        if self.des is None:
            return self.start
        first, *below = map(compiler.compile, self.texts)
        return replace(
            self.start, level=first, floors=self.start.floors and self.start.floors._replace(below=tuple(below))
        )


def order_for(
    level: Any,
    seed: int,
    plays_nethack: bool = False,
    calendar: str = "plain",
    rules: int = LATEST_RULES,
    verbs: tuple[str, ...] | None = None,
    observation: int | None = None,
) -> GameOrder:
    observation = observation or observation_under(rules)
    if not plays_nethack:
        first, *below = texts_of(level)
        return GameOrder(start_without_level(level, seed, calendar, rules, verbs, observation), first, tuple(below))
    if not isinstance(level, FullGame):
        raise InputError(f"NetHack plays the levels of its own space, not a {type(level).__name__}")
    start = Start(
        seed if level.seed is None else level.seed,
        level.max_steps,
        hero=Hero(pet=True),
        calendar=calendar,
        character=level.character,
        goal_depth=level.goal_depth,
        rules=rules,
        observation=observation,
        verbs=verbs,
    )
    return GameOrder(start, None)


def describe_crash(level: Any, order: GameOrder, actions: Sequence[int], reason: str) -> dict[str, Any]:
    """An entry of set-aside.json."""
    level = unmixed(level)
    return ({"game": level.to_json()} if isinstance(level, JsonLevel) else {"des": order.des}) | {
        "seed": int(order.start.seed),
        "hero": {key: np.asarray(value).item() for key, value in asdict(order.start.hero).items()},
        "calendar": order.start.calendar,
        "rules": order.start.rules,
        "actions": list(actions),
        "reason": reason,
    }


def order_of_crash(game: Mapping[str, Any]) -> GameOrder:
    is_nethack = "game" in game and game["game"]["domain"] == FullGame.domain
    level = resolve_name(LEVELS[game["game"]["domain"]]).from_json(game["game"]) if "game" in game else game["des"]
    return order_for(level, game["seed"], is_nethack, game["calendar"], game.get("rules", FIRST_RULES))


class MiniHackWorld:
    plays_nethack = False  # the game's own dungeon, which a zero-shot student has never met

    def __init__(
        self,
        slots: int,
        workers: int = 1,
        reward: Reward | None = None,
        calendar: str = "plain",
        action_set: ActionSet = "compact",
        rules: int = LATEST_RULES,
        verbs: tuple[str, ...] | None = None,
        observation: int | None = None,
    ) -> None:
        self._observation_version = observation
        self.slots, self._calendar, self._rules, self._verbs = slots, calendar, rules, verbs
        self.pool = GamePool(slots, workers, minihack=not self.plays_nethack, action_set=action_set, reward=reward)
        self.spec, self.observation = self.pool.spec, self.pool.observation
        self.set_aside: list[dict[str, Any]] = []  # games that crashed or hung, with all it takes to repeat them
        self._games: dict[int, tuple[Any, GameOrder]] = {}

    @cached_property
    def _compiler(self) -> Compiler:
        return Compiler(self.pool.scratch, processes=len(self.pool.worker_ids))

    def prepare(self, levels: Sequence[Any]) -> None:
        if not self.plays_nethack:
            self._compiler.prepare(text for level in levels for text in texts_of(level))

    def step(self, actions: np.ndarray, starts: Mapping[int, tuple[Any, int]]) -> Step:
        self.submit(actions, starts)
        return self.collect()

    def submit(self, actions: np.ndarray, starts: Mapping[int, tuple[Any, int]]) -> None:
        if starts:
            self.prepare([level for level, _ in starts.values()])
        compiled: dict[int, Start | LevelError] = {}
        for slot, (level, seed) in starts.items():
            order = order_for(
                level, seed, self.plays_nethack, self._calendar, self._rules, self._verbs, self._observation_version
            )
            self._games[slot] = level, order
            try:
                compiled[slot] = order.compiled(self._compiler)
            except LevelError as error:
                compiled[slot] = error
        self.pool.submit(actions, compiled)

    def collect(self) -> Step:
        step = self.pool.collect()
        while self.pool.set_aside:
            game = self.pool.set_aside.pop(0)
            self.set_aside.append(describe_crash(*self._games[game.slot], game.actions, game.reason))
        return step

    def keep_aside(self, games: Sequence[dict[str, Any]]) -> None:
        self.set_aside = list(games)
        for game in games:
            start = order_of_crash(game).compiled(self._compiler)
            self.pool.ban(start.culprit, game["reason"])

    def places(self) -> np.ndarray:
        return self.observation["status"][:, PLACE]

    def draw(self, slot: int) -> np.ndarray:
        from ued.nethack.observe.pictures import as_image

        return np.asarray(as_image(self.observation["glyphs"][slot]))

    def close(self) -> None:
        self.pool.close()


class NetHackWorld(MiniHackWorld):
    plays_nethack = True

    def statistics(self, slot: int) -> dict[str, Any]:
        return game_statistics(self.pool.records[slot])
