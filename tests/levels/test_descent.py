"""Levels of several floors, and the space `descent`."""

import json
from collections import Counter
from contextlib import closing, suppress
from dataclasses import replace

import numpy as np
import pytest
from helpers import TINY, floor_of, hall, minihack_world
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from nle import nethack
from PIL import Image
from tables import Table

import ued
from ued.core import End
from ued.core.choices import as_the_space_would
from ued.levels.minihack.des import load_levels
from ued.levels.minihack.descent import Descent, gates, stock
from ued.levels.minihack.draft import NoRoom
from ued.levels.minihack.floors import DescentLevel
from ued.levels.minihack.level_file import SHOP
from ued.levels.minihack.tiles import DOORS
from ued.nethack.actions import Action
from ued.nethack.glyphs import SPECIES, TERRAIN, THING, Terrain, Thing, glyph_of_monster
from ued.nethack.goals import Reward
from ued.nethack.native.compiler import Compiler
from ued.nethack.objects import item_kinds
from ued.nethack.play.options import ROLES
from ued.nethack.record import Status
from ued.nethack.start import Hero

COMPILER = Compiler()

SPACE = Descent()
SHORT = floor_of("-----", "-@.>-", "-----")
WALK = Action.EAST, Action.EAST, Action.DESCEND
GROUND = {
    " ": (Terrain.UNKNOWN,),
    "H": (Terrain.UNKNOWN, Terrain.CORRIDOR),
    "-": (Terrain.WALL, Terrain.UNKNOWN),  # a wall with rock on all sides is not drawn
    "S": (Terrain.WALL, Terrain.CLOSED_DOOR),
    **dict.fromkeys("+=", (Terrain.CLOSED_DOOR,)),
    ".": (Terrain.FLOOR,),
    "#": (Terrain.CORRIDOR,),
    ":": (Terrain.DOORWAY,),
    "'": (Terrain.OPEN_DOOR,),
    "L": (Terrain.LAVA,),
    "}": (Terrain.WATER,),
}


def with_trap(name):
    return floor_of("-----", "-@.>-", "-----", things=[("trap", name, 2, 1)])


def test_floors_are_one_game_that_pays_for_each():
    level = DescentLevel((SHORT,) * 3, depth=7, hero=Hero(experience=4, health=50))
    with closing(minihack_world(1, reward=Reward(goal=10, depth=1))) as world:
        table = Table(world)
        table.start(level)
        hit_points, seen = table["status"][Status.HIT_POINTS], []
        for _ in level.floors:
            seen.append(table["status"][Status.DEPTH])
            seen += [table.act(*WALK), table.step.rewards[0]]
        assert seen == [7, 0, 1, 8, 0, 1, 9, End.SOLVED, 11]
        assert hit_points <= table["status"][Status.HIT_POINTS] <= hit_points + 1
        assert table["status"][[Status.EXPERIENCE_LEVEL, Status.TURN]].tolist() == [4, pytest.approx(9, abs=2)]


def test_a_level_of_one_floor_is_as_it_was_after_one_of_many(table):
    table.start(DescentLevel((SHORT,) * 2, depth=5))
    table.start(hall("@.>"))
    assert table["status"][Status.DEPTH] == 1 and table.act(*WALK) == End.SOLVED


@pytest.mark.parametrize("trap", ["hole", "trap door"])
def test_a_fall_leads_to_the_next_floor(table, trap):
    """In NetHack itself, one fall in four goes further."""
    depths = Counter()
    for seed in range(30):
        table.start(DescentLevel((with_trap(trap), *[SHORT] * 4), depth=3), seed)
        table.act(Action.EAST)
        depths[table["status"][Status.DEPTH]] += 1
    assert depths[4] >= 12 and set(depths) <= {3, 4}


def test_a_level_teleporter_stays_within_the_level(table):
    depths = set()
    for seed in range(25):
        table.start(DescentLevel((SHORT, with_trap("level teleport"), SHORT, SHORT), depth=6), seed)
        assert not table.act(*WALK, Action.EAST)
        depths.add(table["status"][Status.DEPTH])
    assert depths == {6, 7, 8}  # it fails one time in five


@pytest.mark.parametrize("monsters_arrive", [False, True])
def test_monsters_arrive_only_if_the_level_says_so(table, monsters_arrive):
    room = floor_of("-" * 12, "-@.........-", "-.........>-", "-" * 12)  # dark, since none appears in sight
    table.start(DescentLevel((replace(room, rooms=()),), monsters_arrive=monsters_arrive))
    met = 0
    for _ in range(40):
        if not table.act(Action.SEARCH):
            met += np.count_nonzero(THING[table["glyphs"]] == Thing.MONSTER) > 1
    assert (met > 0) == monsters_arrive


