"""A level writes the very file that NetHack's compiler makes of its text."""

from dataclasses import replace

import numpy as np
import pytest
from helpers import floor_of, hall

from ued.config import load_config
from ued.levels.minihack.descent.stock import monsters
from ued.levels.minihack.floors import DescentLevel
from ued.levels.minihack.level import GridLevel
from ued.nethack.native.compiler import Compiler
from ued.nethack.objects import BLESSINGS, item_kinds


def assert_as_compiled(levels):
    orders, compiler = [level.game_order(0) for level in levels], Compiler()
    compiler.prepare(text for order in orders for text in order.texts)
    for start, texts in orders:
        assert [start.level, *(start.floors.below if start.floors else ())] == list(map(compiler.compile, texts))


@pytest.mark.parametrize("space", ["descent", "puzzles", "dungeon", "lava", "minihack-maze"])
def test_sampled_levels(space):
    rng, made = np.random.default_rng(0), load_config("descent", levels=space).make_space()
    assert_as_compiled([made.sample(rng) for _ in range(80)])


def test_expeditions():
    rng, space = np.random.default_rng(0), load_config("frontier-gpu").make_space().spaces[0]
    assert_as_compiled([space.sample(rng) for _ in range(4)])


def test_every_monster_and_item():
    rows = "-----", "-@.>-", "-----"
    names = [*item_kinds(), *(f"{blessing} dagger" for blessing in BLESSINGS)]
    things = [*(("object", name, 2, 1) for name in names), *(("monster", name, 2, 1) for name in monsters()[0])]
    things += [(kind, "random", 2, 1) for kind in ("monster", "object", "trap")]
    short_names = [("object", kind.short_name, 2, 1) for kind in item_kinds().values()]
    assert_as_compiled([DescentLevel((floor_of(*rows, things=things),)), hall("@.>", things=short_names)])


def test_a_strange_name_and_a_users_own_text_are_left_to_the_compiler():
    class Annotated(GridLevel):
        def to_des(self):
            return super().to_des() + 'MESSAGE: "Hello"\n'

    plain = hall("@.>")
    strange = replace(plain, things=(("monster", "JACKAL", 2, 1),))
    for level in (strange, Annotated(plain.rows, plain.start, plain.stairs)):
        assert level.game_order(0).uncompiled == (level.to_des(),)
