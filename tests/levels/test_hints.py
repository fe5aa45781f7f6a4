"""Hints, in the real game."""

from contextlib import closing

import numpy as np
import pytest
from helpers import ROOT, TINY, floor_of, minihack_world
from tables import ItemTable

import ued
from ued.config import load_config
from ued.config.spaces import make_space
from ued.levels.minihack.floors import DescentLevel
from ued.levels.minihack.hinted import HINT_SETS, Hinted, HintedSpace
from ued.nethack.glyphs import THING, Terrain, Thing
from ued.nethack.start import Hints
from ued.nethack.verbs import PACK_PLACES, Verb

VAULT = ROOT / "examples" / "levels" / "vault.des"
EAST = 2
KEY = ("object", "skeleton key", 3, 1)


def corridor(inside, *things, floors=1):
    wall = "-" * (len(inside) + 2)
    return DescentLevel((floor_of(wall, f"-{inside}-", wall, things=things),) * floors)


@pytest.fixture(scope="module")
def game():
    with closing(minihack_world(1, action_set="items")) as world:
        yield ItemTable(world)


def carried(game):
    """Beside a Valkyrie's four or five."""
    return np.count_nonzero(game["items"][:PACK_PLACES].any(1))


def test_the_way_is_walked_from_its_end_and_what_was_passed_is_carried(game):
    # The cells weigh 1 1 6 1 9 0 1 1: the key adds 5, the brink 8, and nobody begins in lava.
    level = corridor("@....L..>", KEY)
    game.start(level)
    own = carried(game)
    found = []
    for way_left in (0.05, 0.1, 0.11, 0.55, 0.6, 0.61, 0.9, 1.0):
        game.start(Hinted(level, Hints(way_left)))
        found.append((game.position[0], carried(game) - own))
    assert found == [(8, 1), (7, 1), (5, 1), (5, 1), (4, 1), (3, 0), (3, 0), (1, 0)]


def test_things_come_into_the_pack_underfoot_or_near(game):
    level = corridor("@.......=>", ("object", "skeleton key", 8, 1))
    game.start(level)
    own = carried(game)
    game.start(Hinted(level, Hints(things="in the pack")))
    assert carried(game) == own + 1 and not (THING[game["glyphs"]] == Thing.SUPPLY).any()
    game.start(Hinted(level, Hints(things="underfoot")))
    assert carried(game) == own and game["mask"][Verb.PICK_UP]
    game.start(Hinted(level, Hints(things="nearby")))
    assert np.argwhere(THING[game["glyphs"]] == Thing.SUPPLY).tolist() in ([[1, 2]], [[1, 3]], [[1, 4]])


def test_doors_open_and_monsters_go(game):
    level = corridor("@=S.>", ("monster", "minotaur", 4, 1))
    game.start(Hinted(level, Hints(no_monsters=True, open_doors=True)))
    assert game.do(EAST, EAST, EAST, EAST, Verb.DESCEND) == ued.End.SOLVED


def test_water_is_narrowed_and_a_boulder_put_before_it(game):
    level = corridor(".@..}}}.>", ("object", "boulder", 1, 1))
    game.start(Hinted(level, Hints(narrow_water=True, boulder_in_place=True)))
    game.do(EAST, EAST, EAST)
    assert game.position == (5, 1) and THING[game["glyphs"][1, 6]] == Thing.BOULDER
    assert game["terrain"][1, 7] == Terrain.WATER


def test_several_floors_are_cut_short_first():
    level = corridor("@.>", floors=4)
    orders = [Hinted(level, Hints(way_left)).game_order(0) for way_left in (0.1, 0.5, 1.0)]
    assert [(len(texts), start.hints.way_left) for start, texts in orders] == [(1, 0.4), (2, 1), (4, 1)]


@pytest.mark.slow
@pytest.mark.parametrize(
    "levels",
    [VAULT, "MiniHack-Quest-Hard-v0", "MiniHack-Eat-v0", corridor("@..L.>", KEY)],
    ids=["file", "task", "no goal", "object"],
)
def test_every_set_of_hints_starts_and_no_sample_has_any(game, levels):
    space, rng = load_config("puzzles", levels=levels).make_space(), np.random.default_rng(0)
    for seed, recipe in enumerate(space.recipes):
        assert not game.start(space.build(recipe, seed % space.rungs, rng), seed)
        game.act(Verb.WAIT)
    real = space.build(space.targets[0], space.rungs - 1, rng), space.sample(rng), space.held_out(0)
    assert all(level.game_order(0).start.hints is None for level in real)


def test_the_hints_that_are_needed_are_the_fewest_that_get_furthest():
    def needed(**rungs_mastered):
        solved = np.zeros((len(HINT_SETS), HintedSpace.rungs))
        for name, rungs in rungs_mastered.items():
            solved[list(HINT_SETS).index(name), :rungs] = 0.9
        return [name for name, is_needed in HintedSpace.appraise(HintedSpace, solved).items() if is_needed]

    assert needed(**{"no hint": 2, "open doors": 5}) == ["needs a nearer start", "needs open doors"]
    assert needed(**{"things nearby, open doors": 8, "open doors": 8}) == ["needs open doors"]
    assert needed(**{"no hint": 8, "open doors": 8}) == []


@pytest.mark.slow
def test_a_run_towards_a_task_says_so_everywhere_and_resumes(cli, tmp_path):
    keys = *TINY, "levels.name=MiniHack-MultiRoom-N2-v0", "eval.episodes=2", "eval.curve_points=0", "eval.suites=[]"
    done = cli("train", "puzzles", *keys, "--out", "run")
    assert "with no hint" in done.stderr and "needs a nearer start" in done.stderr
    assert "Not held out. The student trained on MiniHack-MultiRoom-N2-v0." in done.stdout
    run = ued.Run(tmp_path / "run")
    assert "Hints that it still needs: a nearer start" in run.report_file.read_text()
    assert all("glyphs" in level for period in run.curriculum["gallery"] for level in period["levels"])
    assert ued.resume(run, steps=2000, progress=False).metrics[-1]["steps"] >= 2000


def test_a_teacher_that_edits_says_when_it_cannot():
    with pytest.warns(UserWarning, match="edits change nothing. teacher.name=frontier"):
        make_space(load_config("puzzles", f"levels.name={VAULT}", "teacher.name=accel"))
