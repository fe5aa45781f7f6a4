"""Starting and resuming a run, from the config to the report."""

import os
import sys
import warnings
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

from ued.analysis.evaluating.agents import find_agent
from ued.analysis.evaluating.evaluation import play_with_progress
from ued.benchmarks.suites import Suite, built_in_name, domain_of, find_suite
from ued.config import Config, load_config
from ued.config.layers import DEFAULT_PRESET, Source, load_stored_config
from ued.config.reading import dump_yaml
from ued.config.resuming import MAY_CHANGE_ON_RESUME, differs
from ued.config.spaces import make_space
from ued.core import InputError
from ued.core.abilities import abilities_of
from ued.core.context import Context
from ued.core.recipes import Discovers
from ued.core.rounds import Callback, Rounds
from ued.core.rule_versions import FIRST_RULES
from ued.io.atomic import explaining_full_disk, is_partial, write_atomically
from ued.io.paths import unused_folder
from ued.io.state import save_state
from ued.runs.folder import Run, check_unused, locked
from ued.runs.inputs import KeptInputs, replace_paths
from ued.runs.results import protocol_of, retire_student, save_evaluation, title_of
from ued.runs.stored_student import StoredStudent
from ued.runs.trained_levels import TrainedLevels
from ued.runs.training_sources import TrainingSources, read_initial, sources_of_space
from ued.students.networks import shows_attention
from ued.training.wiring import make_loop, name_device

_SUGGESTION = (
    "This preset is sized for two cores. To make use of the {}: make run ARGS=frontier-gpu, or ued train frontier-gpu"
)


def train(
    source: Source = None,
    /,
    *overrides: str,
    out: str | os.PathLike[str] | None = None,
    progress: bool = True,
    callback: Callback | None = None,
    **keys: Any,
) -> Run:
    """Train, evaluate, and write the run folder `out`, which is by default a new one under runs/.

    `source` is a preset or a YAML file. Config keys follow as "teacher.name=plr", or as `steps=10_000` and
    `teacher={"name": MyTeacher, "depth": 3}`, where a name may be a class or an object.
    `callback(row)` is given each row of metrics. If it returns False, the run is saved and stops, unevaluated.
    """
    run = Run(unused_folder(source or DEFAULT_PRESET) if out is None else out)
    check_unused(run)
    config = load_config(source, *overrides, **keys)
    if progress and source in (None, DEFAULT_PRESET) and (device := name_device(config)) != "cpu":
        print(_SUGGESTION.format(device), file=sys.stderr)
    return _execute(config, config.resolved(), run, progress, resuming=False, callback=callback)


def train_like(stored: Mapping[str, Any], out: Path) -> Run:
    """A quiet run from a config as runs store it."""
    config = load_stored_config(stored)
    return _execute(config, config.resolved(), Run(out), progress=False, resuming=False)


def resume(
    folder: str | os.PathLike[str],
    /,
    *overrides: str,
    progress: bool = True,
    callback: Callback | None = None,
    **keys: Any,
) -> Run:
    """Continue a run from its last checkpoint. Plug-ins that were passed as objects must be passed again."""
    run = Run(folder)
    stored: dict[str, Any] = {"rules": FIRST_RULES, "budget": "played", **run.config}
    if _has_begun(run) and not any(run.checkpoints.glob("*.safetensors")):
        raise InputError(
            f"{run.path} holds no whole checkpoint to resume from, so it is left as it is. "
            f"To train its student further in a new run, use: student.init={run.path}"
        )
    inputs = KeptInputs(run)
    stand_ins = inputs.stand_ins(stored)
    for name in inputs.changed(stored):
        outcome = "its own copy" if name in stand_ins else "the new text, and keeps both"
        warnings.warn(f"{name} has changed since this run used it. The run goes on with {outcome}.", stacklevel=2)
    config = load_stored_config(replace_paths(stored, stand_ins), *overrides, **keys)
    resolved = replace_paths(config.resolved(), {copy: name for name, copy in stand_ins.items()})
    if changed := [key for key in stored if key not in MAY_CHANGE_ON_RESUME and differs(stored[key], resolved[key])]:
        raise InputError(f"'{changed[0]}' cannot change on resume; only {', '.join(MAY_CHANGE_ON_RESUME)} can")
    played = max((int(file.stem) for file in run.checkpoints.glob("[0-9]*.safetensors")), default=0)
    if config.steps < min(played, stored["steps"]):
        raise InputError(
            f"steps={config.steps:,}, but this run has played {played:,} already, and can only be extended"
        )
    return _execute(config, resolved, run, progress, resuming=True, callback=callback)


def _has_begun(run: Run) -> bool:
    """A run that was killed before its first checkpoint has only a config, and begins again."""
    folders = (run.checkpoints, run.snapshots, run.evaluation_folder)
    has_results = any(not is_partial(file) for folder in folders for file in folder.glob("*"))
    return has_results or run.metrics_file.exists() or run.student_file.exists()


