import importlib
import json
import os
import shutil
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

import ued
from ued.benchmarks import protocols
from ued.config import load_config
from ued.config.components import feature_named
from ued.config.reading import dump_yaml
from ued.levels.fullgame import NetHack
from ued.levels.minihack.floors import Floor
from ued.levels.minihack.level import GridLevel, Placed, Room
from ued.nethack.interface import Interface
from ued.nethack.start import Start
from ued.teachers import TEACHERS
from ued.training.launch import train_like
from ued.workers.supervisor import Limits
from ued.worlds.games import GameWorld
from ued.worlds.recipe import WorldRecipe
from ued.worlds.traits import GameOrder

ROOT = Path(__file__).parents[2]
SPECS = {name: Interface(name).spec for name in ("compact", "keyboard", "items")}
SPEC, KEYBOARD_SPEC, ITEMS_SPEC = SPECS.values()
# Overrides that make a run take seconds.
TINY = ("steps=1500", "workers=1", "student.slots=6", "student.rollout=32", "student.threads=1", "eval.episodes=0")

EXAMPLE_TEACHERS = f"{ROOT}/examples/frontier_teacher.py:Frontier", f"{ROOT}/examples/novelty_teacher.py:Novelty"
FOR_ANY_SPACE = [name for name in TEACHERS if name != "frontier"]  # that one needs recipes, and has its own tests
QUICK_START = {
    **{name: ["teacher.capacity=10"] for name in ("plr", "robust_plr", "accel", "relay", "repaired")},
    **{name: ["teacher.capacity=10"] for name in ("disagreement", "cenie")},
    "generalised_learnability": ["teacher.candidates=4", "teacher.episodes=2"],
    "success_rates": ["teacher.size=4"],
    "sfl": ["teacher.candidates=4", "teacher.episodes=2"],
    "learning_progress": ["teacher.size=4", "teacher.baseline_episodes=1"],
    "staged": ["teacher.steps=300"],
}

VALID_DES = """MAZE: "mylevel", ' '
GEOMETRY: center, center
MAP
.....
.....
ENDMAP
BRANCH: (0,0,0,0), (1,1,1,1)
STAIR: (4,1), down
"""
CRASHES = VALID_DES + "RANDOM_CORRIDORS\n"
HANGS = VALID_DES.replace("center, center", "(75,11)").replace(".....\n", ("." * 76 + "\n") * 5)
_ABORT_AT_THE_LIMIT = """
import os
from ued.nethack.play.game import Game
def tidy(game, tidy=Game.tidy):
    if game._record["steps"] == game._controls["max_steps"] == {limit}:
        os.abort()
    tidy(game)
Game.tidy = tidy
"""


class FatalLimit(int):
    """A step limit that kills the worker which reaches it: no level is known to crash NetHack in mid-game."""

    def __reduce__(self):
        return eval, (f"exec({_ABORT_AT_THE_LIMIT.format(limit=self)!r}, {{}}) or {self}",)


def episode(rewards, values, end=ued.End.SOLVED, final_value=0.0, gamma=0.9, gae_lambda=0.5, entropies=None, **keys):
    entropies = np.zeros(len(rewards)) if entropies is None else np.array(entropies)
    return ued.Episode(
        np.array(rewards, float), np.array(values, float), entropies, end, final_value, gamma, gae_lambda, **keys
    )


def drawn(*rows, things=(), **keys):
    """A lit level from a drawing, with @ for the start, > for the stairs and 0 for a boulder."""
    cells = {(x, y): tile for y, row in enumerate(rows) for x, tile in enumerate(row)}
    start, stairs = (next(cell for cell, tile in cells.items() if tile == mark) for mark in "@>")
    boulders = [Placed("object", "boulder", *cell) for cell, tile in cells.items() if tile == "0"]
    ground = tuple(row.translate(str.maketrans("@>0", "...")) for row in rows)
    room = Room(1, 1, len(rows[0]) - 2, len(rows) - 2)
    return GridLevel(ground, start, stairs, (room,), (*boulders, *(Placed(*thing) for thing in things)), **keys)


