"""Plays an agent through a suite. Every game is played to its end, so short games are not over-represented."""

from collections import Counter, deque
from collections.abc import Callable, Container, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np

from ued.benchmarks.agents import MakePolicy, Policy
from ued.benchmarks.suites import MAX_EPISODES, Suite
from ued.benchmarks.summary import Game, paired_differences, summarise
from ued.core import End, InputError, LevelError
from ued.core.seeds import stream
from ued.core.world import Spec, World, no_actions
from ued.levels.content import fingerprint
from ued.nethack.calendars import check_calendar

FORMAT_VERSION = 1
SLOTS = 32
MAX_REDRAWS = 5
_FIRST_ACTION = ord("A")
_DECIMALS = 3  # of a continuous action as it is played, so that the stored game replays exactly


def write_actions(actions: list[Any], spec: Spec) -> str:
    """One letter each, or the numbers of continuous ones."""
    if spec.continuous:
        return " ".join(f"{number:.{_DECIMALS}f}" for action in actions for number in action)
    return "".join(chr(_FIRST_ACTION + action) for action in actions)


def read_actions(text: str, spec: Spec) -> np.ndarray:
    try:
        if spec.continuous:
            return np.array(text.split(), float).reshape(-1, spec.actions)
        return np.array([range(spec.actions).index(ord(letter) - _FIRST_ACTION) for letter in text])
    except ValueError:
        raise InputError("the stored game holds an unknown action") from None


def play_suite(
    make_policy: MakePolicy,
    suite: Suite,
    episodes: int | None = None,
    calendar: str = "plain",
    workers: int = 2,
    on_game: Callable[[], None] | None = None,
    trained_on: Container[int] | None = None,
) -> dict[str, Any]:
    """`trained_on` holds the fingerprints of the levels that the agent met in training."""
    episodes = suite.episodes if episodes is None else episodes
    if not 1 <= episodes <= MAX_EPISODES:
        raise InputError(f"episodes must be from 1 to {MAX_EPISODES:,}, and is {episodes}")
    if workers < 1:
        raise InputError(f"workers must be at least 1, and is {workers}")
    if check_calendar(calendar) != "plain" and suite.calendars:
        raise InputError(f"{suite.name} plays every calendar, so it takes no other")
    seeds = [suite.seed(index) for index in range(episodes)]
    games: list[Game] = []
    for day in suite.calendars or [calendar]:
        played = play_games(make_policy, suite, seeds, day, workers, on_game)
        games += [game | {"calendar": day} for game in played] if suite.calendars else played
    summary = summarise(games[:episodes])
    if suite.calendars:
        summary["calendars"] = paired_differences(games)
    if trained_on is not None:
        summary["overlap"] = float(np.mean([fingerprint(suite.level(seed)) in trained_on for seed in seeds]))
    return {
        "version": FORMAT_VERSION,
        "suite": suite.name,
        "source": suite.source,
        "calendar": calendar,
        "character": suite.character,
        "action_set": suite.action_set,
        "headline": suite.headline,
        "summary": summary,
        "games": games,
    }


def play_games(
    make_policy: MakePolicy,
    suite: Suite,
    seeds: Sequence[int],
    calendar: str,
    workers: int,
    on_game: Callable[[], None] | None = None,
) -> list[Game]:
    with closing(suite.make_world(min(SLOTS, len(seeds)), workers, calendar)) as world:
        return _play(make_policy(world.spec, SLOTS), suite, world, seeds, on_game)


def game_seed(seed: int, redraws: int) -> int:
    """A level's random parts may leave the hero no place. They are then drawn again, by a rule that no agent sways."""
    return seed + 10 * MAX_EPISODES * redraws


def _play(
    policy: Policy, suite: Suite, world: World, seeds: Sequence[int], on_game: Callable[[], None] | None
) -> list[Game]:
    games: dict[int, Game] = {}
    playing: dict[int, tuple[int, Any, list[Any]]] = {}  # slot: seed, level, actions so far
    waiting, returns, redraws = deque(seeds), np.zeros(world.slots), Counter[int]()
    while len(games) < len(seeds):
        actions, slots = no_actions(world.spec, world.slots), sorted(playing)
        if slots:
            actions[slots] = policy.act(world.observation, np.array(slots))
            actions = actions.round(_DECIMALS)
        for slot, action in zip(slots, actions[slots].tolist(), strict=True):
            playing[slot][2].append(action)
        starts = {}
        for slot in [slot for slot in range(world.slots) if slot not in playing][: len(waiting)]:
            seed = waiting.popleft()
            starts[slot] = suite.level(seed), game_seed(seed, redraws[seed])
            playing[slot], returns[slot] = (seed, starts[slot][0], []), 0
            policy.begin(slot, stream(seed, "agent"))
        world.prepare([level for level, _ in starts.values()])
        step = world.step(actions, starts)
        for slot, reason in step.refused.items():
            seed, *_ = playing.pop(slot)
            if redraws[seed] == MAX_REDRAWS:
                raise LevelError(f"the game of {suite.name} with seed {seed} cannot be played: {reason}")
            redraws[seed] += 1
            waiting.appendleft(seed)
        returns += step.rewards
        for slot in np.flatnonzero(step.ends).tolist():
            (seed, level, taken), end = playing.pop(slot), End(step.ends[slot])
            game = games[seed] = {"seed": seed, "steps": len(taken), "end": end.name.lower()}
            statistics = getattr(world, "statistics", None)
            game |= statistics(slot) if statistics else {"solved": end == End.SOLVED, "return": float(returns[slot])}
            if name := getattr(level, "name", ""):
                game["task"] = name.removeprefix(f"{Path(suite.source).parent}/") if suite.source else name
            if redraws[seed]:
                game["redraws"] = redraws[seed]
            game["actions"] = write_actions(taken, world.spec)
            if on_game:
                on_game()
    return [games[seed] for seed in seeds]
