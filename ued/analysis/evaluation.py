"""Finds the agent that a user names, and evaluates it."""

import inspect
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, get_args

import numpy as np

from ued.analysis.playing import play_suite
from ued.benchmarks.agents import OnePerGame, RandomPolicy
from ued.benchmarks.suites import Suite, check_suite, find_suite
from ued.config.plugins import load
from ued.core import InputError
from ued.core.errors import explain, suggest, unknown
from ued.core.rule_versions import LATEST_RULES, under_rules
from ued.core.world import Spec
from ued.io.progress import Display
from ued.nethack.actions import ActionSet
from ued.nethack.start import VALKYRIE
from ued.nethack.verbs import check_verbs_of
from ued.rollouts.players import Player
from ued.runs.folder import Run
from ued.runs.stored_student import StoredStudent
from ued.runs.trained_levels import TrainedLevels
from ued.students.headers import PRETRAINED, is_pretrained, student_file

_SCRIPTS = {
    "scripted": "ued.benchmarks.scripted:Scripted",
    "scripted-items": "ued.benchmarks.scripted_items:ScriptedItems",
}
REFERENCE_AGENTS = ("random", *_SCRIPTS)


@dataclass(frozen=True)
class Agent:
    player: Player
    action_set: ActionSet | None  # None if it plays with any
    student: StoredStudent | None = None

    def actions_for(self, wanted: str | None) -> ActionSet:
        for name in get_args(ActionSet):
            if name == (wanted or self.action_set or "compact").strip().lower():
                if self.action_set not in (None, name):
                    raise InputError(f"this agent has the {self.action_set} actions, not the {name} ones")
                return name
        raise unknown("action set", str(wanted or self.action_set), get_args(ActionSet))

    def verbs_for(self, action_set: ActionSet, wanted: Sequence[str] | str | None) -> tuple[str, ...] | None:
        names = wanted.split(",") if isinstance(wanted, str) else wanted
        return check_verbs_of(action_set, self.student.verbs if names is None and self.student else names)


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
        return Agent(student.player(network), student.action_set, student)
    if name == "random":
        return Agent(Player(lambda spec, _: RandomPolicy(spec)), None)
    if name in _SCRIPTS:
        agent = _SCRIPTS[name]
    if isinstance(agent, str) and ":" in agent:
        agent = load(agent)
    if isinstance(agent, str | os.PathLike):
        hint = suggest(run.path.name, (*REFERENCE_AGENTS, *PRETRAINED))
        raise InputError(
            f"'{os.fspath(agent)}' is neither a run folder nor an agent. {hint} Your own is file.py:Class."
        )
    if not (inspect.isclass(agent) and callable(getattr(agent, "act", None))):
        raise InputError(f"an agent is a class with a method act(observation), and {agent!r} is not")
    kind: Any = agent
    wants_rng = bool(inspect.signature(agent).parameters)

    def build(rng: np.random.Generator) -> Any:
        return kind(rng) if wants_rng else kind()

    def make_policy(spec: Spec, _: int) -> OnePerGame:
        return OnePerGame(build, spec, lambda error: f"{agent.__name__} failed: {explain(error)}")

    return Agent(Player(make_policy), getattr(agent, "action_set", None))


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
    rules: int = LATEST_RULES,
    verbs: Sequence[str] | str | None = None,
) -> dict[str, Any]:
    """Play an agent on a held-out suite. Returns `games` and their `summary`.

    `agent` is a run folder, a shipped or reference agent's name, "file.py:Class" or a class. `suite` is a name, a level
    file, a folder of them or a LevelGenerator. A run's custom `network` and `levels` are loaded only if they are named
    here. `actions` is "compact", "keyboard" or "items", and `verbs` are those of "items" that stay unmasked. Both are
    by default the agent's own. Earlier `rules` repeat old results.
    """
    trained = TrainedLevels(run_of(agent), levels)
    check_suite(suite)
    player = find_agent(agent, network)
    with under_rules(rules):
        found = find_suite(suite, trained, character, player.actions_for(actions))
    found = replace(found, verbs=player.verbs_for(found.action_set, verbs))
    return play_with_progress(player, found, episodes, calendar.lower(), workers, progress, trained.fingerprints())


def play_with_progress(
    agent: Agent,
    suite: Suite,
    episodes: int | None,
    calendar: str,
    workers: int,
    progress: bool,
    trained_on: set[int] | None = None,
) -> dict[str, Any]:
    finished, total = 0, (episodes or suite.episodes) * max(len(suite.calendars), 1)
    with Display(total, f"games of {suite.name}", progress) as display:

        def show(games: int) -> None:
            nonlocal finished
            finished += games
            display.show(finished)

        evaluation = play_suite(agent.player, suite, episodes, calendar, workers, show, trained_on)
    if agent.student:
        evaluation["trained_on"] = agent.student.trained_on
        if "depth" in evaluation["summary"]:
            evaluation["zero_shot"] = not agent.student.met_nethack
    return evaluation
