"""How well each score ranks levels by true regret and by learnability, at each of a run's snapshots."""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from typing import Any

import numpy as np

from ued.config.components import score_named
from ued.config.plugins import SCORE, explain
from ued.core import Episode, InputError, Result, Score, Task
from ued.core.seeds import stream
from ued.core.world import RUNNING, World, no_actions
from ued.levels.minihack.reward import Reward
from ued.levels.worlds import make_world
from ued.training.folder import Run
from ued.training.history import History
from ued.training.progress import Display
from ued.training.roster import Roster
from ued.training.weights import StoredStudent

FORMAT_VERSION = 1
TOP_SHARE = 0.1
CEILING, CHANCE = "solver", "all levels"


class _Syllabus:
    """A teacher with a fixed list, which keeps what comes back."""

    def __init__(self, tasks: list[Task[Any]]) -> None:
        self.tasks, self.results = tasks, list[Result[Any]]()

    def propose(self, n: int) -> list[Task[Any]]:
        return self.tasks

    def observe(self, results: Sequence[Result[Any]]) -> None:
        self.results += results


def _play(policy: Any, world: World, tasks: list[Task[Any]], discounts: tuple[float, float]) -> list[Result[Any]]:
    """Each task is one episode. Those whose level was refused are left out."""
    syllabus, rng = _Syllabus(tasks), stream(0, "audit games")
    roster, waiting = Roster(syllabus, world.slots, rng, *discounts), len(tasks)
    ends, (values, entropies) = np.zeros(world.slots, np.int64), np.zeros((2, world.slots))
    while waiting or roster.seats:
        actions, seated = no_actions(world.spec, world.slots), np.array(sorted(roster.seats), int)
        if len(seated):
            actions[seated], _, values[seated], entropies[seated] = policy.decide(world.observation, seated)
        acting, ended = seated[ends[seated] == RUNNING], np.flatnonzero(ends)
        roster.finish(ended.tolist(), ends, values)
        actions[ended] = no_actions(world.spec, len(ended))
        starts = roster.seat([slot for slot in range(world.slots) if slot not in roster.seats][:waiting], world)
        waiting -= len(starts)
        for slot in starts:
            policy.begin(slot, rng.spawn(1)[0])
        step = world.step(actions, starts)
        roster.record(acting, np.zeros(world.slots), step.rewards, values, entropies)
        roster.refuse(step.refused)
        ends = step.ends
    return syllabus.results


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
    run = Run(folder)
    config, space = run.config, History(run, levels).space()
    functions = dict(map(score_named, [*SCORE.built_in, *scores]))
    snapshots = {int(file.stem): file for file in sorted(run.snapshots.glob("[0-9]*.safetensors"))}
    snapshots = snapshots or {(run.metrics or [{"steps": 0}])[-1]["steps"]: run.student_file}
    makers = {steps: StoredStudent.read(file).policy_maker(network) for steps, file in snapshots.items()}
    rng = stream(config["seed"], "audit levels")
    sampled = list(dict.fromkeys(space.sample(rng) for _ in range(count)))
    tasks = [Task(level, tag=str(turn)) for level in sampled for turn in range(episodes + truth_episodes)]
    slots, points = min(256 if hasattr(space, "make_rules") else 64, len(tasks)), []
    discounts = config["student"]["gamma"], config["student"]["gae_lambda"]
    action_set = config.get("actions", "compact")
    with (
        closing(make_world(space, slots, config["workers"], Reward(**config["reward"]), "plain", action_set)) as world,
        Display(len(makers), "snapshots", progress) as display,
    ):
        for steps, make_policy in makers.items():
            played: dict[Any, list[Episode]] = {level: [] for level in sampled}
            # In the order they were asked for, since short episodes finish first.
            for result in sorted(
                _play(make_policy(world.spec, slots), world, tasks, discounts), key=lambda r: int(r.task.tag)
            ):
                played[result.task.level] += result.episodes
            played = {level: found for level, found in played.items() if len(found) > episodes}
            points.append(
                {"steps": steps} | _audit_one(played, episodes, functions, getattr(space, "best_return", None))
            )
            display.show(len(points))
    protocol = {"levels": len(sampled), "episodes": episodes, "truth_episodes": truth_episodes}
    return {"version": FORMAT_VERSION, **protocol, "snapshots": points}
