"""`ued.record`."""

import os
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

from ued.analysis.evaluating.agents import find_agent
from ued.config import load_config
from ued.config.layers import Source
from ued.config.spaces import make_space
from ued.core import InputError
from ued.core.errors import unknown
from ued.core.seeds import stream
from ued.core.world import Spec
from ued.imitation.demonstrating import Demonstrator
from ued.imitation.recordings import Recorder
from ued.io.atomic import explaining_full_disk
from ued.io.progress import Display
from ued.runs.curriculum_log import write_fingerprints
from ued.runs.folder import Run, check_unused, locked
from ued.runs.stored_student import describe_spec
from ued.runs.training_sources import meets_nethack

Folder = str | os.PathLike[str]
_STEPS = 500_000


def _name(agent: Any) -> str:
    return agent.__name__ if isinstance(agent, type) else Path(agent).name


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
    """Store an agent's games on random levels of a config's space, by default `dungeon`. Returns the manifest.

    It plays 500,000 steps, unless `steps` is given as a key or an override.
    With a `driver`, such as an earlier clone, that agent plays and `agent` says what it would have done (DAgger).
    """
    folder = Run(out)
    config = load_config(source or "dungeon", f"steps={_STEPS}", *overrides, **keys)
    check_unused(folder)
    players = [find_agent(each, network, features=config.features) for each in (agent, driver) if each is not None]
    own = players[0].interface_for(config.actions if config.actions != "compact" else None)
    action_set = players[-1].interface_for(own.action_set).action_set
    space = make_space(config)
    observation = own.observation or config.interface.observation
    if action_set == "items" and players[-1].student and players[-1].student.observation != observation:
        raise InputError("the agent and its driver read different versions of the observation")
    interface = replace(own, observation=observation, features=own.features or config.interface.features)
    recipe = replace(config.world_recipe(space), interface=interface.with_verbs(config.verbs))
    spec = recipe.spec()
    stored = _keys_to_store(spec, observation_keys)
    demonstrator = Demonstrator(players[0].player, None if driver is None else players[1].player, recipe, stored)
    recorder = Recorder(folder.path)
    with (
        explaining_full_disk(folder.path, "record again, perhaps with fewer --keys"),
        closing(demonstrator.games(config.steps, stream(config.seed, "record"), config.workers)) as games,
    ):
        first_game = next(games)  # whatever can be refused is refused before the folder is touched
        with locked(folder), Display(config.steps, "steps", progress) as display:
            for game in chain([first_game], games):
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
                    **{key: resolved[key] for key in ("seed", "rules", "levels", "calendar", "reward")},
                    "action_set": action_set,
                    "observation": observation,
                    "met_nethack": learned_there or meets_nethack(space),
                    "spec": describe_spec(spec, stored),
                    "games": len(demonstrator.solved),
                    "solve_rate": sum(demonstrator.solved) / len(demonstrator.solved),
                }
            )


def _keys_to_store(spec: Spec, wanted: Sequence[str] | None) -> list[str]:
    if spec.action_shape:
        kind = "are continuous" if spec.continuous else "are one for each unit"
        raise InputError(f"only games with discrete actions are recorded, and this world's {kind}")
    for key in set(wanted or ()) - set(spec.observation):
        raise unknown("observation", key, spec.observation)
    return [key for key in spec.observation if key == "mask" or key in (wanted or spec.observation)]
