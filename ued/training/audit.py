"""Judges scores at each of a run's snapshots, and by what its student learns from the levels that they prefer."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ued.analysis.audit import audit_snapshot, play_levels, top_tenth
from ued.benchmarks.suites import MAX_EPISODES
from ued.config.components import score_named
from ued.config.plugins import SCORE
from ued.core import InputError, Task
from ued.core.seeds import stream
from ued.io.formats import versioned
from ued.io.progress import Display
from ued.levels.worlds import WorldRecipe
from ued.nethack.play.rewards import Reward
from ued.nethack.verbs import check_verbs_of
from ued.runs.folder import Run
from ued.runs.stored_student import StoredStudent
from ued.runs.trained_levels import TrainedLevels
from ued.training.lessons import Lessons


def audit(
    folder: str | os.PathLike[str],
    scores: Sequence[Any] = (),
    *,
    count: int = 200,
    episodes: int = 4,
    truth_episodes: int = 12,
    train_steps: int = 0,
    network: Any = None,
    levels: Any = None,
    progress: bool = False,
) -> dict[str, Any]:
    """Judge the built-in scores, and your own `scores`, on `count` random levels of a run's space.

    True regret needs a space with `best_return(level)`, as mazes and Box-World have. Learnability needs nothing.
    With `train_steps`, the last snapshot is also trained that long on each score's top tenth, and then validated.
    """
    if count < 2 or episodes < 1 or truth_episodes < 2:
        raise InputError("an audit needs at least 2 levels, 1 episode to score and 2 episodes for the truth")
    if train_steps < 0:
        raise InputError(f"train_steps must be 0 or more, and is {train_steps}")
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
    observation = StoredStudent.read(snapshots[max(snapshots)]).observation
    recipe = replace(recipe, verbs=check_verbs_of(recipe.action_set, config.get("verbs")), observation=observation)
    points = []
    with Display(len(players), "snapshots", progress) as display:
        for steps, player in players.items():
            played = play_levels(player, recipe, tasks, config)
            played = {level: found for level, found in played.items() if len(found) > episodes}
            figures, columns = audit_snapshot(played, episodes, functions, recipe.abilities.best_return)
            points.append({"steps": steps} | figures)
            display.show(len(points))
    protocol = {"levels": len(sampled), "episodes": episodes, "truth_episodes": truth_episodes}
    found: dict[str, Any] = protocol | {"snapshots": points}
    if train_steps:
        lessons = Lessons(config, snapshots[max(snapshots)], space, network, train_steps)
        found["learning"] = lessons.compare(
            list(played), {name: top_tenth(each) for name, each in columns.items()}, progress
        )
    return versioned("audit", found)
