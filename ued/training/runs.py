"""Starting and resuming a run, from the config to the report."""

import os
from contextlib import closing
from typing import Any

from ued.config import Config, load_config
from ued.config.layers import Source
from ued.config.reading import dump_yaml
from ued.core import InputError
from ued.training.assembly import make_teacher, make_world
from ued.training.evaluation import evaluate
from ued.training.files import write_atomically
from ued.training.folder import Run, check_unused, locked, save_evaluation

_MAY_CHANGE_ON_RESUME = ("steps", "workers", "device", "checkpoint_every", "eval")


def train(source: Source = None, /, *overrides: str, out: str | os.PathLike[str], progress: bool = True, **keys: Any) -> Run:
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
    teacher, space = make_teacher(config)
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
            trainer.train(progress)
            world.close()
            _conclude(config, run, progress)
    return run


def _conclude(config: Config, run: Run, progress: bool) -> None:
    for stale in (run.path / "eval").glob("*.json"):
        stale.unlink()  # it describes the student before the run was extended
    for suite in config.eval.suites if config.eval.episodes else ():
        options: dict[str, Any] = {"episodes": config.eval.episodes, "workers": config.workers, "progress": progress}
        evaluation = evaluate(run, suite, network=config.student.network, **options)
        save_evaluation(run, evaluation | {"random": evaluate("random", suite, **options)["summary"]})
