"""Speed ratios, all timed in one run and in turns, so that a busy machine slows every contender alike.

Everyone plays the same `dungeon` levels with the same seeds and random moves, and a new level every 100 steps.
"""

import os
import statistics
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ued.core.seeds import stream
from ued.core.world import IDLE, RUNNING
from ued.levels.minihack.dungeon import Dungeon
from ued.levels.minihack.level import GridLevel
from ued.nethack.actions import DIRECTION_KEYS
from ued.nethack.native.compiler import Compiler, build_minihack_data
from ued.nethack.play.options import LEVEL_FILE, options_for
from ued.nethack.start import VALKYRIE, Hero, Start
from ued.worlds.games import GameWorld
from ued.worlds.recipe import WorldRecipe

STEPS_PER_LEVEL = 100
_COMPILED_TOGETHER = 32  # as in training
_SPACE_KEY = 32

Workload = tuple[list[GridLevel], np.ndarray]  # levels, and moves [step, level]
Contender = Callable[[Workload], int]  # plays it, and returns the steps taken


def stock_minihack(des: str) -> Any:
    """As its users run it: its default observations, with our character and no pet."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        from minihack import MiniHack
    return MiniHack(
        des_file=des,
        actions=tuple(DIRECTION_KEYS),
        character=VALKYRIE,
        options=options_for(Start(0, 0))[:-1],
        allow_all_yn_questions=False,
        max_episode_steps=10**6,
        fix_moon_phase=True,
    )


def play_stock(env: Any) -> Contender:
    def play(workload: Workload) -> int:
        steps = 0
        for seed, (level, moves) in enumerate(zip(workload[0], workload[1].T.tolist(), strict=True)):
            env.update(level.to_des())
            env.seed(seed, seed, False)
            env.reset()
            for move in moves:
                steps += 1
                if env.step(move)[2]:
                    break
        return steps

    return play


def play_engine(world: GameWorld) -> Contender:
    def play(workload: Workload) -> int:
        levels, moves = workload
        steps = 0
        for first in range(0, len(levels), world.slots):
            batch = levels[first : first + world.slots]
            if first % _COMPILED_TOGETHER == 0:
                world.prepare(levels[first : first + _COMPILED_TOGETHER])
            world.prepare(batch)
            world.step(np.full(world.slots, IDLE), {slot: (level, first + slot) for slot, level in enumerate(batch)})
            for actions in moves[:, first : first + world.slots]:
                steps += world.ends.tolist().count(RUNNING)
                world.step(actions, {})
        return steps

    return play


def _time_bare_game(game: Any, compiler: Compiler, workload: Workload) -> float:
    """Steps per second of one game's `step` call alone: no compiling, no reset and no encoding."""
    steps, seconds = 0, 0.0
    for seed, (level, moves) in enumerate(zip(workload[0], workload[1].T.tolist(), strict=True)):
        (Path(game._vardir) / LEVEL_FILE).write_bytes(compiler.compile(level.to_des()))
        game.set_initial_seeds(seed, seed, False)
        *_, prompts = game.reset()
        began = time.perf_counter()
        for move in moves:
            steps += 1
            _, done = game.step(DIRECTION_KEYS[move])
            while prompts.data[2] and not done:
                _, done = game.step(_SPACE_KEY)
            if done:
                break
        seconds += time.perf_counter() - began
    return steps / seconds


@contextmanager
def _one_core() -> Iterator[None]:
    """Processes started meanwhile stay on that core."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def _rate(contender: Contender, workload: Workload) -> float:
    began = time.perf_counter()
    return contender(workload) / (time.perf_counter() - began)


@contextmanager
def _bare_game() -> Iterator[Callable[[Workload], float]]:
    """Gives the function that times it."""
    from nle import nethack

    keys, options = ("glyphs", "blstats", "message", "misc"), options_for(Start(0, 0))[:-1]
    with tempfile.TemporaryDirectory() as folder:
        data = str(build_minihack_data(Path(folder) / "data"))
        game = nethack.Nethack(keys, f"Agent-{VALKYRIE}", None, options, hackdir=data, spawn_monsters=False)
        with closing(game):
            yield partial(_time_bare_game, game, Compiler())


def make_workload(rng: np.random.Generator, count: int) -> Workload:
    # Stock MiniHack cannot set up a hero, so nobody does.
    levels = [replace(Dungeon().sample(rng), hero=Hero(), max_steps=10**6) for _ in range(count)]
    return levels, rng.integers(8, size=(STEPS_PER_LEVEL, count))


def bare_step_seconds() -> float:
    with _bare_game() as time_bare_game:
        return 1 / time_bare_game(make_workload(stream(0, "bench"), _COMPILED_TOGETHER))


def measure_speed(games: int = 16, rounds: int = 5) -> dict[str, float]:
    """Each figure is a median over rounds. `games` is the number that each worker plays side by side."""
    space, rng = Dungeon(), stream(0, "bench")
    rates: list[dict[str, float]] = []
    with ExitStack() as stack:
        time_bare_game = stack.enter_context(_bare_game())
        stock = play_stock(stack.enter_context(closing(stock_minihack(space.sample(rng).to_des()))))
        with _one_core():
            one = play_engine(stack.enter_context(closing(GameWorld(WorldRecipe(), games, 1))))
        two = play_engine(stack.enter_context(closing(GameWorld(WorldRecipe(), 2 * games, 2))))
        for _ in range(rounds):
            workload = make_workload(rng, 4 * games)
            with _one_core():
                rate = {"stock": _rate(stock, workload), "engine": _rate(one, workload)}
                rate["raw"] = time_bare_game(workload)
            rates.append(rate | {"two_workers": _rate(two, workload)})

    def ratio(top: str, bottom: str) -> float:
        return round(statistics.median(rate[top] / rate[bottom] for rate in rates), 2)

    return {
        "engine_vs_stock": ratio("engine", "stock"),
        "engine_vs_raw": ratio("engine", "raw"),
        "two_workers_vs_one": ratio("two_workers", "engine"),
        **{f"{name}_steps_per_second": round(statistics.median(rate[name] for rate in rates)) for name in rates[0]},
        "games_per_worker": games,
    }
