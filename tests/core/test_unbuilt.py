"""Levels that are built where they are played."""

import numpy as np
import pytest
from helpers import TINY
from loops import open_loop

import ued
from ued.core.unbuilt import Unbuilt, defer_building
from ued.io.state import load_state, save_state
from ued.levels.minihack.puzzles import Puzzles
from ued.levels.mix import Mix
from ued.teachers.randomisation import DomainRandomisation
from ued.worlds.traits import fingerprint


class OwnSpace(Puzzles):
    pass


class OwnTeacher(DomainRandomisation):
    pass


def first_level(make_teacher, space):
    teacher = make_teacher(space, np.random.default_rng(0))
    defer_building(teacher, space)
    return teacher.propose(1)[0].level


def test_a_users_own_class_is_always_given_real_levels():
    assert isinstance(first_level(DomainRandomisation, Mix([Puzzles()])), Unbuilt)
    assert not isinstance(first_level(OwnTeacher, Puzzles()), Unbuilt)
    assert not isinstance(first_level(DomainRandomisation, Mix([Puzzles(), OwnSpace()])), Unbuilt)


def test_a_checkpoint_holds_the_level_and_not_its_seed():
    unbuilt = first_level(DomainRandomisation, Puzzles())
    assert load_state(*save_state([unbuilt]), None) == [unbuilt.level]


@pytest.mark.slow
def test_actors_tell_the_facts_of_the_level_that_the_parent_would_have_built():
    with open_loop("frontier", *TINY) as loop:
        levels = [result.task.level for _ in range(3) for result in loop.run_round(10**9).results]
    assert len(levels) > 10 and not any(level._level for level in levels)
    assert all(level.facts.fingerprint == fingerprint(level.level) for level in levels)


@pytest.mark.slow
def test_one_seed_gives_one_student_whoever_builds_the_levels(tmp_path):
    def trained(name, *keys, **more):
        return ued.train("frontier", *TINY, "student.anneal=false", *keys, out=tmp_path / name, progress=False, **more)

    whole = trained("whole")
    resumed = ued.resume(trained("half", "steps=700", "workers=2"), steps=1500, progress=False)
    assert resumed.weights_digest == whole.weights_digest
    assert resumed.fingerprints_file.read_bytes() == whole.fingerprints_file.read_bytes()
