"""How well each score ranks levels by true regret and by learnability, at each of a run's snapshots."""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ued.benchmarks.suites import MAX_EPISODES
from ued.config.components import score_named
from ued.config.plugins import SCORE
from ued.core import Episode, InputError, Score, Task
from ued.core.chunks import ChunkShape
from ued.core.errors import explain
from ued.core.seeds import stream, training_seed
from ued.io.formats import versioned
from ued.io.progress import Display
from ued.levels.worlds import WorldRecipe
from ued.nethack.play.rewards import Reward
from ued.nethack.verbs import check_verbs_of
from ued.rollouts.assignments import Assignment
from ued.rollouts.players import Player
from ued.rollouts.queued import QueuedSlots
from ued.rollouts.scheduler import TaskScheduler, play_all
from ued.rollouts.sources import ListedTasks
from ued.runs.folder import Run
from ued.runs.stored_student import StoredStudent
from ued.runs.trained_levels import TrainedLevels

_ROWS = 64
TOP_SHARE = 0.1
CEILING, CHANCE = "solver", "all levels"


def _play(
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


def judge(scores: np.ndarray, truths: Mapping[str, np.ndarray]) -> dict[str, float | None]:
    """Each truth's rank correlation with the scores, and its mean over the top tenth. Ties share the last places."""
    scores = np.where(np.isfinite(scores), scores, np.finfo(np.float32).min)
    places = max(1, round(TOP_SHARE * len(scores)))
    edge = np.sort(scores)[-places]
    weights = (scores > edge) + (scores == edge) * (places - (scores > edge).sum()) / (scores == edge).sum()
    row = {f"{name}_correlation": rank_correlation(scores, truth) for name, truth in truths.items()}
    return row | {f"top_{name}": float(np.average(truth, weights=weights)) for name, truth in truths.items()}


def _scored(name: str, score: Score, played: list[list[Episode]]) -> np.ndarray:
    try:
        return np.array([float(score(episodes)) for episodes in played])
    except Exception as error:
        raise InputError(f"the score {name} failed: {explain(error)}") from error


def _audit_one(
    played: Mapping[Any, list[Episode]], shown: int, scores: Mapping[str, Score], best: Callable[[Any], float] | None
) -> dict[str, Any]:
    """A score sees the first `shown` episodes of a level. The truth comes from the others, so no luck is shared."""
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
    return {
        "solve_rate": float(solved.mean()),
        "scores": {name: judge(column, truths) for name, column in columns.items()},
    }


def audit(
    folder: str | os.PathLike[str],
    scores: Sequence[Any] = (),
    *,
    count: int = 200,
    episodes: int = 4,
    truth_episodes: int = 12,
    network: Any = None,
    levels: Any = None,
    progress: bool = False,
) -> dict[str, Any]:
    """Judge the built-in scores, and your own `scores`, on `count` random levels of a run's space.

    True regret needs a space with `best_return(level)`, as mazes and Box-World have. Learnability needs nothing.
    """
    if count < 2 or episodes < 1 or truth_episodes < 2:
        raise InputError("an audit needs at least 2 levels, 1 episode to score and 2 episodes for the truth")
    if (games := count * (episodes + truth_episodes)) > MAX_EPISODES:
        raise InputError(f"this audit would play {games:,} games at each snapshot, and the limit is {MAX_EPISODES:,}")
    run = Run(folder)
    config, space = run.config, TrainedLevels(run, levels).space()
    functions = dict(map(score_named, [*SCORE.built_in, *scores]))
    snapshots = {int(file.stem): file for file in sorted(run.snapshots.glob("[0-9]*.safetensors"))}
    snapshots = snapshots or {(run.metrics or [{"steps": 0}])[-1]["steps"]: run.student_file}
    players = {steps: StoredStudent.read(file).player(network) for steps, file in snapshots.items()}
    rng = stream(config["seed"], "audit levels")
    sampled = list(dict.fromkeys(space.sample(rng) for _ in range(count)))
    # One task for each episode, so that a level which is refused on some seeds keeps its others.
    tasks = [Task(level) for level in sampled for _ in range(episodes + truth_episodes)]
    recipe = WorldRecipe(space, Reward(**config["reward"]), action_set=config.get("actions", "compact"))
    recipe = replace(recipe, verbs=check_verbs_of(recipe.action_set, config.get("verbs")))
    points = []
    with Display(len(players), "snapshots", progress) as display:
        for steps, player in players.items():
            played = _play(player, recipe, tasks, config)
            played = {level: found for level, found in played.items() if len(found) > episodes}
            points.append({"steps": steps} | _audit_one(played, episodes, functions, recipe.abilities.best_return))
            display.show(len(points))
    protocol = {"levels": len(sampled), "episodes": episodes, "truth_episodes": truth_episodes}
    return versioned("audit", protocol | {"snapshots": points})
