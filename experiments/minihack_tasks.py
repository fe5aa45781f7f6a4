"""Plays every registered MiniHack task with `actions=items`, and sends the same keys to stock MiniHack.

python experiments/minihack_tasks.py > experiments/results/minihack-tasks.json
"""

import _ctypes
import ctypes
import json
import os
import sys
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import count, islice
from typing import Any

import gymnasium
import numpy as np
from minihack_solutions import Script, Seen, solution_of

from ued import End, InputError
from ued.core.seeds import stream
from ued.core.world import RUNNING
from ued.levels.minihack.des_level import DesLevel
from ued.levels.minihack.registry import family_of, registered_task, task_ids
from ued.levels.minihack.reward_managers import import_minihack
from ued.nethack.actions import ActionSet
from ued.nethack.goals import Reward
from ued.nethack.interface import Interface
from ued.nethack.native.compiler import Compiler, minihack_archive
from ued.nethack.play.controls import CONTROLS, KEPT_KEYS
from ued.nethack.play.game import Game
from ued.nethack.play.items.catalogue import SEEN_AS
from ued.nethack.play.prompts import ESCAPE, SPACE
from ued.nethack.record import RECORD, REFUSED
from ued.nethack.verbs import PACK_PLACES, Verb
from ued.worlds.orders import GameRecipe, compiled, order_for

GAMES = 3  # of each task, for each of the two players
ENTER = ord("\r")


class OurGame:
    """One game in this process, so that its keys can be read."""

    def __init__(self, action_set: ActionSet = "items") -> None:
        records = np.zeros(1, RECORD)
        controls = np.zeros(1, CONTROLS)
        self._game = Game(records, controls, minihack_archive(), Interface(action_set), Reward())
        self.record, self._controls, self._compiler = records[0], controls[0], Compiler()
        self.seen = {key: array[0] for key, array in Interface(action_set).shown(records).items()}

    def start(self, level: Any, seed: int) -> bool:
        self._game.start(compiled(order_for(level, seed, GameRecipe()), self._compiler))
        return self.record["end"] != REFUSED

    def act(self, action: int) -> list[int]:
        """The keys that it pressed."""
        before = int(self._controls["presses"])
        self._game.replay([action])
        return [int(self._controls["pressed"][press % KEPT_KEYS]) for press in range(before, self._controls["presses"])]

    def close(self) -> None:
        self._game.close()


class StockGame:
    """Stock MiniHack's environment, given every key and asked every question. Its judging is untouched."""

    def __init__(self, task: str, **arguments: Any) -> None:
        self._minihack = import_minihack()
        spec = gymnasium.spec(task)
        make = gymnasium.envs.registration.load_env_creator(str(spec.entry_point))
        self._env = make(**spec.kwargs, **arguments, fix_moon_phase=True, penalty_step=0.0)
        self._env.actions, self._env._allow_all_yn_questions = range(256), True
        self._limit, self._draws_maps = self._env._max_episode_steps, family_of(task) == "MultiRoom"
        # Describing a corpse that has gone rolls the game's dice, so only a task that reads descriptions has them.
        if family_of(task) not in ("Pray", "Sink", "Skill"):
            game = self._env.nethack
            buffers = {name: array for name, array in game._obs_buffers.items() if name != "screen_descriptions"}
            game._pynethack.set_buffers(**buffers)

    def start(self, seed: int) -> None:
        if self._draws_maps:
            self._env.minigrid_env.unwrapped.np_random = stream(seed, "map")
        self._env.nethack.set_initial_seeds(seed, seed, False)
        self._env._max_episode_steps = self._limit
        self.glyphs, self.end, self.paid = self._env.reset()[0]["glyphs"], RUNNING, 0.0

    def is_a_plain_day(self, seed: int) -> bool:
        """Stock MiniHack makes up a date from the seed."""
        self.start(seed)
        library = ctypes.CDLL(self._env.nethack.dlpath, mode=os.RTLD_NOLOAD | os.RTLD_LAZY)
        is_plain = library.phase_of_the_moon() not in (0, 4) and not (library.friday_13th() & 1 or library.night())
        _ctypes.dlclose(library._handle)
        return is_plain

    def act(self, keys: list[int]) -> None:
        """It counts keys where we count actions, and closes each window by itself."""
        keys = [key for key in keys if key not in (SPACE, ENTER)]
        self._env._max_episode_steps += len(keys) - 1
        for key in keys:
            self._press(key)
        if self.end == RUNNING and self._env._steps >= self._env._max_episode_steps and not keys:
            self.end = End.TIMED_OUT  # in the middle of a command, when it has been sent nothing to answer
        while self.end == RUNNING and self._env.last_observation[self._env._program_state_index][0]:
            self._env._max_episode_steps += 1
            self._press(ESCAPE)  # the questions after death

    def _press(self, key: int) -> None:
        if self.end == RUNNING:
            # KeyRoom's own `step` would turn the key for "apply" into a whole command.
            observation, reward, _, _, info = self._minihack.MiniHack.step(self._env, key)
            self.glyphs, self.paid = observation["glyphs"], self.paid + reward
            success = End.DIED if reward < 0 else End.SOLVED  # Memento's trap is a "success" that costs 1
            self.end = {0: RUNNING, -1: End.TIMED_OUT, 1: End.DIED, 2: success}[info["end_status"]]

    def close(self) -> None:
        self._env.close()


