"""Judges scores at each of a run's snapshots, and by what its student learns from the levels that they prefer."""

import os
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ued.analysis.evaluating.audit import audit_snapshot, play_levels, top_tenth
from ued.config.components import score_named
from ued.config.plugins import SCORE
from ued.core import InputError, Result, Task
from ued.core.seeds import MAX_EPISODES, stream
from ued.io.formats import versioned
from ued.io.progress import Display
from ued.nethack.goals import Reward
from ued.runs.folder import Run
from ued.runs.stored_student import StoredStudent
from ued.runs.trained_levels import TrainedLevels
from ued.training.launch import train_like
from ued.worlds.recipe import WorldRecipe


class _Syllabus:
    """A teacher of fixed levels."""

    def __init__(self, levels: Sequence[Any], weights: np.ndarray, seed: int) -> None:
        self.levels, self.shares, self.rng = list(levels), weights / weights.sum(), np.random.default_rng(seed)

    def propose(self, n: int) -> list[Task[Any]]:
        return [Task(self.levels[place]) for place in self.rng.choice(len(self.levels), n, p=self.shares)]

    def observe(self, results: Sequence[Result[Any]]) -> None:
        pass


@dataclass(frozen=True)
class Lessons:
    """What a student gains from a short run on chosen levels alone."""

    config: Mapping[str, Any]  # of the run that made the student
    student: Path
    space: Any
    network: Any  # the user's own, if the run had one
    steps: int

    def compare(self, levels: Sequence[Any], weights: Mapping[str, np.ndarray], progress: bool) -> dict[str, Any]:
        """The headline of the run's validation suite, after a run on the levels under each of the `weights`."""
        results = {}
        with Display(len(weights), "short runs", progress) as display:
            for name, each in weights.items():
                evaluation = self._validated(_Syllabus(levels, each, self.config["seed"]))
                results[name] = evaluation["summary"][evaluation["headline"]]
                display.show(len(results))
        return {"steps": self.steps, "suite": evaluation["suite"], "headline": evaluation["headline"], "after": results}

    def _validated(self, teacher: _Syllabus) -> dict[str, Any]:
        student, curve = self.config["student"], self.config["eval"]
        changes = {
            "steps": self.steps,
            "snapshots": 0,
            "demonstrations": [],
            "teacher": {"name": teacher},
            "levels": {"name": self.space},
            "student": student | {"init": str(self.student), "network": self.network or student["network"]},
            "eval": {
                "suites": [curve["curve_suite"]],
                "episodes": curve["curve_episodes"],
                "curve_points": 0,
                "random": False,
            },
        }
        with tempfile.TemporaryDirectory() as folder:
            (evaluation,) = train_like({**self.config, **changes}, Path(folder) / "run").evaluations.values()
        return evaluation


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
    features: Sequence[Any] = (),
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
    interface = StoredStudent.read(snapshots[max(snapshots)]).interface(features)
    recipe = WorldRecipe(space, interface, Reward(**config["reward"]))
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
        lessons = Lessons(
            config | {"features": list(features or config.get("features", ()))},
            snapshots[max(snapshots)],
            space,
            network,
            train_steps,
        )
        found["learning"] = lessons.compare(
            list(played), {name: top_tenth(each) for name, each in columns.items()}, progress
        )
    return versioned("audit", found)
