"""Plays an agent through a suite. Every game is played to its end, so short games are not over-represented."""

from collections.abc import Callable, Container, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ued.benchmarks.progression import progression
from ued.benchmarks.suites import Suite
from ued.benchmarks.summary import Game, paired_differences, summarise, summarise_worst_cases
from ued.core import InputError, LevelError, Task
from ued.core.chunks import ChunkShape, Weights
from ued.core.plans import Play
from ued.core.policies import Decision, Policy, Situation
from ued.core.ranges import MAX_PROCESSES
from ued.core.rule_versions import observation_under
from ued.core.seeds import MAX_EPISODES
from ued.core.world import Spec
from ued.io.formats import versioned
from ued.nethack.play.calendars import check_calendar
from ued.rollouts.assignments import Assignment
from ued.rollouts.players import Player
from ued.rollouts.queued import QueuedSlots
from ued.rollouts.scheduler import TaskScheduler, play_all
from ued.rollouts.sources import ListedTasks
from ued.worlds.traits import UNRECORDED, fingerprint, name_of

SLOTS = 32
MAX_REDRAWS = 40
_ROWS = 128
_OF_ANY_ENDING = {"cause", "status", "pack"}
_FIRST_ACTION = ord("A")
_DECIMALS = 3  # of a continuous action as it is played, so that the stored game replays exactly


def write_actions(actions: np.ndarray) -> str:
    """One letter each, or the numbers of continuous ones."""
    if actions.dtype.kind == "f":
        return " ".join(f"{number:.{_DECIMALS}f}" for number in actions.flat)
    return "".join(chr(_FIRST_ACTION + action) for action in actions.ravel().tolist())


def read_actions(text: str, spec: Spec) -> np.ndarray:
    try:
        if spec.continuous:
            return np.array(text.split(), float).reshape(-1, spec.actions)
        actions = [range(spec.actions).index(ord(letter) - _FIRST_ACTION) for letter in text]
        return np.reshape(actions, (-1, *spec.action_shape))
    except ValueError:
        raise InputError("the stored game holds an unknown action") from None


class _Repeatable:
    """Gives a policy the same size of batch however few the games, since another may round differently."""

    def __init__(self, policy: Policy, slots: int) -> None:
        self._policy, self._slots = policy, slots
        self.memory_size, self.value_heads = policy.memory_size, policy.value_heads

    def _padded(self, array: np.ndarray) -> np.ndarray:
        if self._slots == SLOTS:
            return array
        return np.concatenate([array, np.zeros((SLOTS - self._slots, *array.shape[1:]), array.dtype)])

    def load(self, weights: Sequence[Weights], memories: np.ndarray) -> None:
        self._policy.load(weights, self._padded(memories))

    def memories(self) -> np.ndarray:
        return self._policy.memories()[: self._slots]

    def decide(self, situation: Situation) -> Decision:
        observation = {key: self._padded(array) for key, array in situation.observation.items()}
        padded = Situation(observation, self._padded(situation.first), self._padded(situation.students), situation.rngs)
        actions = self._policy.decide(padded).actions[: self._slots]
        return Decision(actions.astype(float).round(_DECIMALS) if actions.dtype.kind == "f" else actions)


