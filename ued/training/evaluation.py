"""Finds the agent that a user names, and evaluates it."""

import inspect
import os
from itertools import count
from typing import Any

import numpy as np

from ued.benchmarks.agents import MakePolicy, OnePerGame, RandomPolicy
from ued.benchmarks.play import play_suite
from ued.benchmarks.suites import Suite, find_suite
from ued.config.plugins import explain, load
from ued.core import InputError
from ued.core.errors import suggest
from ued.nethack.characters import VALKYRIE
from ued.training.folder import Run
from ued.training.history import History
from ued.training.progress import Display

REFERENCE_AGENTS = ("random", "scripted")


def run_of(agent: Any) -> Run:
    """The agent's run folder. For any other agent, one that does not exist."""
    is_path = isinstance(agent, os.PathLike) or (isinstance(agent, str) and agent.lower() not in REFERENCE_AGENTS)
    return Run(agent if is_path else os.path.join(os.devnull, "no run"))


def find_agent(agent: Any, network: Any = None) -> MakePolicy:
    run, name = run_of(agent), agent.lower() if isinstance(agent, str) else None
    if run.path.exists():
        from ued.training.weights import StoredStudent

        return StoredStudent.read(run.student_file if run.path.is_dir() else run.path).policy_maker(network)
    if name == "random":
        return lambda spec, _: RandomPolicy(spec)
    if name == "scripted":
        agent = "ued.benchmarks.scripted:Scripted"
    if isinstance(agent, str) and ":" in agent:
        agent = load(agent)
    if isinstance(agent, str | os.PathLike):
        hint = suggest(run.path.name, REFERENCE_AGENTS)
        raise InputError(
            f"'{os.fspath(agent)}' is neither a run folder nor an agent. {hint} Your own is file.py:Class."
        )
    if not (inspect.isclass(agent) and callable(getattr(agent, "act", None))):
        raise InputError(f"an agent is a class with a method act(observation), and {agent!r} is not")
    wants_rng = bool(inspect.signature(agent).parameters)

    def build(rng: np.random.Generator) -> Any:
        return agent(*[rng] * wants_rng)

    return lambda spec, _: OnePerGame(build, spec, lambda error: f"{agent.__name__} failed: {explain(error)}")


def evaluate(
    agent: Any,
    suite: Any = "nethack",
    *,
    episodes: int | None = None,
    calendar: str = "plain",
    character: str = VALKYRIE,
    workers: int = 2,
    network: Any = None,
    levels: Any = None,
    progress: bool = False,
) -> dict[str, Any]:
    """Play an agent on a held-out suite. Returns `games` and their `summary`.

    `agent` is a run folder, "random", "scripted", "file.py:Class" or a class. `suite` is a name, a level file, a
    folder of them or a LevelGenerator. A run's custom `network` and `levels` are loaded only if they are named here.
    """
    history = History(run_of(agent), levels)
    found, make_policy = find_suite(suite, history, character), find_agent(agent, network)
    return play_with_progress(make_policy, found, episodes, calendar.lower(), workers, progress, history.fingerprints())


def play_with_progress(
    make_policy: MakePolicy,
    suite: Suite,
    episodes: int | None,
    calendar: str,
    workers: int,
    progress: bool,
    trained_on: set[int] | None = None,
) -> dict[str, Any]:
    finished, total = count(1), (episodes or suite.episodes) * max(len(suite.calendars), 1)
    with Display(total, f"games of {suite.name}", progress) as display:
        return play_suite(
            make_policy, suite, episodes, calendar, workers, lambda: display.show(next(finished)), trained_on
        )
