"""A whole domain is this one file, and one line of the table `DOMAINS`."""

from dataclasses import dataclass
from typing import ClassVar

import jax.numpy as jnp
import numpy as np
import pytest

import ued
from ued.core.saved import saved_as
from ued.core.seeds import stream
from ued.core.world import RUNNING, Spec
from ued.levels import DOMAINS
from ued.levels.domains import Domain, HeldOut
from ued.levels.formats import JsonLevel

CELLS = 9


@saved_as("ring-level")
@dataclass(frozen=True)
class RingLevel(JsonLevel):
    goal: int

    domain = "ring"


class RingRules:
    """Walk round a ring to the goal. There is time only for the shorter way."""

    spec = Spec({"goal": ((CELLS,), "float32")}, 2)

    def encode(self, level):
        return {"goal": np.int32(level.goal)}

    def reset(self, level):
        return {"cell": jnp.int32(0), "steps": jnp.int32(0)}

    def step(self, level, state, action):
        state = {"cell": (state["cell"] + 2 * action - 1) % CELLS, "steps": state["steps"] + 1}
        is_won = state["cell"] == level["goal"]
        unless_won = jnp.where(state["steps"] == CELLS // 2, ued.End.TIMED_OUT, RUNNING)
        return state, 1.0 * is_won, jnp.where(is_won, ued.End.SOLVED, unless_won)

    def observe(self, level, state):
        return {"goal": jnp.eye(CELLS)[(level["goal"] - state["cell"]) % CELLS]}

    def draw(self, level, state):
        picture = np.zeros((1, CELLS, 3), np.uint8)
        picture[0, level.goal, 1] = picture[0, int(state["cell"]), 0] = 255
        return picture


class Ring(Domain):
    """A goal somewhere on a ring."""

    domain = "ring"
    level_type = RingLevel
    suites: ClassVar = {"ring": "Any goal."}

    def sample(self, rng):
        return RingLevel(int(rng.integers(1, CELLS)))

    def mutate(self, level, rng):
        return self.sample(rng)

    def make_rules(self):
        return RingRules()

    def rules_for(self, levels):
        return RingRules()

    def suite(self, name, is_validation):
        return HeldOut(self.domain, lambda seed: self.sample(stream(seed, name)), RingRules, episodes=32)


@pytest.mark.slow
def test_it_is_trained_tested_stored_and_replayed(cli, tmp_path, monkeypatch):
    monkeypatch.setitem(DOMAINS, "ring", f"{__name__}:Ring")
    student = (
        "student.slots=16",
        "student.rollout=16",
        "student.sequence=16",
        "student.minibatch=64",
        "student.learning_rate=0.01",
    )
    keys = "levels.name=ring", "teacher.name=dr", "steps=8k", "eval.suites=[ring-val]", "eval.curve_points=0"
    cli("train", "maze", *keys, *student, "--out", "run")
    evaluations = ued.Run(tmp_path / "run").evaluations
    assert evaluations["ring-val"]["summary"]["solved"] > 0.9
    cli("replay", "run", "--suite", "ring-val", "--gif", "game.gif")
    assert (tmp_path / "game.gif").read_bytes().startswith(b"GIF")
