"""Loading is strict, and what our own classes store is declared, so that a refactoring cannot silently lose it."""

import json

import numpy as np
import pytest
from helpers import QUICK_START, episode

import ued
from ued.config import load_config
from ued.core.saved import CLASSES, DECLARATIONS, Declaration
from ued.io.state import load_state, save_state
from ued.teachers import TEACHERS
from ued.teachers.buffer import LevelBuffer
from ued.teachers.scores import l1_value_loss
from ued.testing import StandInStudent


def new_buffer():
    return LevelBuffer(l1_value_loss, 3, 1.0, 0.1)


@pytest.fixture
def saved():
    buffer = new_buffer()
    buffer.offer("level", [episode([2], [0])])
    tree, arrays = save_state(buffer)
    return json.loads(json.dumps(tree)), arrays


def test_state_follows_an_attribute_and_a_class_that_are_renamed(saved, monkeypatch):
    class Moved:
        pass

    monkeypatch.setitem(CLASSES, "level-buffer", Moved)
    fields = DECLARATIONS[LevelBuffer].fields | {"scores": "priorities"}
    monkeypatch.setitem(DECLARATIONS, Moved, Declaration("level-buffer", fields))
    assert load_state(*saved, None).priorities[0] == 2


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda tree: tree["declared"].remove("scores"), "only LevelBuffer has 'scores'"),
        (lambda tree: tree["declared"].append("ages"), "only the checkpoint has 'ages'"),
        (lambda tree: tree.update(tag="level-heap"), "has no 'level-heap'"),
    ],
)
def test_state_that_does_not_fit_is_refused(saved, change, message):
    change(saved[0])
    with pytest.raises(ued.InputError, match=message):
        load_state(*saved, new_buffer())


def test_a_declared_attribute_that_was_renamed_cannot_be_saved():
    buffer = new_buffer()
    buffer.priorities = vars(buffer).pop("_scores")
    with pytest.raises(ued.InputError, match="declares '_scores'"):
        save_state(buffer)


def test_a_users_renamed_attribute_is_refused_and_a_new_one_is_warned_of():
    class Own:
        def __init__(self, **attributes):
            vars(self).update(attributes)

    saved = save_state(Own(wins=3))
    with pytest.raises(ued.InputError, match="now has 'victories', and the checkpoint has 'wins'"):
        load_state(*saved, Own(victories=0))
    with pytest.warns(UserWarning, match="losses is not in the checkpoint"):
        assert vars(load_state(*saved, Own(wins=0, losses=0))) == {"wins": 3, "losses": 0}


def nodes_of(tree):
    if isinstance(tree, dict):
        yield tree
    for child in tree.values() if isinstance(tree, dict) else tree if isinstance(tree, list) else ():
        yield from nodes_of(child)


@pytest.mark.slow
@pytest.mark.parametrize("name", TEACHERS)
def test_a_built_in_teacher_stores_only_what_it_declares(name):
    preset = "puzzles" if name == "frontier" else "dungeon"
    config, rng = load_config(preset, f"teacher.name={name}", *QUICK_START.get(name, ())), np.random.default_rng(0)
    teacher, student = config.make_teacher(config.make_space(), rng), StandInStudent(lambda level: 0.5, 0.5)
    for _ in range(4):
        teacher.observe([student.play(task, rng) for task in teacher.propose(6)[1:]])
    ours = [node for node in nodes_of(save_state(teacher)[0]) if str(node.get("class")).startswith("ued.")]
    assert ours
    for node in ours:
        assert "tag" in node, node["class"]
        assert set(node.get("attributes", ())) == set(node.get("declared", ())), node["class"]
