import hashlib
import json
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from helpers import VALID_DES, drawn, hall
from hypothesis import given
from hypothesis import strategies as st
from nle import nethack

import ued
from ued import InputError, LevelError
from ued.benchmarks.lava import crossing_level, lava_level, tiled_level
from ued.benchmarks.speed import stock_minihack
from ued.config.components import component
from ued.config.plugins import SPACE
from ued.levels.minihack.bestiary import measure
from ued.levels.minihack.dungeon import Dungeon
from ued.levels.minihack.grids import Lava, LavaGrid, Maze
from ued.levels.minihack.level import GridLevel
from ued.levels.minihack.skills import Skills
from ued.nethack.actions import Action
from ued.nethack.glyphs import BLANK, SPECIES, TERRAIN, THING, Terrain, Thing
from ued.nethack.record import Status

SPACES = {"dungeon": Dungeon(mines=0.3, favour=0.5, secrecy=2), "small": Dungeon(20, 10)}
SPACES |= {"lava": Lava(), "maze": Maze(), "skills": Skills()}
ROCK = {Terrain.WALL, Terrain.UNKNOWN}  # the game draws buried walls as stone
GROUND = {
    **dict.fromkeys("-S", ROCK),
    **dict.fromkeys(" H", {Terrain.UNKNOWN}),  # noqa: RUF024
    ".": {Terrain.FLOOR},
    "#": {Terrain.CORRIDOR},
    ":": {Terrain.DOORWAY},
    "'": {Terrain.OPEN_DOOR},
    "+": {Terrain.CLOSED_DOOR},
    "=": {Terrain.CLOSED_DOOR},
    "L": {Terrain.LAVA},
    "}": {Terrain.WATER},
}


def some_level(space, seed, origin, edits):
    rng = np.random.default_rng(seed)
    level = (
        space.design(rng.integers(space.design_choices).tolist()) if origin == "build" else getattr(space, origin)(rng)
    )
    for _ in range(edits):
        level = space.mutate(level, rng)
    return level