def _execute(
    config: Config, written: dict[str, Any], run: Run, progress: bool, resuming: bool, callback: Callback | None = None
) -> Run:
    """`written` is the config with the user's own paths, where `config` may name the run's copies."""
    from ued.analysis.reporting.report import write_report
    from ued.runs.provenance import record_start
    from ued.training.trainer import Trainer

    # Whatever can be refused is refused before the folder is touched.
    if callback is not None and not callable(callback):
        raise InputError(f"callback must be a function of a row of metrics, and is {callback!r}")
    device = name_device(config)
    space = make_space(config)
    suites, curve_suite = _find_suites(config, run, space)
    initial, sources = read_initial(config, run)
    with explaining_full_disk(run.path, f"go on with: ued resume {run.path}"), ExitStack() as stack:
        loop, lessons = _make_loop(config, space, initial)
        stack.callback(loop.close)
        stack.enter_context(locked(run))
        trainer = Trainer(config, run, space, loop, sources + lessons)
        begun = resuming and _has_begun(run)
        if begun:
            trainer.restore()
            if loop.spent < config.steps:
                retire_student(run)
        elif not resuming:
            check_unused(run)
        write_atomically(run.config_file, dump_yaml(written))
        KeptInputs(run).keep(config.resolved())
        if not begun:
            if initial:
                initial.save(run.initial_file)
            trainer.save()
        record_start(run, loop.steps, device)
        trainer.train(curve_suite, progress, callback)
        loop.close()
        _illustrate(config, run, space, loop, trainer.student())
        for name, suite in suites.items():
            if loop.spent >= config.steps and (suite or run.curriculum.get("recent")):
                _evaluate(config, run, suite or _suite_for(name, run, space, config), progress)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".* stopped before the budget")  # as its callback asked
            write_report(run, out=run.report_file)
    return run


def _illustrate(config: Config, run: Run, space: Any, loop: Rounds, student: StoredStudent) -> None:
    """Write what the report shows of the final student."""
    from ued.analysis.reporting.attention import write_attention
    from ued.analysis.reporting.discoveries import write_discoveries
    from ued.analysis.reporting.showcase import write_replays

    if shows_attention(config.make_network.target):
        write_attention(run, student.player(config.student.network), space, config)
    if loop.spec.units:
        write_replays(run, student.player(config.student.network), space, config.seed)
    if isinstance(loop.teacher, Discovers):
        player = student.player(config.student.network)
        write_discoveries(run, loop.teacher.discoveries(), player, config.world_recipe(space), config.seed)


def _find_suites(config: Config, run: Run, space: Any) -> tuple[dict[str, Suite | None], Suite | None]:
    """The final suites, with None for `seen`, whose levels exist only after training. And the suite of the curves."""
    if config.eval.episodes == 0:
        return {}, None
    is_hinted = bool(abilities_of(space).targets) and config.make_teacher.settings["name"] == "frontier"
    names = [*config.eval.suites, *["unseen-val"] * (is_hinted and "unseen" not in config.eval.suites)]
    suites = {
        name: None if (built_in_name(name) or "").startswith("seen") else _suite_for(name, run, space, config)
        for name in names
    }
    return suites, _suite_for(config.eval.curve_suite, run, space, config) if config.eval.curve_points else None


def _domain_of_space(space: Any) -> str:
    abilities = abilities_of(space)
    return "dungeon" if abilities.plays_games else abilities.domain


def _suite_for(name: str, run: Run, space: Any, config: Config) -> Suite:
    def refuse_other_than_its_own(domain: str | None) -> None:
        if domain not in (None, own := _domain_of_space(space)):
            raise InputError(
                f"a student of this level space cannot play '{name}', which is another world. "
                f"Start from the preset '{own}', or set eval.suites=unseen eval.curve_suite=unseen-val."
            )

    refuse_other_than_its_own(domain_of(name))
    suite = find_suite(name, TrainedLevels(run, space=space), interface=config.interface)
    refuse_other_than_its_own(_domain_of_space(suite.space))  # that of a user's code shows only now
    return suite


def _make_loop(config: Config, space: Any, initial: StoredStudent | None) -> tuple[Rounds, TrainingSources]:
    """The loop, and what it learns from."""
    weights = initial.weights if initial else None
    if config.demonstrations:
        from ued.imitation.loop import ImitationLoop

        cloning = ImitationLoop(config, space, weights)
        return cloning, cloning.sources
    context = Context(config.steps)
    teacher = config.teacher_for(space, context, config.seed)
    save_state(teacher, "teacher")  # refuses now what no checkpoint could hold
    return make_loop(config, teacher, space, weights, context), sources_of_space(config, space)


def _evaluate(config: Config, run: Run, suite: Suite, progress: bool) -> None:
    """Unless the run holds these very games already."""
    planned = {"summary": {"episodes": (config.eval.episodes or suite.episodes) * suite.plays}, "rules": suite.rules}
    wanted = suite.name, suite.content, protocol_of(planned)
    if any((title_of(each), each.get("content"), protocol_of(each)) == wanted for each in run.evaluations.values()):
        return
    student = find_agent(run, config.student.network, features=config.features)
    protocol = (
        replace(suite, interface=student.interface_for()),
        config.eval.episodes,
        "plain",
        config.workers,
        progress,
    )
    evaluation = play_with_progress(student, *protocol, TrainedLevels(run).fingerprints())
    if config.eval.random and not suite.calendars:
        evaluation["random"] = play_with_progress(find_agent("random"), *protocol)["summary"]
    save_evaluation(run, evaluation)
