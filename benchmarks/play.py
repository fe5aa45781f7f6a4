"""Plays an agent through a suite. Every game is played to its end, so short games are not over-represented."""

from collections import Counter
from collections.abc import Callable
from contextlib import closing
from typing import Any

import numpy as np

from ued.benchmarks.agents import Policy
from ued.benchmarks.suites import MAX_EPISODES, Suite
from ued.core import End, InputError, LevelError
from ued.core.seeds import stream
from ued.core.world import IDLE, Spec, World
from ued.nethack.calendars import check_calendar

FORMAT_VERSION = 1
SLOTS = 48

Game = dict[str, Any]


def play_suite(
    make_policy: Callable[[Spec, int], Policy],
    suite: Suite,
    episodes: int | None = None,
    calendar: str = "plain",
    workers: int = 2,
    on_game: Callable[[Game], None] | None = None,
) -> dict[str, Any]:
    episodes = suite.episodes if episodes is None else episodes
    if not 1 <= episodes <= MAX_EPISODES:
        raise InputError(f"episodes must be from 1 to {MAX_EPISODES:,}, and is {episodes}")
    if workers < 1:
        raise InputError(f"workers must be at least 1, and is {workers}")
    with closing(suite.make_world(min(SLOTS, episodes), workers, check_calendar(calendar))) as world:
        games = _play(make_policy(world.spec, SLOTS), suite, world, episodes, on_game)
    return {
        "version": FORMAT_VERSION,
        "suite": suite.name,
        "calendar": calendar,
        "headline": suite.headline,
        "summary": summarise(games),
        "games": games,
    }


def _play(
    policy: Policy, suite: Suite, world: World, episodes: int, on_game: Callable[[Game], None] | None
) -> list[Game]:
    games: dict[int, Game] = {}
    playing: dict[int, int] = {}  # slot: game number
    steps, begun = np.zeros(world.slots, np.int64), 0
    returns = np.zeros(world.slots)
    while len(games) < episodes:
        actions, slots = np.full(world.slots, IDLE), np.array(sorted(playing), np.int64)
        if playing:
            actions[slots] = policy.act(world.observation, slots)
        starts = {}
        for slot in [slot for slot in range(world.slots) if slot not in playing][: episodes - begun]:
            starts[slot], playing[slot] = (suite.level(begun), suite.seed(begun)), begun
            policy.begin(slot, stream(suite.seed(begun), "agent"))
            steps[slot] = returns[slot] = 0
            begun += 1
        world.prepare([level for level, _ in starts.values()])
        step = world.step(actions, starts)
        for slot, reason in step.refused.items():
            raise LevelError(f"game {playing[slot]} of {suite.name} cannot be played: {reason}")
        steps[slots] += 1
        returns += step.rewards
        for slot in np.flatnonzero(step.ends).tolist():
            index, end = playing.pop(slot), End(step.ends[slot])
            game = games[index] = {"seed": suite.seed(index), "steps": int(steps[slot]), "end": end.name.lower()}
            statistics = getattr(world, "statistics", None)
            game |= statistics(slot) if statistics else {"solved": end == End.SOLVED, "return": float(returns[slot])}
            if on_game:
                on_game(game)
    return [games[index] for index in range(episodes)]


def summarise(games: list[Game]) -> dict[str, Any]:
    """The mean of each number, with the half-width of its 95% interval over games, and a count of each ending."""
    summary: dict[str, Any] = {"episodes": len(games)}
    for key, example in games[0].items():
        if key != "seed" and isinstance(example, int | float):
            values = np.array([game[key] for game in games], float)
            summary[key] = float(values.mean())
            summary[f"{key}_ci95"] = _half_width(values)
    summary["ends"] = dict(Counter(game["end"] for game in games).most_common())
    if "cause" in games[0]:
        summary["causes"] = dict(Counter(game["cause"] for game in games if game["cause"]).most_common())
    return summary


def _half_width(values: np.ndarray) -> float | None:
    from scipy.special import stdtrit

    if len(values) < 2:
        return None
    return float(stdtrit(len(values) - 1, 0.975) * values.std(ddof=1) / np.sqrt(len(values)))