ORIGINS = {
    "seed": st.integers(0, 10**6),
    "origin": st.sampled_from(["sample", "simplest", "build"]),
    "edits": st.integers(0, 40),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", SPACES)
@given(**ORIGINS)
def test_the_played_map_equals_the_level(trial, name, seed, origin, edits):
    level = some_level(SPACES[name], seed, origin, edits)
    glyphs = trial.reveal(replace(level, hero=replace(level.hero, pet=False)), seed)
    things = {(thing.x, thing.y): thing for thing in level.things}
    assert (glyphs[len(level.rows) :] == BLANK).all() and (glyphs[:, level.width :] == BLANK).all()
    for y, row in enumerate(level.rows):
        for x, tile in enumerate(row):
            glyph, thing = glyphs[y, x], things.get((x, y))
            if (x, y) == level.start:
                assert nethack.permonst(SPECIES[glyph] - 1).mname == "valkyrie"
            elif (x, y) == level.stairs:
                assert TERRAIN[glyph] == Terrain.STAIRS_DOWN
            elif thing is None:
                assert TERRAIN[glyph] in GROUND[tile] and THING[glyph] == Thing.NOTHING, (x, y)
            elif thing.kind == "monster":
                assert nethack.permonst(SPECIES[glyph] - 1).mname == thing.name
            elif thing.kind == "trap":
                # Dart and arrow traps may lie under an earlier victim's things.
                assert TERRAIN[glyph] == Terrain.TRAP or THING[glyph] != Thing.NOTHING
            else:
                assert nethack.glyph_is_object(glyph)
                assert (THING[glyph] == Thing.BOULDER) == (thing.name == "boulder")


@pytest.mark.slow
@pytest.mark.parametrize("name", ["dungeon", "small", "skills"])
@given(**ORIGINS)
def test_levels_are_solvable_values_that_survive_json(name, seed, origin, edits):
    level = some_level(SPACES[name], seed, origin, edits)
    assert level.path_length is not None
    again = GridLevel.from_json(json.loads(json.dumps(level.to_json())))
    assert again == level == some_level(SPACES[name], seed, origin, edits)
    assert hash(again) == hash(level)


def test_dungeon_edits_are_small_and_go_both_ways():
    space, rng, changes, changed_cells = Dungeon(), np.random.default_rng(0), set(), []
    for _ in range(60):
        parent = space.sample(rng)
        for _ in range(10):
            child = space.mutate(parent, rng)
            assert child != parent
            changes |= {(key, np.sign(value - measure(parent)[key])) for key, value in measure(child).items()}
            changed_cells.append(sum(a != b for a, b in zip("".join(parent.rows), "".join(child.rows), strict=True)))
    assert {(key, sign) for key in ("path_length", "rooms", "danger", "hidden") for sign in (-1, 1)} <= changes
    assert np.median(changed_cells) <= 1


def test_the_dungeon_has_everything_that_it_promises():
    rng = np.random.default_rng(0)
    levels = [Dungeon().sample(rng) for _ in range(200)]
    assert set("".join(row for level in levels for row in level.rows)) == set(" -.#H:'+=S")
    assert {thing.kind for level in levels for thing in level.things} == {"monster", "object", "trap", "gold"}
    assert {"boulder", "food ration", "newt", "soldier ant"} <= {t.name for level in levels for t in level.things}
    assert {len(level.rooms) for level in levels} == set(range(1, 10))
    assert (
        {room.lit for level in levels for room in level.rooms} == {level.hero.pet for level in levels} == {True, False}
    )
    assert min(level.hero.health for level in levels) < 50 and min(level.hero.nutrition for level in levels) < 50


def test_most_random_lava_levels_are_deadly_and_edits_add_and_remove_lava():
    space, rng = Lava(), np.random.default_rng(0)
    levels = [space.sample(rng) for _ in range(300)]
    assert np.mean([level.path_length is None for level in levels]) > 0.6
    assert {measure(space.mutate(level, rng))["danger"] - measure(level)["danger"] for level in levels} == {-1, 0, 1}
    assert all(lava_level(seed).path_length >= 7 for seed in range(30))


def test_accels_lava_grid_and_its_tests_have_the_papers_tiles():
    def tiles(level):
        assert (level.width, len(level.rows)) == (9, 9)  # with the wall
        return "".join(level.rows).count("L")

    space, rng = LavaGrid(), np.random.default_rng(0)
    assert {tiles(space.sample(rng)) for _ in range(300)} == set(range(21))
    assert [{tiles(tiled_level(count, seed)) for seed in range(20)} for count in (0, 10, 20)] == [{0}, {10}, {20}]
    crossings = {crossing_level(seed) for seed in range(400)}
    assert len(crossings) == 2 * 3 * 7  # ways, lines and fords
    assert all((tiles(level), level.start, level.stairs) == (6, (1, 1), (7, 7)) for level in crossings)
    assert all(level.path_length for level in crossings)
    with pytest.raises(ued.InputError, match="holds at most 7"):
        LavaGrid(size=3)


@pytest.mark.parametrize(
    ("rows", "length"),
    [
        (["-----", "-@..-", "-..>-", "-----"], 2),
        (["-----", "-@L>-", "-----"], None),
        (["-----", "-@-.-", "-.:>-", "-----"], 2),  # an empty doorway may be entered diagonally
        (["-----", "-@-.-", "-.S>-", "-----"], 3),  # a door may not
        (["-------", "-@0..>-", "-------"], None),  # the boulder ends on the stairs
        (["-------", "-@0..>-", "----.--", "-------"], 4),
        (["-------", "-@0...-", "---->--", "-------"], 3),
        (["------", "-@0}>-", "------"], 3),
        (["-------", "-@0}}>-", "-------"], None),
        (["-------", "-@00.>-", "-------"], None),
    ],
)
def test_shortest_paths_by_hand(rows, length):
    assert drawn(*rows).path_length == length


def test_measures_by_hand():
    things = [("monster", "jackal", 2, 1), ("monster", "dwarf", 3, 1), ("trap", "pit", 4, 1)]
    expected = {"path_length": 5, "solvable": True, "rooms": 1, "danger": 1 + 4 + 1, "hidden": 1}
    assert measure(hall("@...H>", things=things)) == expected


def test_bad_levels_are_refused_up_front():
    with pytest.raises(LevelError, match="at most 76×21"):
        hall("@" + "." * 75 + ">")
    with pytest.raises(InputError, match=r"levels\.height=22"):
        component(SPACE, {"name": "dungeon", "height": 22}, "levels")
    with pytest.raises(LevelError, match="open ground"):
        hall("@>", things=[("monster", "newt", 0, 0)])
    with pytest.raises(LevelError, match="not something"):
        hall("@.>", things=[("monster", 'newt", (1,1)\nMONSTER: "Medusa', 2, 1)])


def test_a_mix_follows_its_weights_and_edits_with_the_right_space(table):
    keys = {"name": "mix", "spaces": [{"name": "lava", "size": 4}, "skills"], "weights": [3, 1]}
    space, rng = component(SPACE, keys, "levels")(), np.random.default_rng(0)
    levels = [space.mutate(space.sample(rng), rng) for _ in range(200)]
    assert np.mean([level.width == 6 for level in levels]) == pytest.approx(0.75, abs=0.08)
    assert all((level.width == 6) == (level.space == 0) for level in levels)
    assert table.start(space.design(rng.integers(space.design_choices).tolist())) == {}


def test_stock_minihack_plays_every_spaces_levels(table):
    with closing(stock_minihack(VALID_DES)) as stock:
        for space in SPACES.values():
            level = some_level(space, 0, "sample", 3)
            stock.update(level.to_des())
            stock.seed(4, 4, False)
            table.start(level.to_des(), 4)
            observation, _ = stock.reset()
            assert tuple(observation["blstats"][:2]) == level.start
            assert np.array_equal(observation["glyphs"], table["glyphs"])


def samples(space, count=200):
    rng = np.random.default_rng(0)
    return [space.sample(rng) for _ in range(count)]


def test_a_seed_gives_the_dungeons_that_it_gave_in_earlier_releases():
    """A stored run's suite `unseen` is drawn again from its seeds."""
    space, rng = Dungeon(), np.random.default_rng(1)
    levels = [level for sample in samples(space) for level in (sample, space.mutate(sample, rng))]
    text = json.dumps([(level.to_json(), level.path_length) for level in levels])
    assert hashlib.sha256(text.encode()).hexdigest()[:16] == "20f18201e4bf05bc"


def test_mines_hold_gnomes_and_dwarves_within_the_difficulty():
    def monsters(space):
        return [thing.name for level in samples(space) for thing in level.things if thing.kind == "monster"]

    assert np.mean([name.startswith(("gnome", "dwarf")) for name in monsters(Dungeon(mines=1))]) > 0.7
    assert {name for name in monsters(Dungeon(mines=1, max_difficulty=3)) if name.endswith(("lord", "king"))} == set()
    assert monsters(Dungeon(mines=1, max_difficulty=0)) == []


@pytest.mark.slow
def test_secrecy_scales_the_hidden_ways():
    none, usual, many = (sum(measure(level)["hidden"] for level in samples(Dungeon(secrecy=s))) for s in (0, 1, 3))
    assert none == 0 and many / usual == pytest.approx(3, rel=0.3)


@pytest.mark.parametrize(("favour", "least", "most"), [(0, 2, 20), (1, 40, 40)])
def test_a_favoured_heros_first_prayer_is_heard(table, favour, least, most):
    heard = 0
    for level in samples(Dungeon(favour=favour), 40):
        table.start(hall("@>", hero=replace(level.hero, health=10, nutrition=900, pet=False)))
        table.act(Action.PRAY)
        heard += table["status"][Status.HIT_POINTS] >= table["status"][Status.MAX_HIT_POINTS]
    assert least <= heard <= most
