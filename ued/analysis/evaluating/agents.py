"""Finds the agent that a user names."""

import inspect
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, get_args

import numpy as np

from ued.benchmarks.agents import OnePerGame, RandomPolicy
from ued.config.plugins import load
from ued.core import InputError
from ued.core.errors import explain, suggest, unknown
from ued.core.world import Spec
from ued.nethack.actions import ActionSet
from ued.nethack.interface import Interface
from ued.rollouts.players import Player
from ued.runs.folder import Run, run_holding
from ued.runs.stored_student import StoredStudent
from ued.students.headers import PRETRAINED, is_pretrained, student_file

_SCRIPTS = {
    "scripted": "ued.benchmarks.scripted:Scripted",
    "scripted-items": "ued.benchmarks.scripted_items:ScriptedItems",
}
REFERENCE_AGENTS = ("random", "smax-script", *_SCRIPTS)


@dataclass(frozen=True)
class Agent:
    player: Player
    interface: Interface | None  # None if it plays with any
    student: StoredStudent | None = None
    is_greedy: bool = False

    def interface_for(self, actions: str | None = None, verbs: Sequence[str] | str | None = None) -> Interface:
        """Its own, unless other `verbs` are named. A student keeps its version of the observation under any rules."""
        own = self.interface or Interface()
        wanted = (actions or own.action_set).strip().lower()
        if not (known := [name for name in get_args(ActionSet) if name == wanted]):
            raise unknown("action set", actions or own.action_set, get_args(ActionSet))
        if self.interface and own.action_set != wanted:
            raise InputError(f"this agent has the {own.action_set} actions, not the {wanted} ones")
        names = verbs.split(",") if isinstance(verbs, str) else verbs
        return replace(own, action_set=known[0]).with_verbs(own.verbs if names is None else names)


def run_of(agent: Any) -> Run:
    """The agent's run folder. For any other agent, one that does not exist."""
    if is_pretrained(agent):
        return Run(student_file(agent).parent)
    is_path = isinstance(agent, os.PathLike) or (isinstance(agent, str) and agent.lower() not in REFERENCE_AGENTS)
    return Run(agent if is_path else os.path.join(os.devnull, "no run"))


def home_of(agent: Any) -> Run:
    """As `run_of`, but for a snapshot or a student's file it is the run that holds it."""
    run = run_of(agent)
    return run_holding(run.path) if run.path.is_file() else run


def find_agent(agent: Any, network: Any = None, greedy: bool = False, features: Sequence[Any] = ()) -> Agent:
    run, name = run_of(agent), agent.lower() if isinstance(agent, str) else None
    if run.path.exists():
        student = StoredStudent.read(student_file(run))
        player = student.greedy_player(network) if greedy else student.player(network)
        return Agent(player, student.interface(features), student, greedy)
    found = _agent_without_weights(agent, name)
    if greedy:
        raise InputError("only a trained student has a likeliest action, so no other agent can play greedily")
    return found


def _agent_without_weights(agent: Any, name: str | None) -> Agent:
    if name == "random":
        return Agent(Player(lambda spec, _: RandomPolicy(spec)), None)
    if name == "smax-script":
        from ued.benchmarks.battles import SmaxScript

        return Agent(Player(SmaxScript), None)
    if name in _SCRIPTS:
        agent = _SCRIPTS[name]
    if isinstance(agent, str) and ":" in agent:
        agent = load(agent)
    if isinstance(agent, str | os.PathLike):
        hint = suggest(run_of(agent).path.name, (*REFERENCE_AGENTS, *PRETRAINED))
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

    action_set = getattr(agent, "action_set", None)
    return Agent(Player(make_policy), action_set and Interface(action_set))
