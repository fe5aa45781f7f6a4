"""The space `puzzles`, in the real game."""

import json
from collections import Counter
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from helpers import minihack_world
from tables import ItemTable

import ued
from ued.config import load_config
from ued.levels.minihack.des import load_levels
from ued.levels.minihack.puzzles import Puzzle, Puzzles
from ued.levels.mix import Mix
from ued.nethack.actions import DX, DY
from ued.nethack.objects import item_kinds
from ued.nethack.verbs import FIRST_PLACE, Verb

SPACE = Puzzles()
OBSTACLES = sorted({obstacle for obstacle, _ in SPACE.recipes})


@pytest.fixture(scope="module")
def game():
    with closing(minihack_world(1, action_set="items")) as world:
        yield ItemTable(world)


@pytest.mark.slow
def test_it_pairs_every_obstacle_with_every_item_and_samples_them_evenly():
    items = {item for _, item in SPACE.recipes}
    assert len(SPACE.recipes) == len(OBSTACLES) * len(items) == 8 * 237
    assert {name for name, kind in item_kinds().items() if kind.symbol == "/" and "wand of" in name} <= items
    rng = np.random.default_rng(0)
    drawn = Counter((level.obstacle, level.rung) for level in (SPACE.sample(rng) for _ in range(2400)))
    assert len(drawn) == 48 and 25 < min(drawn.values()) < max(drawn.values()) < 80


@pytest.mark.parametrize("obstacle", OBSTACLES)
def test_the_item_never_changes_the_level(obstacle):
    for rung in range(SPACE.rungs):
        first, second = (
            SPACE.build((obstacle, f"ring of {power}"), rung, np.random.default_rng(rung)).to_des().replace(power, "it")
            for power in ("levitation", "hunger")
        )
        assert first == second


@pytest.mark.slow
@pytest.mark.parametrize("obstacle", OBSTACLES)
def test_every_rung_starts_and_is_stored_whole(game, obstacle):
    rng = np.random.default_rng(0)
    for seed in range(5 * SPACE.rungs):
        level = SPACE.build((obstacle, SPACE.recipes[rng.integers(237)][1]), seed % SPACE.rungs, rng)
        assert not game.start(level, seed) and game.position == level.start
        assert Puzzle.from_json(json.loads(json.dumps(level.to_json()))) == level
    (exported,) = load_levels(level.to_des())
    assert exported.game_order(0).start == replace(level.game_order(0).start, position=None, level=None)


def walk_to_the_stairs(game, level):
    for _ in range(level.max_steps):
        way = tuple(np.sign(np.subtract(level.floors[0].stairs, game.position)))
        if end := game.act(list(zip(DX, DY, strict=True)).index(way)):
            return end


@pytest.mark.slow
@pytest.mark.parametrize("obstacle", ["lava", "rock", "strong door", "bars", "foe"])
def test_walking_alone_passes_no_obstacle_but_a_foe_by_rare_luck(game, obstacle):
    wins = 0
    for seed in range(30):
        level = SPACE.build((obstacle, "tin opener"), 0, np.random.default_rng(seed))
        game.start(level, seed)
        wins += walk_to_the_stairs(game, level) == ued.End.SOLVED
    assert wins <= (3 if obstacle == "foe" else 0)


def test_a_hero_who_floats_over_lava_wins_by_arriving(game):
    for seed in range(10):
        level = SPACE.build(("lava", "ring of levitation"), 0, np.random.default_rng(seed))
        game.start(level, seed)
        place = np.flatnonzero(game["item_kinds"] == item_kinds()["ring of levitation"].number)
        game.do(Verb.PUT_ON, FIRST_PLACE + place[0])
        assert walk_to_the_stairs(game, level) == ued.End.SOLVED and game.step.rewards[0] == 1


def test_an_unknown_item_is_named():
    with pytest.raises(ued.InputError, match="Did you mean 'wand of cold'"):
        Puzzles(items=["wand of clod"])


def test_a_mix_makes_a_plain_recipe_of_a_space_without_rungs():
    mix, rng = load_config("frontier").make_space(), np.random.default_rng(0)
    assert mix.recipes == ["descent", *SPACE.recipes] and mix.plain_recipes == ["descent"]
    assert len(mix.build("descent", 0, rng).floors) >= 5
    assert mix.build(("bars", "mirror"), 4, rng).rung == 4
    assert Mix(mix.spaces[:1]).recipes is None
