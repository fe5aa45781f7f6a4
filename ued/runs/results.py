"""A result belongs to the weights and the protocol that made it. Saving one adds it, and never replaces another."""

import itertools
import json
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ued.benchmarks.suites import SKILLS, VALIDATION
from ued.core.rule_versions import FIRST_RULES
from ued.io.atomic import write_atomically, write_new
from ued.io.formats import read_side_file
from ued.nethack.start import VALKYRIE
from ued.runs.folder import Run

Evaluation = dict[str, Any]
_ADDITIONS = ("random", "snapshots")  # which a later save of the same games may bring


def is_same_suite(first: Mapping[str, Any], second: Mapping[str, Any]) -> bool:
    """Of two evaluations with one name. Format 1 knows a user's suite only by its path."""
    if first["suite"].startswith("minihack-") and first["suite"].removesuffix(VALIDATION) != SKILLS:
        # Under the first two rules, such a name could also mean the task's form in the suite `minihack`.
        return first["summary"].get("tasks", {}).keys() == second["summary"].get("tasks", {}).keys()
    key = "content" if "content" in first and "content" in second else "source"
    return first.get(key) == second.get(key)


def title_of(evaluation: Mapping[str, Any]) -> str:
    """Its suite, and any other calendar, character or manner of play, as in nethack@full-moon."""
    usual = {"calendar": "plain", "character": VALKYRIE}
    unusual = [evaluation[key] for key in usual if evaluation[key] != usual[key]]
    return "@".join([evaluation["suite"], *unusual, *["greedy"] * evaluation.get("greedy", False)])


def protocol_of(evaluation: Mapping[str, Any]) -> tuple[str, ...]:
    """What else tells it from an evaluation with the same title, in words."""
    return f"{evaluation['summary']['episodes']}-games", f"rules-{evaluation.get('rules', FIRST_RULES)}"


def _names_for(evaluation: Evaluation, folder: Path) -> Iterator[str]:
    """The first to be saved has the plain title, and a later one also says how it differs."""
    yield (name := title_of(evaluation))
    if (namesake := read_side_file("evaluation", folder / f"{name}.json")) and not is_same_suite(namesake, evaluation):
        yield (name := f"{name}#{evaluation['content'] or 'registered'}")
        namesake = read_side_file("evaluation", folder / f"{name}.json")
    if namesake:
        name = "@".join([name, *(part for part in protocol_of(evaluation) if part not in protocol_of(namesake))])
        yield name
    yield from (f"{name}@{number}" for number in itertools.count(2))


def _repeats(stored: Evaluation, evaluation: Evaluation) -> bool:
    """Whether it would lose nothing by taking in the new one."""
    is_same = is_same_suite(stored, evaluation) and protocol_of(stored) == protocol_of(evaluation)
    shared = [key for key in ("games", "student", *_ADDITIONS) if key in stored and key in evaluation]
    return is_same and all(stored[key] == evaluation[key] for key in shared)


def _home_of(run: Run, student: str | None) -> Run:
    """The folder of the student that played, which the run may have left behind meanwhile."""
    homes = [home for home in run.earlier if home.weights_digest == student]
    return homes[-1] if homes and not (run.weights_digest == student and run.is_trained) else run


def save_audit(run: Run, audit: Mapping[str, Any], student: str | None) -> Path:
    """The first is audit.json, and the next audit@2.json."""
    first = _home_of(run, student).audit_file
    text = json.dumps(audit, indent=1)
    files = itertools.chain([first], (first.with_stem(f"audit@{number}") for number in itertools.count(2)))
    return next(file for file in files if write_new(file, text) or file.read_text() == text)


def save_evaluation(run: Run, evaluation: Evaluation) -> Path:
    folder = _home_of(run, evaluation.get("student")).evaluation_folder
    text = json.dumps(evaluation, indent=1)
    for name in _names_for(evaluation, folder):
        if write_new(file := folder / f"{name}.json", text):
            break
        if (stored := read_side_file("evaluation", file)) and _repeats(stored, json.loads(text)):
            if added := {key: evaluation[key] for key in _ADDITIONS if key in evaluation and key not in stored}:
                write_atomically(file, json.dumps(stored | added, indent=1))
            break
    return file


def retire_student(run: Run) -> None:
    """Before it is trained further, put a copy under earlier/ with all that was measured of it."""
    results = [*run.audit_files, *run.evaluation_folder.glob("*.json")]
    if not run.student_file.exists() or not (run.is_trained or results):
        return
    results += [run.report_file] * run.report_file.exists()
    steps = (run.metrics or [{"steps": 0}])[-1]["steps"]
    homes = (Run(run.path / "earlier" / f"{steps:012d}{'+' * tries}") for tries in itertools.count())
    home = next(home for home in homes if home.weights_digest in (None, run.weights_digest))
    for file in (run.config_file, run.curriculum_file, run.discoveries_file, run.fingerprints_file, run.student_file):
        if file.exists() and not (home.path / file.name).exists():
            write_atomically(home.path / file.name, file.read_bytes())
    home.evaluation_folder.mkdir(exist_ok=True)
    for file in results:
        target = home.path / file.relative_to(run.path)
        while target.exists() and target.suffix == ".json":
            target = target.with_stem(f"{target.stem}@again")
        shutil.move(file, target)
