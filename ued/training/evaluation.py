"""Finds the agent that a user names, and evaluates it."""

import inspect
import os
from dataclasses import dataclass
from itertools import count
from typing import Any, get_args

import numpy as np

from ued.benchmarks.agents import MakePolicy, OnePerGame, RandomPolicy
from ued.benchmarks.play import play_suite
from ued.benchmarks.suites import Suite, check_suite, find_suite
from ued.config.plugins import explain, load
from ued.core import InputError
from ued.core.errors import suggest, unknown
from ued.core.world import Spec
from ued.nethack.actions import ActionSet
from ued.nethack.characters import VALKYRIE
from ued.students.files import PRETRAINED, is_pretrained, student_file
from ued.training.folder import Run
from ued.training.history import History
from ued.training.progress import Display
from ued.training.weights import StoredStudent

REFERENCE_AGENTS = ("random", "scripted")


@dataclass(frozen=True)
class Agent:
    make_policy: MakePolicy
    action_set: ActionSet | None  # None if it plays with any
    student: StoredStudent | None = None

    def actions_for(self, wanted: str | None) -> ActionSet:
        for name in get_args(ActionSet):
            if name == (wanted or self.action_set or "compact").strip().lower():
                if self.action_set not in (None, name):
                    raise InputError(f"this agent has the {self.action_set} actions, not the {name} ones")
                return name
        raise unknown("action set", str(wanted or self.action_set), get_args(ActionSet))


def run_of(agent: Any) -> Run:
    """The agent's run folder. For any other agent, one that does not exist."""
    if is_pretrained(agent):
        return Run(student_file(agent).parent)
    is_path = isinstance(agent, os.PathLike) or (isinstance(agent, str) and agent.lower() not in REFERENCE_AGENTS)
    return Run(agent if is_path else os.path.join(os.devnull, "no run"))


def find_agent(agent: Any, network: Any = None) -> Agent:
    run, name = run_of(agent), agent.lower() if isinstance(agent, str) else None
    if run.path.exists():
        student = StoredStudent.read(student_file(run))
        return Agent(student.policy_maker(network), student.action_set, student)
    if name == "random":
        return Agent(lambda spec, _: RandomPolicy(spec), None)
    if name == "scripted":
        agent = "ued.benchmarks.scripted:Scripted"
    if isinstance(agent, str) and ":" in agent:
        agent = load(agent)
    if isinstance(agent, str | os.PathLike):
        hint = suggest(run.path.name, (*REFERENCE_AGENTS, PRETRAINED))
        raise InputError(
            f"'{os.fspath(agent)}' is neither a run folder nor an agent. {hint} Your own is file.py:Class."
        )
    if not (inspect.isclass(agent) and callable(getattr(agent, "act", None))):
        raise InputError(f"an agent is a class with a method act(observation), and {agent!r} is not")
    wants_rng = bool(inspect.signature(agent).parameters)

    def build(rng: np.random.Generator) -> Any:
        return agent(*[rng] * wants_rng)

    def make_policy(spec: Spec, _: int) -> OnePerGame:
        return OnePerGame(build, spec, lambda error: f"{agent.__name__} failed: {explain(error)}")

    return Agent(make_policy, getattr(agent, "action_set", None))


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
    actions: str | None = None,
    progress: bool = False,
) -> dict[str, Any]:
    """Play an agent on a held-out suite. Returns `games` and their `summary`.

    `agent` is a run folder, "pretrained", "random", "scripted", "file.py:Class" or a class. `suite` is a name, a level
    file, a folder of them or a LevelGenerator. A run's custom `network` and `levels` are loaded only if they are named
    here. `actions` is "compact" or "keyboard", and by default the agent's own.
    """
    history = History(run_of(agent), levels)
    check_suite(suite)
    player = find_agent(agent, network)
    found = find_suite(suite, history, character, player.actions_for(actions))
    return play_with_progress(player, found, episodes, calendar.lower(), workers, progress, history.fingerprints())


def play_with_progress(
    agent: Agent,
    suite: Suite,
    episodes: int | None,
    calendar: str,
    workers: int,
    progress: bool,
    trained_on: set[int] | None = None,
) -> dict[str, Any]:
    finished, total = count(1), (episodes or suite.episodes) * max(len(suite.calendars), 1)
    with Display(total, f"games of {suite.name}", progress) as display:
        evaluation = play_suite(
            agent.make_policy, suite, episodes, calendar, workers, lambda: display.show(next(finished)), trained_on
        )
    if agent.student:
        evaluation["trained_on"] = agent.student.trained_on
        if "depth" in evaluation["summary"]:
            evaluation["zero_shot"] = not agent.student.met_nethack
    return evaluation
