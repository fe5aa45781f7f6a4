"""Evaluates an agent, or each snapshot of a run."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ued.analysis.evaluating.agents import Agent, find_agent, home_of, run_of
from ued.analysis.evaluating.playing import play_suite
from ued.analysis.figures import LABELS
from ued.benchmarks.suites import Suite, check_suite, find_suite
from ued.core import End, InputError
from ued.core.rule_versions import LATEST_RULES, check_playable, under_rules
from ued.io.formats import DamagedError, parse_versioned
from ued.io.progress import Display
from ued.nethack.start import VALKYRIE
from ued.runs.trained_levels import TrainedLevels
from ued.students.headers import TASK, digest_of, weights_digest

_ENDS = [end.name.lower() for end in End]


def evaluate(
    agent: Any,
    suite: Any = "nethack-val",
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
    greedy: bool = False,
    snapshots: bool = False,
    features: Sequence[Any] = (),
) -> dict[str, Any]:
    """Play an agent on a held-out suite. Returns `games` and their `summary`.

    `agent` is a run folder, a shipped or reference agent's name, "file.py:Class" or a class. `suite` is a name, a level
    file, a folder of them, a LevelGenerator, a list of levels, a level space, or "file.py:Name" of one of the last two.
    A run's custom `network`, `features` and `levels` are loaded only if they are named here.
    `actions` is "compact", "keyboard" or "items", and `verbs` are those of "items" that stay unmasked. Both are
    by default the agent's own. Earlier `rules` repeat old results. A `greedy` student takes its likeliest action.
    With `snapshots`, the result also holds the `steps` and the `summary` of each of the run's, under that key.
    """
    trained = TrainedLevels(home_of(agent), levels)
    check_suite(suite)
    check_playable(rules)
    player = find_agent(agent, network, greedy, features)
    earlier = _snapshots_of(agent) if snapshots else {}
    with under_rules(rules):
        found = find_suite(suite, trained, character, player.interface_for(actions, verbs))
    protocol = found, episodes, calendar.lower(), workers, progress
    evaluation = play_with_progress(player, *protocol, trained.fingerprints() if player.student else None)
    for steps, file in earlier.items():
        is_final = weights_digest(file) == evaluation["student"]
        played = evaluation if is_final else play_with_progress(find_agent(file, network, greedy, features), *protocol)
        evaluation.setdefault("snapshots", []).append({"steps": steps, "summary": played["summary"]})
    return evaluation


def _snapshots_of(agent: Any) -> dict[int, Path]:
    files = sorted(file for file in run_of(agent).snapshots.glob("*.safetensors") if file.stem.isdecimal())
    if not files:
        raise InputError(f"{agent} is no run that has snapshots. A run keeps as many as its key `snapshots` says.")
    return {int(file.stem): file for file in files}


def play_with_progress(
    agent: Agent,
    suite: Suite,
    episodes: int | None,
    calendar: str,
    workers: int,
    progress: bool,
    trained_on: set[int] | None = None,
) -> dict[str, Any]:
    finished, total = 0, (episodes or suite.episodes) * suite.plays * max(len(suite.calendars), 1)
    with Display(total, f"games of {suite.name}", progress) as display:

        def show(games: int) -> None:
            nonlocal finished
            finished += games
            display.show(finished)

        evaluation = play_suite(agent.player, suite, episodes, calendar, workers, show, trained_on)
    if agent.is_greedy:
        evaluation["greedy"] = True
    if agent.student:
        evaluation["student"] = digest_of(agent.student.weights)
        evaluation["trained_on"] = [name for name in agent.student.trained_on if not name.startswith(TASK)]
        tested = {game.get("task", "") for game in evaluation["games"]}
        if met := {task for task in tested if {TASK + task, f"{TASK}MiniHack-{task}-v0"} & {*agent.student.trained_on}}:
            evaluation["trained_tasks"] = sorted(met)
        if "depth" in evaluation["summary"]:
            evaluation["zero_shot"] = not agent.student.met_nethack
    return evaluation


def read_evaluation(path: Path) -> dict[str, Any]:
    try:
        evaluation = parse_versioned("evaluation", path.read_bytes(), path)
        evaluation["games"][0], evaluation["suite"], evaluation["summary"]["episodes"]
        for number, game in enumerate(evaluation["games"]):
            if game["end"] not in _ENDS or not isinstance(game["actions"], str):
                raise DamagedError(f"game {number} has an unknown end, or no actions")
        for name in LABELS.keys() & evaluation["summary"].keys():
            if isinstance(evaluation["summary"][name], str):
                raise DamagedError(f"the summary's {name} is no number")
    except (OSError, DamagedError, LookupError, TypeError) as error:
        raise InputError(f"{path} is not the output of `ued eval --json`: {error!r}") from None
    return dict(evaluation)
