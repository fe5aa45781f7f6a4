"""What a benchmark's protocol does, in a few numbers that any processor repeats.

python tests/support/signatures.py    # stores those that are lacking, as for a new version, and changes none
"""

import hashlib
import json
import tempfile
from pathlib import Path

import numpy as np
from helpers import QUICK_START, ROOT

import ued
from ued.benchmarks.protocols import PROTOCOLS
from ued.benchmarks.suites import find_suite
from ued.config import load_config
from ued.config.spaces import make_space
from ued.runs.records import read_record
from ued.runs.trained_levels import TrainedLevels
from ued.testing import _drive
from ued.worlds.traits import fingerprint

PLAYED = ("episodes", "length", "return", "death_rate")
LEARNED = ("value_loss", "entropy", "kl")


def file_of(protocol):
    return ROOT / "tests" / "data" / "protocols" / f"{protocol.name}-{protocol.version}.json"


def digest(levels):
    return hashlib.blake2b(repr(list(map(fingerprint, levels))).encode(), digest_size=6).hexdigest()


def first_rounds(protocol, folder):
    """Only those that the initial weights play, since rounding soon sends a trained student another way."""
    student = load_config(protocol.preset, **protocol.keys).student
    steps = student.slots * student.rollout * student.lag + 1
    keys = {**protocol.keys, "steps": steps, "workers": 1, "device": "cpu", "eval.episodes": 0, "teacher": "dr"}
    row = ued.train(protocol.preset, **keys, out=folder, progress=False).metrics[-1]
    return {name: row[name] for name in (*PLAYED, *LEARNED)}


def suites(protocol):
    config = load_config(protocol.preset, **protocol.keys)
    training = TrainedLevels(ued.Run("nowhere"), space=make_space(config))
    found = {}
    for name, games in {**protocol.test_suites, **protocol.validation_suites}.items():
        suite = find_suite(name, training, interface=config.interface)
        assert suite.episodes == games
        found[name] = f"{suite.seed(0)} {digest(suite.level(suite.seed(index)) for index in range(29))}"
    return found


def curricula(protocol):
    """The levels that each baseline's teacher gives a stand-in student."""
    found = {}
    for name, file in protocol.baseline_files().items():
        teacher = read_record(file)["teacher"]
        quick = dict(key.split("=") for key in QUICK_START.get(teacher["name"], ()))
        config = load_config(
            protocol.preset, **protocol.keys, teacher=teacher, **{key: int(quick[key]) for key in quick}
        )
        space, context = make_space(config), ued.Context(30_000)
        state = {"context": context, "teacher": config.teacher_for(space, context, 0), "in_play": []}
        tasks = _drive(state, range(30), config.world_recipe(space).spec())
        found[name] = f"{np.mean([task.learn for task in tasks]):.3f} {digest(task.level for task in tasks[-40:])}"
    return found


if __name__ == "__main__":
    for protocol in PROTOCOLS.values():
        stored = json.loads(file_of(protocol).read_text()) if file_of(protocol).exists() else {}
        with tempfile.TemporaryDirectory() as scratch:
            stored.setdefault("first_rounds", first_rounds(protocol, Path(scratch, "run")))
        stored.setdefault("suites", suites(protocol))
        stored["curricula"] = curricula(protocol) | stored.get("curricula", {})
        file_of(protocol).parent.mkdir(exist_ok=True)
        file_of(protocol).write_text(json.dumps(stored, indent=1) + "\n")