def floor_of(*rows, things=(), is_hard=False):
    level = drawn(*rows)
    placed = (*level.things, *(Placed(*thing) for thing in things))
    return Floor(level.rows, level.start, level.stairs, level.rooms, placed, is_hard)


def hall(inside, **keys):
    wall = "-" * (len(inside) + 2)
    return drawn(wall, f"-{inside}-", wall, **keys)


class Dial:
    """A level is its own difficulty, from 0 to 1."""

    design_choices = (20,)

    def sample(self, rng):
        return float(rng.random())

    def simplest(self, rng):
        return float(rng.random() / 20)

    def mutate(self, level, rng):
        return float(np.clip(level + rng.normal(0, 0.02), 0, 1))

    def build(self, choices):
        return (choices[0] + 0.5) / 20


def stored_run(folder, depth, *overrides, episodes=256, suite="nethack", tasks=None):
    """The files that a comparison reads, with chosen numbers."""
    config = load_config("dungeon", "steps=100", *overrides).resolved()
    (folder / "eval").mkdir(parents=True)
    (folder / "config.yaml").write_text(dump_yaml(config))
    (folder / "metrics.jsonl").write_text(json.dumps({"steps": config["steps"]}) + "\n")
    protocol = {"version": 1, "suite": suite, "calendar": "plain", "character": "val-hum-law-fem", "headline": "depth"}
    summary = {"episodes": episodes, "depth": depth, "score": -depth}
    summary |= {"tasks": tasks, "solved": np.mean([*tasks.values()])} if tasks else {}
    (folder / "eval" / f"{suite}.json").write_text(json.dumps(protocol | {"summary": summary}))


def needs(program):
    """Skips without the program, but never in CI, which installs it."""
    return pytest.mark.skipif(not shutil.which(program) and not os.environ.get("CI"), reason=f"needs {program}")


def noise(rng, *shape, spec=SPEC):
    return {
        key: rng.integers(2 if kind == "bool" else 13 if key == "terrain" else 60, size=shape + size).astype(kind)
        for key, (size, kind) in spec.observation.items()
    }


def tensors(observation):
    import torch

    return {key: torch.from_numpy(array) for key, array in observation.items()}


def recipe_of(space=None, action_set="compact", verbs=None, observation=None, features=(), **keys):
    interface = Interface(action_set, None, observation, tuple(map(feature_named, features))).with_verbs(verbs)
    return WorldRecipe(space, interface, **keys)


def minihack_world(slots, workers=1, limits=Limits(), **keys):
    return GameWorld(recipe_of(**keys), slots, workers, limits)


def nethack_world(slots, workers=1, **keys):
    return minihack_world(slots, workers, space=NetHack(), **keys)


class Begun(NamedTuple):
    """A level of NetHack's own dungeon that is this very start."""

    start: Start

    def game_order(self, seed):
        return GameOrder(self.start)


def worker_ids(games):
    return [worker.pid for worker in games.supervisor.workers]


def run_here(runs, out, parallel, gpus_per_run):
    """In place of a sweep's processes, each of which would import torch."""
    for name, config in runs.items():
        if (out / name / "config.yaml").exists():
            ued.resume(out / name, progress=False)
        else:
            train_like(config, out / name)
        yield name, None


def shrink_benchmarks(monkeypatch):
    """`skills` becomes two seeds of a few hundred steps and games, which run in this process."""
    student = {"slots": 4, "rollout": 16, "sequence": 16, "minibatch": 64}
    keys = {"steps": 100, "student": student, "eval": {"episodes": 2, "curve_points": 1, "curve_episodes": 1}}
    games = {"test_suites": {"minihack-skills": 2}, "validation_suites": {"minihack-skills-val": 2}}
    monkeypatch.setitem(protocols.PROTOCOLS, "skills", replace(protocols.PROTOCOLS["skills"], keys=keys, **games))
    monkeypatch.setattr(protocols, "SEEDS", 2)
    monkeypatch.setattr(importlib.import_module("ued.sweeps.sweep"), "run_locally", run_here)
