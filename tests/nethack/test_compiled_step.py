from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from helpers import SPECS
from oracle import PlainGame

from ued.core.world import RUNNING
from ued.levels.minihack.dungeon import Dungeon
from ued.nethack.goals import Reward
from ued.nethack.interface import Interface
from ued.nethack.native.compiler import Compiler, minihack_archive
from ued.nethack.play.controls import CONTROLS
from ued.nethack.play.game import Game
from ued.nethack.record import RECORD
from ued.nethack.start import Hero, Start
from ued.worlds import orders

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("actions", ["compact", "keyboard"])
@pytest.mark.parametrize("world", ["minihack", "nethack"])
def test_the_compiled_step_plays_as_the_plain_one(world, actions):
    rng, records, controls = np.random.default_rng(0), np.zeros(2, RECORD), np.zeros(2, CONTROLS)
    rules = minihack_archive() if world == "minihack" else None, Interface(actions), Reward()
    fields, ends = [*SPECS[actions].observation, "heard", "end", "cause"], set()
    with (
        closing(Game(records[:1], controls[:1], *rules)) as compiled,
        closing(PlainGame(records[1:], controls[1:], *rules)) as plain,
    ):
        for seed in range(25):
            start = Start(seed, 0, hero=Hero(pet=True), character="random")
            if world == "minihack":
                start = orders.compiled(orders.order_for(Dungeon().sample(rng), seed, orders.GameRecipe()), Compiler())
            for game in (compiled, plain):
                game.start(replace(start, max_steps=150))
            while records["end"][0] == RUNNING:
                # Mostly what is allowed, so that the hero gets about, and otherwise anything.
                allowed = np.flatnonzero(records["mask"][0])
                action = rng.choice(allowed) if rng.random() < 0.7 else rng.integers(SPECS[actions].actions)
                compiled.replay([action])
                plain.act(action)
                assert [field for field in fields if records[field][0].tobytes() != records[field][1].tobytes()] == []
            ends.add(records["end"][0])
    assert len(ends) > 1
