"""Starting and resuming a run, from the config to the report."""

import os
from contextlib import closing
from typing import Any

from ued.benchmarks.suites import Suite
from ued.config import Config, load_config
from ued.config.layers import Source
from ued.config.reading import dump_yaml
from ued.core import InputError
from ued.core.seeds import stream
from ued.levels.worlds import make_world
from ued.training.assembly import make_space, make_suites
from ued.training.evaluation import find_agent, play_with_progress
from ued.training.files import write_atomically
from ued.training.folder import Run, check_unused, locked, save_evaluation

_MAY_CHANGE_ON_RESUME = ("steps", "workers", "device", "checkpoint_every", "eval")


def train(
    source: Source = None, /, *overrides: str, out: str | os.PathLike[str], progress: bool = True, **keys: Any
) -> Run:
    """Train, evaluate, and write the run folder `out`.

    `source` is a preset or a YAML file. Config keys follow as "teacher.name=plr", or as `steps=10_000` and
    `teacher={"name": MyTeacher, "depth": 3}`, where a name may be a class or an object.
    """
    run = Run(out)
    check_unused(run)
    return _execute(load_config(source, *overrides, **keys), run, progress, resuming=False)


def resume(folder: str | os.PathLike[str], /, *overrides: str, progress: bool = True, **keys: Any) -> Run:
    """Continue a run from its last checkpoint. Plug-ins that were passed as objects must be passed again."""
    run = Run(folder)
    stored = run.config
    config = load_config(run.config_file, *overrides, **keys)
    resolved = config.resolved()
    if changed := [key for key in stored if key not in _MAY_CHANGE_ON_RESUME and _differs(stored[key], resolved[key])]:
        raise InputError(f"'{changed[0]}' cannot change on resume; only {', '.join(_MAY_CHANGE_ON_RESUME)} can")
    return _execute(config, run, progress, resuming=True)


def _differs(stored: Any, resolved: Any) -> bool:
    """Keys that a later release added do not count."""
    if isinstance(stored, dict) and isinstance(resolved, dict):
        return any(_differs(value, resolved.get(key)) for key, value in stored.items())
    return bool(stored != resolved)


def _execute(config: Config, run: Run, progress: bool, resuming: bool) -> Run:
    from ued.snapshot import save_state
    from ued.students.torch.actor import pick_device
    from ued.training.trainer import Trainer

    # Whatever can be refused is refused before the folder is touched.
    pick_device(config.device)
    space = make_space(config)
    teacher = config.make_teacher(space, stream(config.seed, "teacher"))
    suites, curve_suite = make_suites(config, space)
    save_state(teacher, "teacher")
    with closing(make_world(space, config.student.slots, config.workers, config.reward, config.calendar)) as world:
        trainer = Trainer(config, run, teacher, space, world)
        with locked(run):
            if resuming:
                trainer.restore()
            else:
                check_unused(run)
            write_atomically(run.config_file, dump_yaml(config.resolved()))
            if not resuming:
                trainer.save()
            trainer.train(curve_suite, progress)
            world.close()
            _conclude(config, run, suites, progress)
    return run


def _conclude(config: Config, run: Run, suites: list[Suite], progress: bool) -> None:
    for stale in (run.path / "eval").glob("*.json"):
        stale.unlink()  # it describes the student before the run was extended
    for suite in suites:
        student, random = (
            play_with_progress(agent, suite, config.eval.episodes, "plain", config.workers, progress)
            for agent in (find_agent(run, config.student.network), find_agent("random"))
        )
        save_evaluation(run, student | {"random": random["summary"]})
