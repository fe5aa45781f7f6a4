"""The recipes and rungs of the compiled worlds."""

import numpy as np
import pytest

import ued
from ued.core.abilities import check_graded
from ued.levels.boxworld import BoxWorld
from ued.levels.boxworld.level import COLOURS, GEM
from ued.levels.boxworld.puzzle import is_withheld
from ued.levels.maze import Maze
from ued.levels.maze.detours import place_walls
from ued.levels.skirmish import Skirmish
from ued.levels.skirmish.space import is_held_out


def built(space, recipe, rung, count=40):
    rng = np.random.default_rng(0)
    return [space.build(recipe, rung, rng) for _ in range(count)]


def colours_of(levels):
    return {box.content for level in levels for box in level.solution + level.distractors} - {GEM}


def test_walls_go_across_the_route_and_never_close_it():
    # From the top left to the top right, each wall takes the middle of the route. The third would close it.
    assert place_walls(3, 0, 2, np.full(3, 0.5), 3).astype(int).tolist() == [[0, 1, 0], [0, 1, 0], [0, 0, 0]]
    assert np.flatnonzero(place_walls(3, 0, 2, np.array([0.5, 0.99, 0.0]), 0)).tolist() == [4, 8]


def test_a_mazes_route_grows_with_its_rung_and_it_has_no_more_walls_than_its_recipe():
    space = Maze(walls=25)
    assert space.recipes == [("walls", 13), ("walls", 25), ("walls", 50), ("walls", 75)]
    rungs = [built(space, ("walls", 25), rung, 200) for rung in range(space.rungs)]
    routes = [np.mean([level.fewest_steps for level in levels]) for levels in rungs]
    assert routes == sorted(routes) and routes[-1] > 2 * routes[0]
    assert max(level.walls().sum() for levels in rungs for level in levels) == 25


@pytest.mark.parametrize(
    "space", [Maze(3, walls=90), Maze(3, walls=0), Maze(40, walls=900)], ids=["crowded", "empty", "large"]
)
def test_crowded_and_empty_mazes_can_be_solved_on_every_rung(space):
    check_graded(space, "a test")
    for rung in range(space.rungs):
        assert all(level.fewest_steps for level in built(space, space.recipes[-1], rung, 5))


def test_mazes_from_a_file_have_no_recipes(tmp_path):
    (tmp_path / "mine.txt").write_text(">.G")
    with pytest.raises(ued.InputError, match="needs a level space with `recipes`"):
        ued.train("maze", "teacher.name=frontier", f"levels.name={tmp_path}/mine.txt", out=tmp_path / "run")


def test_box_worlds_recipes_fit_its_room_and_its_colours_grow_with_the_rung():
    space = BoxWorld(5, margin=False)
    assert len(space.recipes) == 5 + 4 + 3 + 2
    for boxes, distractors in space.recipes:
        for rung in (0, space.rungs - 1):
            for level in built(space, (boxes, distractors), rung, 4):
                assert f"{level.length} " in boxes and f"{len(level.distractors)} " in distractors
                assert not any(is_withheld(box.lock, box.content) for box in level.solution[1:])
    palettes = [colours_of(built(space, ("2 boxes", "1 distractor"), rung, 80)) for rung in range(space.rungs)]
    assert list(map(len, palettes)) == [3, 4, 6, 9, 13, COLOURS] and palettes == sorted(palettes)


def test_a_puzzle_spreads_over_a_large_room_as_the_rungs_rise():
    space = BoxWorld(10, margin=False)

    def cells_of(level):
        return np.array([level.start, *(cell for box in level.solution + level.distractors for cell in box.cells)])

    def widest(recipe, rung):
        return max(1 + np.ptp(cells_of(level), axis=0).max() for level in built(space, recipe, rung))

    short, crowded = ("2 boxes", "1 distractor"), ("4 boxes", "4 distractors")
    assert [widest(short, rung) for rung in range(space.rungs)] == [5, 6, 7, 8, 9, 10]
    assert widest(crowded, 0) == 8  # the least that holds nine boxes
    first = built(space, short, 0)
    assert {level.size for level in first} == {10}
    assert np.ptp(np.concatenate(list(map(cells_of, first))), axis=0).tolist() == [9, 9]  # it lies anywhere


def test_the_longest_chains_are_built_from_the_fewest_colours():
    space = BoxWorld(16, min_length=12, max_length=12, backward=2, branch_length=2)
    for recipe in space.recipes:
        assert {level.length for level in built(space, recipe, 0, 3)} == {12}


@pytest.mark.slow
def test_a_battle_has_its_recipes_kind_and_odds_and_its_rungs_size():
    space = Skirmish(2, 6)
    for odds, enemies in (("fewer enemies", 4), ("as many enemies", 5), ("more enemies", 6)):
        for battle in built(space, ("zealot", odds), 3):
            assert (len(battle.allies), len(battle.enemies), battle.allies[0].kind) == (5, enemies, "zealot")
    assert not any(map(is_held_out, built(space, ("marine", "as many enemies"), 1, 200)))
    assert not any(map(is_held_out, built(space, ("marine", "more enemies"), 3, 200)))
