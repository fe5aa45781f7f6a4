"""Finds the agent that a user names, and evaluates it."""

import os
from collections.abc import Callable
from itertools import count
from typing import Any

from ued.benchmarks.agents import Policy, RandomPolicy
from ued.benchmarks.play import play_suite
from ued.benchmarks.suites import find_suite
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
    suite: str = "nethack",
    *,
    episodes: int | None = None,
    calendar: str = "plain",
    workers: int = 2,
    network: Any = None,
    progress: bool = False,
) -> dict[str, Any]:
    """Play a run's student, or a reference agent, on a held-out suite. Returns `games` and their `summary`."""
    found, make_policy, finished = find_suite(suite), find_agent(agent, network), count(1)
    with Display(episodes or found.episodes, "games", progress) as display:
        return play_suite(make_policy, found, episodes, calendar, workers, lambda _: display.show(next(finished)))
