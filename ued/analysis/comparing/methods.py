"""Groups runs into methods, and names them. Runs whose configs differ only in their seed are one method."""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from ued.config.components import component
from ued.config.plugins import SCORE, SPACE
from ued.config.resuming import flatten
from ued.config.schema import StudentConfig
from ued.core import InputError
from ued.core.rule_versions import FIRST_RULES
from ued.io.formats import read_side_file
from ued.nethack.goals import Reward
from ued.runs.folder import Run
from ued.runs.records import RecordedRun, baselines_named, names_baselines, runs_in_record
from ued.students.headers import read_header

Settings = dict[str, Any]
ORDER_FILE = "sweep.json"  # lists a sweep's runs, so that its methods keep their order and colours everywhere
_NO_EFFECT = ("seed", "workers", "device", "checkpoint_every", "snapshots", "eval", "version")
_SECTIONS = ("teacher", "levels")  # whose keys depend on their name


def find_runs(sources: Iterable[str | os.PathLike[str]]) -> list[Run]:
    """Each is a run, a folder that holds runs at any depth, a benchmark's results, or a name of shipped baselines."""
    names = [os.fspath(source) for source in sources]
    found = {name: _runs_in(Run(name)) for name in names if not names_baselines(name)}
    own = [run for runs in found.values() for run in runs]
    found |= baselines_named(list(filter(names_baselines, names)), own)
    runs = {run.path: run for name in names for run in found[name]}
    if not runs:
        raise InputError("name at least one run folder")
    return list(runs.values())


def _runs_in(folder: Run) -> list[Run]:
    if folder.path.suffix.lower() == ".json" and folder.path.is_file():
        return runs_in_record(folder.path)
    found = [folder.config_file] if folder.config_file.is_file() else sorted(folder.path.rglob("config.yaml"))
    if not (found := [file.parent for file in found if (file.parent / "metrics.jsonl").exists()]):
        raise InputError(f"{folder.path} is not a run folder, and holds none")
    listed = read_side_file("sweep", folder.path / ORDER_FILE).get("runs", ())
    order = {name: place for place, name in enumerate(listed)}
    return [Run(path) for path in sorted(found, key=lambda path: order.get(path.name, len(order)))]


def _settings(config: Mapping[str, Any]) -> Settings:
    """A run from an earlier release lacks the keys that came later, and behaves as their defaults do."""
    defaults: Settings = {
        "student": vars(StudentConfig()),
        "reward": vars(Reward()),
        "budget": "played",
        "actions": "compact",
        "demonstrations": [],
        "features": [],
        "rules": FIRST_RULES,
        "label": None,
    }
    if config["levels"]["name"] == "dungeon":
        defaults["levels"] = component(SPACE, {"name": "dungeon"}, "levels").settings
    return flatten(defaults) | flatten({key: value for key, value in config.items() if key not in _NO_EFFECT})


def _differs(key: str, settings: Settings, other: Settings) -> bool:
    """Another teacher or level space has other keys, and its name says so already."""
    section, _, rest = key.partition(".")
    if section in _SECTIONS and rest != "name" and other[f"{section}.name"] != settings[f"{section}.name"]:
        return False
    return key not in ("teacher.name", "label") and other.get(key) != settings[key]


def _shortened(key: str, settings: Settings, others: Sequence[Settings]) -> str:
    """A plug-in is known without its folder, unless another has the same file name."""
    value = str(settings[key])
    short = value.rpartition("/")[2] if ".py:" in value else value
    clashes = any(other.get(key) != value and str(other.get(key)).endswith(f"/{short}") for other in others)
    return value if clashes else short


def _name(settings: Settings, everyone: Sequence[Settings]) -> str:
    """Its label or its teacher, and the keys that tell it from the methods with the same label or with none."""
    rivals = [other for other in everyone if other["label"] == settings["label"]]
    keys = [key for key in settings if any(_differs(key, settings, other) for other in rivals)]
    if settings["label"] is not None:
        name = settings["label"]
        if any(other["teacher.name"] != settings["teacher.name"] for other in rivals):
            keys.insert(0, "teacher.name")
    else:
        name = "imitation" if settings["demonstrations"] else _shortened("teacher.name", settings, rivals)
        if (score := settings.get("teacher.score")) and not SCORE.built_in_name(score):
            keys.insert(0, "teacher.score")
    return " ".join([name, *(f"{key}={_shortened(key, settings, rivals)}" for key in dict.fromkeys(keys))])


def _met_nethack(run: Run) -> bool:
    """Its student says so, whichever suites it has played."""
    return bool(run.weights_digest and read_header(run.student_file).get("met_nethack"))


def _is_shipped(run: Run) -> bool:
    return isinstance(run, RecordedRun) and run.is_shipped


def group_into_methods(runs: Sequence[Run]) -> dict[str, list[Run]]:
    """A file of results is a method of its own, even beside a repeat of its runs."""
    groups: dict[tuple[str, Path | None], tuple[Settings, list[Run]]] = {}
    for run in runs:
        settings = _settings(run.config)
        file = run.file if isinstance(run, RecordedRun) else None
        groups.setdefault((json.dumps(settings, sort_keys=True), file), (settings, []))[1].append(run)
    own = [settings for settings, members in groups.values() if not _is_shipped(members[0])]
    taken = {_name(settings, own) for settings in own}
    methods: dict[str, list[Run]] = {}
    for settings, members in groups.values():
        if _is_shipped(members[0]):
            name = settings["label"] + " (shipped)" * (settings["label"] in taken)
        else:
            name = _name(settings, own)
        if any(
            evaluation.get("zero_shot") is False for run in members for evaluation in run.evaluations.values()
        ) or any(map(_met_nethack, members)):
            name += " (not zero-shot)"
        while name in methods:  # a label may be another method's name
            name += "′"
        methods[name] = members
    return methods


def choose_baseline(methods: Mapping[str, Sequence[Run]], wanted: str | None) -> str:
    """By its name, or by its teacher's if only one has that teacher. By default `dr`, or else the first."""
    if wanted is not None and wanted in methods:
        return wanted
    taught = [name for name, runs in methods.items() if _teacher_of(runs[0]) == (wanted or "dr")]
    if wanted is None:
        return next(iter(taught or methods))
    # A name may also list keys that it does not need.
    taught = taught or [name for name in methods if set(name.split()) <= set(wanted.split())]
    if len(taught) != 1:
        raise InputError(f"the baseline '{wanted}' is none of: {', '.join(methods)}")
    return taught[0]


def _teacher_of(run: Run) -> str:
    return "imitation" if run.config.get("demonstrations") else run.config["teacher"]["name"]