def test_patience_is_renewed_by_each_new_depth(table):
    table.start(DescentLevel((SHORT,) * 3, patience=5))
    assert not table.act(Action.WAIT, *WALK, *[Action.WAIT] * 4)
    assert table.act(Action.WAIT) == End.TIMED_OUT


@pytest.mark.parametrize("role", ROLES)
def test_any_role_starts_with_its_pack(table, role):
    assert not table.start(DescentLevel((SHORT,), character=role, pack=("boomerang",), hero=Hero(experience=3)))
    assert nethack.permonst(table["glyphs"][1, 1]).mname[:3] == role[:3]
    assert nethack.GLYPH_OBJ_OFF + item_kinds()["boomerang"].number in table["inventory"]


def test_a_pack_may_hold_two_of_anything(table):
    """The game has words for two globs that merge, and for a second Amulet of Yendor."""
    kinds = list(item_kinds().items())
    for first in range(0, len(kinds), 15):
        names = [name for name, _ in kinds[first : first + 15]]
        assert not table.start(DescentLevel((SHORT,), pack=tuple(sorted(names * 2)))), names
        assert {nethack.GLYPH_OBJ_OFF + item_kinds()[name].number for name in names} & set(table["inventory"])


@pytest.mark.parametrize(
    ("keys", "problem"),
    [
        ({"floors": (SHORT,) * 25}, "1 to 24 floors"),
        ({"floors": ()}, "1 to 24 floors"),
        ({"depth": 31}, "1 to 30 as its depth"),
        ({"pack": ("wand of diging",)}, "unknown item.*wand of digging"),
        ({"character": "pirate"}, "unknown role"),
    ],
)
def test_an_impossible_level_is_refused(keys, problem):
    with pytest.raises(ued.UedError, match=problem):
        DescentLevel(**{"floors": (SHORT,)} | keys)


def check_built_as_drawn(floor, glyphs):
    shops = [room for room in floor.rooms for kind, _, x, y in floor.things if kind == SHOP and room.holds(x, y)]
    covered = {floor.start, floor.stairs, *((x, y) for _, _, x, y in floor.things)}
    for y, row in enumerate(floor.rows):
        for x, tile in enumerate(row):
            is_hidden = (x, y) in covered or THING[glyphs[y, x]] or any(room.holds(x, y) for room in shops)
            assert is_hidden or TERRAIN[glyphs[y, x]] in GROUND[tile], (x, y, tile)
    assert TERRAIN[glyphs[floor.stairs[::-1]]] == Terrain.STAIRS_DOWN or THING[glyphs[floor.stairs[::-1]]]
    for kind, name, x, y in floor.things:
        glyph = glyphs[y, x]
        if kind == "trap":
            assert TERRAIN[glyph] == Terrain.TRAP or THING[glyph], (name, x, y)
        elif kind in ("object", "gold", "monster"):
            assert THING[glyph] or "mimic" in name, (name, x, y)
    assert not shops or SPECIES[glyph_of_monster("shopkeeper")] in SPECIES[glyphs]


@pytest.mark.slow
@settings(max_examples=15, phases=[Phase.generate])  # a smaller seed is no simpler level
@given(seed=st.integers(0, 2**32), edits=st.integers(0, 30))
def test_each_played_floor_equals_its_map(trial, seed, edits):
    rng = np.random.default_rng(seed)
    level = SPACE.sample(rng)
    for _ in range(edits):
        level = SPACE.mutate(level, rng)
    assert DescentLevel.from_json(json.loads(json.dumps(level.to_json()))) == level
    COMPILER.prepare(texts := level.game_order(0).texts)
    assert all(map(COMPILER.compile, texts))
    for single in level.each_floor():
        assert gates.route_length(single.floors[0]) is not None
        check_built_as_drawn(single.floors[0], trial.reveal(replace(single, hero=Hero()), seed))


def test_the_floors_below_are_played_in_their_order(table):
    floors = tuple(floor_of("-" * (5 + n), f"-@.>{'.' * n}-", "-" * (5 + n)) for n in range(8))
    table.start(DescentLevel(floors))
    for floor in floors:
        assert np.count_nonzero(table["terrain"][1] >= Terrain.FLOOR) == len(floor.rows[1]) - 2
        end = table.act(*WALK)
    assert end == End.SOLVED


