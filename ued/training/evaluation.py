"""Finds the agent that a user names, and evaluates it."""

import os
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import Any

from ued.benchmarks.agents import Policy, RandomPolicy
from ued.benchmarks.play import play_suite
from ued.benchmarks.suites import Suite, find_suite
from ued.config.components import code_named_in, component
from ued.config.plugins import SPACE
from ued.config.reading import read_yaml
from ued.core import InputError
from ued.core.errors import suggest
from ued.core.world import Spec
from ued.training.folder import Run
from ued.training.progress import Display

MakePolicy = Callable[[Spec, int], Policy]
AGENTS: dict[str, MakePolicy] = {"random": lambda spec, _: RandomPolicy(spec.actions)}


def find_agent(agent: str | os.PathLike[str], network: Any = None) -> MakePolicy:
    if isinstance(agent, str) and agent.lower() in AGENTS:
        return AGENTS[agent.lower()]
    run = Run(agent)
    if not run.path.exists():
        raise InputError(f"'{os.fspath(agent)}' is neither a run folder nor an agent. {suggest(run.path.name, AGENTS)}")
    from ued.training.weights import load_student

    return load_student(run.student_file if run.path.is_dir() else run.path, network)


def evaluate(
    agent: str | os.PathLike[str],
    suite: Any = "nethack",
    *,
    episodes: int | None = None,
    calendar: str = "plain",
    workers: int = 2,
    network: Any = None,
    levels: Any = None,
    progress: bool = False,
) -> dict[str, Any]:
    """Play a run's student, or a reference agent, on a held-out suite. Returns `games` and their `summary`.

    `suite` is a name, a .des file, a folder of them or a LevelGenerator. A run's custom `network`, and for the
    suite "unseen" its custom `levels`, are loaded only if they are named here.
    """
    found = find_suite(suite, lambda: _training_space(agent, levels))
    return play_with_progress(find_agent(agent, network), found, episodes, calendar, workers, progress)


def play_with_progress(
    make_policy: MakePolicy, suite: Suite, episodes: int | None, calendar: str, workers: int, progress: bool
) -> dict[str, Any]:
    finished = count(1)
    with Display(episodes or suite.episodes, "games", progress) as display:
        return play_suite(make_policy, suite, episodes, calendar, workers, lambda _: display.show(next(finished)))


def _training_space(agent: str | os.PathLike[str], levels: Any) -> Any:
    run = Run(agent)
    if not run.config_file.is_file():
        if levels is None:
            raise InputError("the suite 'unseen' needs a level space: name a run folder as the agent, or pass --levels")
        return component(SPACE, levels, "levels")()
    stored = run.config["levels"]
    if levels is None and (code := code_named_in(stored)):
        raise InputError(
            f"this run's levels come from custom code. If you trust {code}, pass --levels {run.config_file}"
        )
    if isinstance(levels, str | os.PathLike) and os.fspath(levels).endswith((".yaml", ".yml")):
        levels = read_yaml(Path(levels)).get("levels")
    return component(SPACE, stored if levels is None else levels, "levels")()