@dataclass(frozen=True)
class Comparison:
    end: int
    stock_end: int
    same_screens: bool
    paid: float
    stock_paid: float
    left_the_level: bool  # stock MiniHack plays on in NetHack's own dungeon

    @property
    def same_verdict(self) -> bool:
        return self.end == self.stock_end or (self.left_the_level and self.stock_end == RUNNING)


def at_random(seen: Seen, rng: np.random.Generator) -> Script:
    """Stock MiniHack closes every menu and refuses text, so this picks from no pile and engraves nothing."""
    while True:
        allowed = seen["mask"].copy()
        allowed[Verb.ENGRAVE] = False
        allowed[Verb.PICK_UP] &= not seen["item_kinds"][PACK_PLACES + 1]
        yield int(rng.choice(np.flatnonzero(allowed)))


def compare(ours: OurGame, stock: StockGame, level: DesLevel, seed: int, actions: Iterable[int]) -> Comparison | None:
    """None if the hero has no place in this game, or a menu is opened. Actions that run out leave the game running."""
    if not ours.start(level, seed):
        return None
    stock.start(seed)
    same_screens, paid = True, 0.0
    for action in actions:
        same_screens &= np.array_equal(SEEN_AS[ours.seen["glyphs"]], SEEN_AS[stock.glyphs])
        is_on_a_pile = ours.record["item_kinds"][PACK_PLACES + 1] != 0
        if ENTER in (keys := ours.act(action)) and is_on_a_pile:
            return None
        stock.act(keys)
        paid += float(ours.record["reward"])
        if ours.record["end"] != RUNNING or stock.end != RUNNING:
            break
    has_left = ours.record["cause"] == b"left the level"
    return Comparison(int(ours.record["end"]), int(stock.end), same_screens, paid, stock.paid, has_left)


def plain_seeds(number: int) -> list[int]:
    with closing(StockGame("MiniHack-Room-5x5-v0")) as stock:
        return list(islice(filter(stock.is_a_plain_day, count()), number))


def why_stock_fails(task: str) -> str | None:
    try:
        StockGame(task).close()
    except Exception as error:
        return type(error).__name__
    return None


def games_of(task: str, ours: OurGame, seeds: list[int]) -> Iterator[tuple[str, int, Comparison | None]]:
    with closing(StockGame(task)) as stock:
        for seed in seeds:
            players = {"random": at_random(ours.seen, stream(seed, task))}
            if solution := solution_of(task):
                players["scripted"] = solution(ours.seen)
            for player, actions in players.items():
                yield player, seed, compare(ours, stock, registered_task(task).level_of(seed), seed, actions)


def main(tasks: list[str]) -> None:
    warnings.simplefilter("ignore")
    ours, seeds = OurGame(), plain_seeds(GAMES)
    refused, differences, games, ends = {}, [], Counter(), Counter()
    won: dict[str, dict[str, int]] = {}
    for task in tasks:
        try:
            registered_task(task)
        except InputError as error:
            refused[task] = {"here": str(error), "stock": why_stock_fails(task)}
            continue
        wins = won.setdefault(family_of(task), {})
        wins[task] = 0
        for player, seed, game in games_of(task, ours, seeds):
            if game is None:
                games["not comparable"] += 1
                continue
            games.update(compared=1, same_verdict=int(game.same_verdict), same_screens=int(game.same_screens))
            ends[
                "left the level" if game.left_the_level else End(game.end).name.lower() if game.end else "running"
            ] += 1
            wins[task] += player == "scripted" and game.end == game.stock_end == End.SOLVED
            if not (game.same_verdict and game.same_screens):
                differences.append({"task": task, "player": player, "seed": seed} | vars(game))
    results = {
        "ids": len(tasks),
        "play": len(tasks) - len(refused),
        "refused_though_stock_builds_them": sum(reasons["stock"] is None for reasons in refused.values()),
        "families": len(won),
        "families_won": sum(any(wins.values()) for wins in won.values()),
        "ids_won": sum(number > 0 for wins in won.values() for number in wins.values()),
        "games": games,
        "ends": ends,
        "differences": differences,
        "seeds": seeds,
        "scripted_wins": won,
        "refused": refused,
    }
    print(json.dumps(results, indent=1))


if __name__ == "__main__":
    main(sys.argv[1:] or list(task_ids().values()))