def test_every_monster_item_and_trap_compiles(trial):
    things = [("monster", name) for name in stock.monsters()[0]] + [("trap", name) for name in stock.TRAPS]
    things += [("object", name) for symbol in stock.ITEM_CLASSES for name in stock.items_of(symbol)]
    assert len(things) > 700
    floor = floor_of("-----", "-@.>-", "-----", things=[(*thing, 2, 1) for thing in things])
    assert COMPILER.compile(floor.to_des())


@pytest.mark.slow
def test_the_space_is_broad():
    rng = np.random.default_rng(0)
    levels = [SPACE.sample(rng) for _ in range(160)]
    floors = [floor for level in levels for floor in level.floors]
    assert {len(level.floors) for level in levels} == set(range(1, 9))
    assert len({level.character for level in levels}) == len(ROLES)
    assert set("".join(row for floor in floors for row in floor.rows)) == set(" -.#HL}" + DOORS)
    kinds = Counter(kind for floor in floors for kind, *_ in set(floor.things))
    assert set(kinds) == {"monster", "object", "trap", "gold", "furniture", "shop"}
    assert 0.02 < np.mean([gates.walk_length(floor) is None for floor in floors]) < 0.2


def test_every_edit_fits_some_level_and_edits_go_both_ways():
    rng, fitted, signs = np.random.default_rng(0), set(), set()
    for level in [Descent(max_floors=3, gates=0.3).sample(rng) for _ in range(25)]:
        before = SPACE.measure(level)
        for edit in SPACE.edits:
            with suppress(NoRoom):
                if (child := edit(level, rng)) != level:
                    fitted.add(edit)
                    signs |= {(name, np.sign(value - before[name])) for name, value in SPACE.measure(child).items()}
    assert fitted == set(SPACE.edits)
    assert signs >= {(name, sign) for name in before for sign in (-1, 1)}


def test_a_designer_builds_levels_from_its_choices():
    rng = np.random.default_rng(0)
    choices = [[int(rng.integers(count)) for count in SPACE.design_choices] for _ in range(4)]
    levels = [SPACE.design(each) for each in choices]
    assert len(set(levels)) == 4 and levels[0] == SPACE.design(choices[0])


@pytest.mark.slow
def test_a_level_is_exported_and_drawn_whole(tmp_path, cli):
    text = cli("level", "sample", "descent", "min_floors=3", "max_floors=3", "max_rooms=2", "--png", "level.png").stdout
    assert text.startswith("# depth") and [len(level.floor_texts) for level in load_levels(text)] == [3]
    assert Image.open(tmp_path / "level.png").height > 3 * 5 * 16


def test_favourites_are_half_the_draws_of_their_sort_within_the_difficulty_allowed():
    chosen, choose = (
        stock.Stock(["dwarf", "pick-axe", "apple", "apple"]),
        as_the_space_would(rng := np.random.default_rng(0)),
    )
    items = Counter(chosen.draw_item(choose) for _ in range(3000))
    assert [items["pick-axe"], items["apple"]] == pytest.approx([500, 1000], rel=0.12)
    assert Counter(chosen.draw_monster(choose, 4) for _ in range(3000))["dwarf"] == pytest.approx(1500, rel=0.06)
    assert "dwarf" not in {chosen.draw_monster(choose, 3) for _ in range(300)}
    level = Descent(min_floors=8, favourites=["tin whistle"]).sample(rng)
    assert sum(thing.name == "tin whistle" for floor in level.floors for thing in floor.things) > 3
    with pytest.raises(ued.InputError, match=r"unknown monster or item 'pickaxe'.*pick-axe"):
        Descent(favourites=["pickaxe"])


@pytest.mark.slow
def test_descent_resumes_byte_for_byte_and_replays_what_it_saw(tmp_path):
    keys = *TINY, "teacher.name=relay", "teacher.capacity=10", "levels.max_floors=3", "levels.patience=40"
    keys += "student.anneal=false", "student.optimiser=muon", "verbs=[eat,pick-up,wear,zap]"
    unbroken = ued.train("descent", *keys, out=tmp_path / "unbroken")
    resumed = ued.resume(ued.train("descent", *keys, "steps=700", out=tmp_path / "broken"), steps=1500, workers=2)
    assert resumed.student_file.read_bytes() == unbroken.student_file.read_bytes()
    seen = ued.evaluate(resumed, "seen", episodes=4, workers=1)
    assert seen["summary"]["overlap"] == 1 and seen["verbs"] == ["wait", "descend", "pick-up", "wear", "eat", "zap"]