def play_suite(
    player: Player,
    suite: Suite,
    episodes: int | None = None,
    calendar: str = "plain",
    workers: int = 2,
    on_games: Callable[[int], None] = lambda count: None,
    trained_on: Container[int] | None = None,
) -> dict[str, Any]:
    """`trained_on` holds the fingerprints of the levels that the agent met in training."""
    episodes = suite.episodes if episodes is None else episodes
    if not 1 <= episodes <= MAX_EPISODES // suite.plays:
        raise InputError(f"episodes must be from 1 to {MAX_EPISODES // suite.plays:,}, and is {episodes}")
    if not 1 <= workers <= MAX_PROCESSES:
        raise InputError(f"workers must be from 1 to {MAX_PROCESSES:,}, and is {workers}")
    if check_calendar(calendar) != "plain" and suite.calendars:
        raise InputError(f"{suite.name} plays every calendar, so it takes no other")
    seeds = [suite.seed(index) for index in range(episodes * suite.plays)]
    games: list[Game] = []
    for day in suite.calendars or [calendar]:
        played = play_games(player, suite, seeds, day, workers, on_games)
        games += [game | {"calendar": day} for game in played] if suite.calendars else played
    summary = summarise_worst_cases(games) if suite.plays > 1 else summarise(games[:episodes])
    if suite.calendars:
        summary["calendars"] = paired_differences(games)
    if trained_on is not None and not suite.recipe().abilities.plays_nethack:
        overlap = float(np.mean([fingerprint(suite.level(seed)) in trained_on for seed in seeds]))
        summary["overlap"] = None if UNRECORDED in trained_on and overlap < 1 else overlap
    if suite.twins and suite.is_validation:
        summary["test_maps"] = float(np.mean([suite.twins.is_tested(suite.level(seed)) for seed in seeds]))
    evaluation = {
        "suite": suite.name,
        "source": suite.source,
        "content": suite.content,
        "rules": suite.rules,
        "observation": suite.interface.observation or observation_under(suite.rules),
        "calendar": calendar,
        "character": suite.character,
        "action_set": suite.interface.action_set,
        **({} if suite.interface.verbs is None else {"verbs": list(suite.interface.verbs)}),
        "headline": suite.headline,
        "summary": summary,
        "games": games,
    }
    return versioned("evaluation", evaluation)


def game_seed(seed: int, redraws: int) -> int:
    """A level's random parts may leave the hero no place. They are then drawn again, by a rule that no agent sways."""
    return seed + 10 * MAX_EPISODES * redraws


def play_games(
    player: Player,
    suite: Suite,
    seeds: Sequence[int],
    calendar: str,
    workers: int,
    on_games: Callable[[int], None] = lambda count: None,
) -> list[Game]:
    """`on_games` hears how many games each chunk has finished."""
    slots = min(SLOTS, len(seeds))
    tasks = ListedTasks(Assignment(Task(suite.level(seed)), seed, noise_seed=seed) for seed in seeds)
    scheduler = TaskScheduler(tasks, partial(QueuedSlots, slots, _ROWS))
    repeatable = replace(player, make_policy=lambda spec, slots: _Repeatable(player.make_policy(spec, SLOTS), slots))
    games: dict[int, Game] = {}
    redraws = dict.fromkeys(seeds, 0)
    with closing(
        repeatable.open_collector(suite.recipe(calendar), ChunkShape(slots, _ROWS, _ROWS), workers)
    ) as collector:
        for assignments in play_all(scheduler, collector, player.weights):
            before = len(games)
            for assignment in assignments:
                seed = assignment.plays[0].noise_seed
                if assignment.refusal is None:
                    games[seed] = _describe(assignment.plays[0], suite, redraws[seed])
                elif redraws[seed] == MAX_REDRAWS:
                    raise LevelError(
                        f"the game of {suite.name} with seed {seed} cannot be played: {assignment.refusal}"
                    )
                else:
                    redraws[seed] += 1
                    tasks.add(Assignment(assignment.task, game_seed(seed, redraws[seed]), noise_seed=seed))
            on_games(len(games) - before)
    return [games[seed] for seed in seeds]


def _describe(play: Play, suite: Suite, redraws: int) -> Game:
    episode, statistics = play.episode, play.statistics
    assert episode is not None
    game: Game = {"seed": play.noise_seed, "steps": play.steps, "end": episode.end.name.lower()}
    if statistics.keys() <= _OF_ANY_ENDING:
        game |= {"solved": episode.solved, "return": float(episode.rewards.cumsum()[-1])}
    game |= statistics
    if suite.recipe().abilities.plays_nethack:
        game["progression"] = progression(game["depth"], game["experience_level"])
    if name := name_of(play.task.level):
        game["task"] = name.removeprefix(f"{Path(suite.source).parent}/") if suite.source else name
    if redraws:
        game["redraws"] = redraws
    return game | {"actions": write_actions(play.column("action"))}
