"""Features and verbs are named tables, so a new one changes no stored student."""

from contextlib import closing

import numpy as np
import pytest
from helpers import ROOT, TINY, minihack_world
from tables import ItemTable

import ued
from ued.nethack.glyphs import Terrain
from ued.nethack.interface import Interface
from ued.nethack.verbs import FIRST_PLACE, Verb

LAVA_IN_VIEW = f"{ROOT}/examples/deeper_student.py:lava_in_view"
EAST = 2


def test_the_standard_actions_keep_their_numbers():
    assert (Verb.WAIT, Verb.APPLY, FIRST_PLACE, Interface("items").spec.actions) == (10, 29, 30, 94)


@pytest.mark.slow
def test_features_are_the_last_columns_of_vitals():
    with closing(minihack_world(1, action_set="items", features=["carries_digger", LAVA_IN_VIEW])) as world:
        game = ItemTable(world)
        game.begin("@.LLLL>", pack=("pick-axe",))
        assert len(game["vitals"]) == 151 and game["vitals"][-2:].tolist() == [255, 51]
        game.begin()
        assert game["vitals"][-2:].tolist() == [0, 0]


@pytest.mark.slow
def test_a_students_own_feature_is_run_only_when_it_is_named(tmp_path):
    run = ued.train("lava", *TINY, f"features={LAVA_IN_VIEW}", out=tmp_path / "run", progress=False)
    keys = {"suite": "lava-val", "episodes": 2, "workers": 1}
    with pytest.raises(ued.InputError, match="lava_in_view"):
        ued.evaluate(run.path, **keys)
    assert ued.evaluate(run.path, features=[LAVA_IN_VIEW], **keys)["summary"]["episodes"] == 2


def out_of_bounds(game):
    return game.vitals[10_000]


def not_a_number(game):
    return "much"


@pytest.mark.slow
@pytest.mark.parametrize("feature", [out_of_bounds, not_a_number, "carries_diger", np.sum])
def test_a_faulty_feature_is_named(feature, tmp_path):
    with pytest.raises(ued.UedError, match="feature"):
        ued.train("lava", *TINY, features=[feature], out=tmp_path / "run", progress=False)


def test_the_first_rules_are_refused_for_new_work(tmp_path):
    with pytest.raises(ued.InputError, match="rules"):
        ued.train("lava", *TINY, "rules=1", out=tmp_path / "run")
    with pytest.raises(ued.InputError, match="rules"):
        ued.evaluate("random", "lava-val", rules=1)
    assert not (tmp_path / "run").exists()


@pytest.mark.slow
def test_a_later_verb_comes_after_the_places_and_must_be_named():
    with closing(minihack_world(1, action_set="items", verbs=["standard", "close"])) as world:
        game = ItemTable(world)
        game.begin("@..>")
        assert Verb.CLOSE == 94 and len(game["mask"]) == 95 and not game["mask"][Verb.CLOSE]
        game.begin("@'.>")
        while game["terrain"][1, 2] == Terrain.OPEN_DOOR:  # a door may resist
            game.do(Verb.CLOSE)
            assert game.allowed == [EAST]
            game.do(EAST)
        assert game["terrain"][1, 2] == Terrain.CLOSED_DOOR and game.message.endswith("The door closes.")
