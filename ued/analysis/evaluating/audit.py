"""How well each score ranks levels by true regret and by learnability, for one student."""

from collections.abc import Callable, Mapping
from contextlib import closing
from functools import partial
from typing import Any

import numpy as np

from ued.core import Episode, InputError, Score, Task
from ued.core.chunks import ChunkShape
from ued.core.errors import explain
from ued.core.seeds import stream, training_seed
from ued.rollouts.assignments import Assignment
from ued.rollouts.players import Player
from ued.rollouts.queued import QueuedSlots
from ued.rollouts.scheduler import TaskScheduler, play_all
from ued.rollouts.sources import ListedTasks
from ued.worlds.recipe import WorldRecipe

_ROWS = 64
TOP_SHARE = 0.1
CEILING, CHANCE = "solver", "all levels"


def play_levels(
    player: Player, recipe: WorldRecipe, tasks: list[Task[Any]], config: Mapping[str, Any]
) -> dict[Any, list[Episode]]:
    """Each level's episodes. Those that were refused are left out."""
    slots = min(256 if recipe.abilities.make_rules else 64, sum(task.episodes for task in tasks))
    rng, student = stream(0, "audit games"), config["student"]
    assignments = [Assignment(task, training_seed(rng)) for task in tasks]
    make_batch = partial(QueuedSlots, slots, _ROWS, student["gamma"], student["gae_lambda"])
    scheduler = TaskScheduler(ListedTasks(assignments), make_batch)
    with closing(player.open_collector(recipe, ChunkShape(slots, _ROWS, _ROWS), config["workers"])) as collector:
        for _ in play_all(scheduler, collector, player.weights):
            pass
    played: dict[Any, list[Episode]] = {}
    for assignment in assignments:
        if assignment.refusal is None:
            played.setdefault(assignment.task.level, []).extend(assignment.result().episodes)
    return played


def rank_correlation(first: np.ndarray, second: np.ndarray) -> float | None:
    """Spearman's, or None if either never varies."""
    from scipy.stats import rankdata

    return float(np.corrcoef(rankdata(first), rankdata(second))[0, 1]) if np.ptp(first) and np.ptp(second) else None


def top_tenth(scores: np.ndarray) -> np.ndarray:
    """Each level's share of a place in it. Ties share the last places."""
    places = max(1, round(TOP_SHARE * len(scores)))
    edge = np.sort(scores := _finite(scores))[-places]
    return np.asarray((scores > edge) + (scores == edge) * (places - (scores > edge).sum()) / (scores == edge).sum())


def _finite(scores: np.ndarray) -> np.ndarray:
    return np.where(np.isfinite(scores), scores, np.finfo(np.float32).min)


def judge(scores: np.ndarray, truths: Mapping[str, np.ndarray]) -> dict[str, float | None]:
    """Each truth's rank correlation with the scores, and its mean over the top tenth."""
    scores, weights = _finite(scores), top_tenth(scores)
    row = {f"{name}_correlation": rank_correlation(scores, truth) for name, truth in truths.items()}
    return row | {f"top_{name}": float(np.average(truth, weights=weights)) for name, truth in truths.items()}


def _scored(name: str, score: Score, played: list[list[Episode]]) -> np.ndarray:
    try:
        return np.array([float(score(episodes)) for episodes in played])
    except Exception as error:
        raise InputError(f"the score {name} failed: {explain(error)}") from error


def audit_snapshot(
    played: Mapping[Any, list[Episode]], shown: int, scores: Mapping[str, Score], best: Callable[[Any], float] | None
) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """The figures, and each score of each level.

    A score sees the first `shown` episodes of a level. The truth comes from the others, so no luck is shared.
    """
    seen, unseen = ([episodes[part] for episodes in played.values()] for part in (np.s_[:shown], np.s_[shown:]))

    def mean(of: Callable[[Episode], float], levels: list[list[Episode]]) -> np.ndarray:
        return np.array([np.mean([of(episode) for episode in episodes]) for episodes in levels])

    solved = mean(lambda episode: episode.solved, unseen)
    truths = {"learnability": solved * (1 - solved), "never_solved": (solved == 0).astype(float)}
    columns = {name: _scored(name, score, seen) for name, score in scores.items()}
    if best:
        optimal = np.array([best(level) for level in played])
        truths["regret"] = optimal - mean(lambda episode: episode.total_reward, unseen)
        columns[CEILING] = optimal - mean(lambda episode: episode.total_reward, seen)
    columns[CHANCE] = np.zeros(len(played))
    judged = {name: judge(column, truths) for name, column in columns.items()}
    return {"solve_rate": float(solved.mean()), "scores": judged}, columns
