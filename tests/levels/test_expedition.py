"""Whole games on floors of our own, and things that are left to the game's dice."""

from collections import Counter

import numpy as np
import pytest
from helpers import floor_of

import ued
from ued.config import load_config
from ued.core import End
from ued.levels.minihack.descent import Descent
from ued.levels.minihack.descent.expedition import Expedition
from ued.levels.minihack.floors import DescentLevel
from ued.nethack.actions import Action
from ued.nethack.glyphs import DIFFICULTY, THING, Thing
from ued.nethack.record import Status
from ued.nethack.start import MOST_FLOORS, Hero

NEWTS = Descent(monsters=5, min_rooms=9, monster_kinds={"newt": 1})
JACKALS = Descent(monsters=5, min_rooms=9, monster_kinds={"jackal": 1})


def species_of(floor):
    return {thing.name for thing in floor.things if thing.kind == "monster"}


@pytest.mark.parametrize("floors", [8, 9, MOST_FLOORS])
def test_every_floor_of_a_long_level_is_ours_and_the_last_wins(table, floors):
    halls = [floor_of("-" * (4 + length), f"-@{'.' * length}>-", "-" * (4 + length)) for length in (0, 1, 2)]
    table.start(DescentLevel(tuple(halls[index % 3] for index in range(floors))))
    ends = []
    for index in range(floors):
        assert table["status"][Status.DEPTH] == index + 1
        ends.append(table.act(*[Action.EAST] * (1 + index % 3), Action.DESCEND))
    assert ends == [0] * (floors - 1) + [End.SOLVED]


def test_the_game_draws_monsters_that_suit_the_depth(table):
    floor = floor_of("-------", "-@...>-", "-------", things=[("monster", "random", 3, 1)])

    def hardest(depth):
        seen = []
        for seed in range(20):
            table.start(DescentLevel((floor,), depth=depth), seed)
            x, y = table.position
            glyph = table["glyphs"][y, x + 2]
            seen += [DIFFICULTY[glyph]] * int(THING[glyph] == Thing.MONSTER)
        assert len(seen) > 10
        return max(seen)

    assert hardest(1) == 1 and hardest(20) > 6


def test_kinds_are_drawn_by_their_weights_and_nothing_else_is():
    space = Descent(gates=0, monster_kinds={"dwarf": 3, "minotaur": 1}, item_kinds={"random": 1}, trap_kinds={"pit": 1})
    rng = np.random.default_rng(0)
    names = Counter(thing[:2] for _ in range(400) for thing in space.sample_floor(rng).things)
    assert {name for kind, name in names if kind in ("monster", "object", "trap")} == {
        *("dwarf", "minotaur", "random", "boulder", "pit")
    }
    assert names["monster", "dwarf"] / names["monster", "minotaur"] == pytest.approx(3, rel=0.2)


def test_a_new_hero_begins_on_the_first_space_and_stays_in_the_one_that_is_drawn():
    space = Expedition([NEWTS, JACKALS], weights=[1, 3], stay=1)
    rng = np.random.default_rng(0)
    below = Counter()
    for level in (space.sample(rng) for _ in range(40)):
        assert (level.depth, level.hero, level.pack, len(level.floors)) == (1, Hero(pet=True), (), MOST_FLOORS)
        assert set().union(*map(species_of, level.floors[:2])) <= {"newt"}
        (species,) = set().union(*map(species_of, level.floors[2:]))
        below[species] += 1
    assert below["jackal"] == pytest.approx(30, abs=6)


def test_an_edit_draws_one_floor_anew_and_the_level_can_be_stored():
    space = load_config("frontier-gpu").make_space().spaces[0]
    rng = np.random.default_rng(0)
    level = space.sample(rng)
    edited = space.mutate(level, rng)
    assert sum(one != other for one, other in zip(level.floors, edited.floors, strict=True)) == 1
    assert DescentLevel.from_json(level.to_json()) == level


@pytest.mark.parametrize(
    ("levels", "message"),
    [
        ({"name": "expedition", "spaces": ["lava"]}, "spaces of `descent`"),
        ({"name": "expedition", "weights": [1, 2]}, "as many weights"),
        ({"name": "expedition", "floors": 25}, "24"),
        ({"name": "descent", "min_rooms": 10}, "more than max_rooms"),
        ({"name": "descent", "monster_kinds": {"dwraf": 1}}, "dwarf"),
        ({"name": "descent", "trap_kinds": {"pit": 0}}, "greater than 0"),
    ],
)
def test_bad_keys_are_named(levels, message):
    with pytest.raises(ued.InputError, match=message):
        load_config("descent", levels=levels).make_space()
