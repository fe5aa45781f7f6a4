"""Finds the game to replay: a stored one, whose seed and actions restore it, or else one that is played now."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ued.analysis.evaluating.agents import Agent, find_agent, home_of, run_of
from ued.analysis.evaluating.evaluation import read_evaluation
from ued.analysis.evaluating.playing import play_games
from ued.benchmarks.minihack_tasks import TASKS, task_level
from ued.benchmarks.suites import FROM_PYTHON, VALIDATION, Suite, built_in_name, find_suite, names_code, stored_name
from ued.benchmarks.summary import Game
from ued.core import InputError
from ued.core.rule_versions import FIRST_RULES, LATEST_RULES, UNSTATED_OBSERVATION, under_rules
from ued.core.seeds import MAX_EPISODES
from ued.io.paths import user_path
from ued.levels.domains import in_turn
from ued.nethack.interface import Interface
from ued.nethack.play.calendars import check_calendar
from ued.nethack.play.options import check_character
from ued.nethack.start import VALKYRIE
from ued.runs.folder import Run
from ued.runs.inputs import KeptInputs
from ued.runs.trained_levels import TrainedLevels


@dataclass(frozen=True)
class Recording:
    suite: Suite
    calendar: str
    game: Game
    player: Agent | None = None  # if it is known, and can be loaded


def _curve_suite_of(run: Run) -> str:
    return str(run.config["eval"]["curve_suite"]) if run.config_file.is_file() else f"nethack{VALIDATION}"


def _student_of(run: Run, network: Any, features: Sequence[Any]) -> Agent | None:
    """A stored game replays without it."""
    try:
        return find_agent(run, network, features=features)
    except InputError as error:
        warnings.warn(f"the student's values are not shown: {error}", stacklevel=2)
        return None


def find_game(
    agent: str,
    suite: str | None = None,
    index: int = 0,
    calendar: str | None = None,
    character: str = VALKYRIE,
    network: Any = None,
    levels: Any = None,
    features: Sequence[Any] = (),
) -> Recording:
    """`agent` is an evaluation's JSON file, or any agent. A game that was not stored is played now."""
    run = run_of(agent)
    is_file = agent.lower().endswith(".json")
    if is_file:
        run = run_of(Path(agent).absolute().parents[1])
    trained = TrainedLevels(run if is_file else home_of(agent), levels)
    stored = [read_evaluation(Path(agent))] if is_file else [e for e in run.evaluations.values() if not e.get("greedy")]
    if suite is None:
        of_nethack = [each for each in stored if each["suite"].removesuffix(VALIDATION) == "nethack"]
        first = next(iter(of_nethack or stored), {})
        suite = str(first.get("source") or first.get("suite") or _curve_suite_of(home_of(agent)))
        if names_code(suite):
            raise InputError(f"these games' levels come from custom code. If you trust it, pass --suite {suite}")
        if suite == FROM_PYTHON:
            raise InputError("these games' levels were passed from Python. To replay some, name them as file.py:Name.")
    if is_file:
        character, calendar = stored[0]["character"], calendar or stored[0]["calendar"]
    calendar = check_calendar(calendar or "plain")
    if not 0 <= index < MAX_EPISODES:
        raise InputError(f"games are numbered from 0 to {MAX_EPISODES - 1:,}, and {index} is not one")
    player = None if is_file or stored else find_agent(agent, network, features=features)
    interface = player.interface_for() if player else Interface(stored[0].get("action_set", "compact"))
    name = built_in_name(suite) or str(user_path(suite).absolute())

    def suite_under(rules: int, name: str) -> Suite:
        with under_rules(rules):
            return find_suite(name, trained, character, interface)

    for evaluation in stored:
        rules = evaluation.get("rules", FIRST_RULES)
        if evaluation["character"] != check_character(character) or evaluation["suite"] != stored_name(name):
            continue
        found = suite_under(rules, KeptInputs(run).as_used(name))
        if found.tasks and (task := evaluation["games"][0].get("task")) in TASKS:
            # Under the first two rules, a task's name could also mean its form in the suite `minihack`.
            found = replace(found, level=in_turn([task_level(task, rules)]), tasks=())
        if evaluation.get("content", found.content) == found.content:
            for game in evaluation["games"]:
                if (game.get("calendar", evaluation["calendar"]), game["seed"]) == (calendar, found.seed(index)):
                    is_own = not is_file or evaluation in run.evaluations.values()
                    player = _student_of(run, network, features) if is_own else None
                    interface = (player.interface_for() if player else interface).with_verbs(evaluation.get("verbs"))
                    interface = replace(interface, observation=evaluation.get("observation", UNSTATED_OBSERVATION))
                    return Recording(replace(found, interface=interface), calendar, game, player)
    found = suite_under(LATEST_RULES, suite)
    if is_file:
        raise InputError(f"{agent} holds no game {index} of {found.name} under the calendar {calendar}")
    chosen = player or find_agent(agent, network, features=features)
    found = replace(found, interface=chosen.interface_for())
    return Recording(found, calendar, play_games(chosen.player, found, [found.seed(index)], calendar, 1)[0], chosen)
