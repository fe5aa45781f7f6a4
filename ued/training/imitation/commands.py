"""`ued.record` and `ued.imitate`."""

import os
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from ued.config import load_config
from ued.config.layers import Source, expand, merge, parse_overrides
from ued.core import InputError
from ued.core.errors import unknown
from ued.core.paths import user_path
from ued.core.seeds import stream
from ued.levels.worlds import make_world
from ued.training.assembly import make_space
from ued.training.chronicle import write_fingerprints
from ued.training.evaluation import find_agent
from ued.training.files import explaining_full_disk
from ued.training.folder import Run, check_unused, locked
from ued.training.imitation.demonstrating import Demonstrator
from ued.training.imitation.recordings import Recorder, Recording
from ued.training.imitation.sources import holds_ttyrecs
from ued.training.progress import Display
from ued.training.runs import train
from ued.training.weights import describe_spec

Folder = str | os.PathLike[str]
_SLOTS, _STEPS = 32, 500_000


def _name(agent: Any) -> str:
    return getattr(agent, "__name__", None) or Path(agent).name


def record(
    agent: Any,
    source: Source = None,
    /,
    *overrides: str,
    out: Folder,
    observation_keys: Sequence[str] | None = None,
    driver: Any = None,
    network: Any = None,
    progress: bool = True,
    **keys: Any,
) -> dict[str, Any]:
    """Store an agent's games on random levels of a config's space. Returns the manifest.

    It plays 500,000 steps, unless `steps` is given as a key or an override.
    With a `driver`, such as an earlier clone, that agent plays and `agent` says what it would have done (DAgger).
    """
    folder, config = Run(out), load_config(source, f"steps={_STEPS}", *overrides, **keys)
    check_unused(folder)
    players = [find_agent(each, network) for each in (agent, driver) if each is not None]
    action_set = players[0].actions_for(config.actions if config.actions != "compact" else None)
    players[-1].actions_for(action_set)
    space = make_space(config)
    with closing(make_world(space, _SLOTS, config.workers, config.reward, config.calendar, action_set)) as world:
        shown = world.spec.observation
        if world.spec.continuous:
            raise InputError("only games with discrete actions are recorded, and this world's are continuous")
        for key in set(observation_keys or ()) - set(shown):
            raise unknown("observation", key, shown)
        stored = [key for key in shown if key == "mask" or key in (observation_keys or shown)]
        policies = [player.make_policy(world.spec, _SLOTS) for player in players]
        demonstrator, recorder = (
            Demonstrator(world, space, policies, stored, stream(config.seed, "record")),
            Recorder(folder.path),
        )
        with (
            explaining_full_disk(folder.path, "record again, perhaps with fewer --keys"),
            locked(folder),
            Display(config.steps, "steps", progress) as display,
        ):
            for game in demonstrator.games(config.steps):
                recorder.add(game)
                display.show(min(demonstrator.steps, config.steps - 1))
            write_fingerprints(folder, demonstrator.fingerprints)
            # What an agent learned in NetHack reaches its pupil, wherever it then plays.
            learned_there = any(player.student and player.student.met_nethack for player in players)
            resolved = config.resolved()
            return recorder.finish(
                {
                    "agent": _name(agent),
                    "driver": driver and _name(driver),
                    **{key: resolved[key] for key in ("seed", "levels", "calendar", "reward")},
                    "action_set": action_set,
                    "met_nethack": learned_there or getattr(space, "plays_nethack", False),
                    "spec": describe_spec(world.spec, stored),
                    "games": len(demonstrator.solved),
                    "solve_rate": sum(demonstrator.solved) / len(demonstrator.solved),
                }
            )


def imitate(
    demonstrations: Folder | Sequence[Folder],
    source: Source = None,
    /,
    *overrides: str,
    out: Folder,
    progress: bool = True,
    **keys: Any,
) -> Run:
    """Clone folders of `ued record` or of NLE's ttyrecs, evaluate the clone, and write the run folder `out`."""
    given = [demonstrations] if isinstance(demonstrations, str | os.PathLike) else demonstrations
    if not (folders := [user_path(folder).absolute() for folder in given]):
        raise InputError("name at least one folder of demonstrations")
    implied: dict[str, Any] = {"demonstrations": list(map(str, folders))}
    if any([holds_ttyrecs(folder) for folder in folders]):  # noqa: C419  # a list, so that every folder is checked
        implied |= {"actions": "keyboard"} | ({} if source else {"student": {"network": "terminal"}})
    else:
        implied["actions"] = Recording(folders[0]).action_set
    keys = merge(merge(implied, parse_overrides(overrides)), expand(keys))
    return train(source or "imitation", out=out, progress=progress, **keys)
