"""`actions=items`, in the real game."""

from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from helpers import floor_of, minihack_world
from nle import nethack
from tables import ItemTable

import ued
from ued.core import End
from ued.levels.minihack.floors import DescentLevel
from ued.nethack.columns import ARMOUR, CROSSING, DIRECTION, HERO, ITEM, SIGHTING
from ued.nethack.glyphs import Terrain
from ued.nethack.goals import Reward
from ued.nethack.objects import item_kinds
from ued.nethack.play.items import catalogue
from ued.nethack.record import Status
from ued.nethack.start import Hero
from ued.nethack.verbs import DOWN, FIRST_PLACE, PACK_PLACES, SELF, Verb
from ued.students.layers.senses import ITEM_KINDS

NORTH, EAST, WEST = 0, 2, 6
UNDERFOOT = FIRST_PLACE + PACK_PLACES
SWORD, SHIELD = FIRST_PLACE, FIRST_PLACE + 2  # a Valkyrie's a and c


@pytest.fixture(scope="module")
def game():
    with closing(minihack_world(1, action_set="items")) as world:
        yield ItemTable(world)


def test_a_command_takes_no_time_until_it_is_whole(game):
    game.begin(pack=("wand of striking",))
    wand = game.newest
    game.do(Verb.ZAP)
    assert game.allowed == [wand] and game.hero(HERO.asks_place)
    game.do(wand)
    assert game.allowed == [*range(8), DOWN, SELF] and game.hero(HERO.chosen_item + ITEM.wand)
    assert game["status"][Status.TURN] == 1
    game.do(EAST)
    assert game["status"][Status.TURN] == 2 and game.position == (1, 1) and not game.hero(HERO.asks_direction)


def test_a_masked_choice_cancels_the_command(game):
    game.begin()
    before = game.allowed
    game.act(Verb.WIELD, SHIELD)
    assert game.allowed == before and game["items"][0, ITEM.wielded]


def test_armour_pays_for_each_point_takes_it_back_and_pays_nothing_at_a_death():
    with closing(minihack_world(1, action_set="items", reward=Reward(armour=0.5))) as world:
        game = ItemTable(world)
        game.begin(pack=("uncursed dwarvish mithril-coat",))
        coat, bare = game.newest, game["status"][Status.ARMOUR_CLASS]
        game.do(Verb.WEAR, coat)
        assert game.step.rewards[0] == 0.5 * (bare - game["status"][Status.ARMOUR_CLASS]) >= 3
        game.begin("@L>.", pack=("uncursed large shield",))
        game.do(Verb.TAKE_OFF, SHIELD)
        assert game.step.rewards[0] == -2  # a small shield of +3
        assert game.act(EAST) == End.DIED and game.step.rewards[0] == 0


def test_armour_is_picked_up_worn_and_taken_off(game):
    game.begin(things=[("object", "uncursed leather armor", 1), ("object", "ring mail", 2), ("furniture", "altar", 3)])
    assert game.sighting(EAST, SIGHTING.toward_nearest + 2 * ARMOUR) == 255 and game.sighting(EAST, SIGHTING.new_item)
    bare = game["status"][Status.ARMOUR_CLASS]
    game.do(EAST)
    assert game["items"][PACK_PLACES, [ITEM.wearable, ITEM.better, ITEM.underfoot]].tolist() == [255, 100, 255]
    game.do(Verb.PICK_UP, UNDERFOOT)
    armour = game.newest
    game.do(Verb.WEAR, armour)
    assert game["status"][Status.ARMOUR_CLASS] <= bare - 2 and not game["mask"][Verb.WEAR]
    assert not game["mask"][[Verb.TAKE_OFF, Verb.DROP]].any()
    game.do(EAST, Verb.TAKE_OFF)
    assert game.allowed == [armour]
    game.do(armour, EAST, Verb.DROP, armour, EAST)
    assert game["status"][Status.ARMOUR_CLASS] == bare
    assert not game.sighting(WEST, SIGHTING.new_item)


@pytest.mark.parametrize("index", range(3))
def test_the_student_chooses_which_thing_of_a_pile(game, index):
    game.begin(things=[("object", name, 1) for name in ("apple", "mace", "tin whistle")] + [("gold", "5", 1)])
    game.do(EAST)
    pile = game["item_kinds"][PACK_PLACES : PACK_PLACES + 3].tolist()
    game.do(Verb.PICK_UP, UNDERFOOT + index)
    assert game["item_kinds"][game.newest - FIRST_PLACE] == pile.pop(index)
    assert game["item_kinds"][PACK_PLACES : PACK_PLACES + 3].tolist() == [*pile, 0]


@pytest.mark.parametrize("name", ["apple", "carrot", "food ration"])
def test_the_student_chooses_which_food(game, name):
    game.begin(things=[("object", "uncursed apple", 1), ("object", "uncursed carrot", 1)], hero=Hero(nutrition=140))
    game.do(EAST)
    place = game["item_kinds"].tolist().index(item_kinds()[name].number)
    game.do(Verb.EAT, FIRST_PLACE + place)
    left = set(game["item_kinds"][PACK_PLACES:].tolist())
    assert left == {0, *(item_kinds()[other].number for other in ("apple", "carrot") if other != name)}
    assert game["status"][Status.HUNGER] < 2 or name != "food ration"


def test_a_corpse_is_fresh_only_while_its_death_is_recent(game):
    for seed in range(30):
        game.begin(things=[("monster", "jackal", 1)], seed=seed)
        while game["neighbours"][EAST, 0]:
            game.do(EAST)
        game.do(EAST)
        if game["items"][PACK_PLACES, ITEM.corpse]:
            break
    assert game["items"][PACK_PLACES, ITEM.fresh] > 240
    game.do(*[Verb.REST] * 5)
    assert game["items"][PACK_PLACES, ITEM.fresh] == 0
    game.do(Verb.EAT, UNDERFOOT)
    assert "jackal corpse" in game.message and not game["item_kinds"][PACK_PLACES]


def test_an_unknown_item_is_known_by_its_look_alone(game):
    seen = []
    for stone in ("luckstone", "loadstone"):
        game.begin(things=[("object", stone, 1), ("object", stone, 3)], pack=(stone,))
        game.do(EAST)
        seen.append({key: array[0].copy() for key, array in game.world.observation.items()})
    for key in ("glyphs", "inventory", "items", "item_kinds", "directions", "message"):
        assert np.array_equal(seen[0][key], seen[1][key]), key


def test_curses_and_kinds_show_only_once_they_are_learned(game):
    rows = []
    for name in ("cursed potion of healing", "blessed potion of sleeping"):
        game.begin(pack=(name,))
        rows.append(game["items"][game.newest - FIRST_PLACE].tolist())
    assert rows[0] == rows[1] and 0 < rows[0][ITEM.heals] < 50
    game.begin(pack=("uncursed potion of healing",) * 2, hero=Hero(health=20))
    hurt = game["status"][Status.HIT_POINTS]
    game.do(Verb.QUAFF, game.newest)
    assert game["status"][Status.HIT_POINTS] > hurt
    assert game["items"][game.newest - FIRST_PLACE, [ITEM.identified, ITEM.heals]].tolist() == [255, 255]


def test_a_ring_of_levitation_crosses_lava_and_must_come_off(game):
    game.begin("@.L>", pack=("uncursed ring of levitation",))
    ring = game.newest
    game.do(Verb.PUT_ON, ring, EAST, EAST, EAST)
    assert game.hero(HERO.levitating) and not game["mask"][Verb.DESCEND]
    assert game.do(Verb.TAKE_OFF, ring, Verb.DESCEND) == End.SOLVED


@pytest.mark.parametrize(("liquid", "is_deadly"), [("L", True), ("}", False)])
def test_lava_is_told_from_the_water_that_a_hero_may_wade(game, liquid, is_deadly):
    columns = []
    for seed in range(8):
        game.begin(f"@{liquid}..>", seed=seed)
        start, ahead = game.position[0], game["directions"][EAST]
        assert ahead[DIRECTION.liquid] and bool(ahead[DIRECTION.trap]) == is_deadly
        columns.append(None if game.do(EAST) else game.position[0] - start)
    assert set(columns) == {None} if is_deadly else 2 in columns


def test_a_pick_axe_digs_sideways_and_down_but_not_through_a_hard_floor(game):
    for is_hard in (False, True):
        game.begin("@.-.>", pack=("uncursed pick-axe",), floors=2, is_hard=is_hard)
        pick = game.newest
        game.do(EAST, Verb.APPLY, pick, EAST, EAST, EAST)
        assert game.position == (4, 1)
        for _ in range(3):
            if game["status"][Status.DEPTH] == 1:
                game.do(Verb.APPLY, pick, DOWN)
        assert game["status"][Status.DEPTH] == (1 if is_hard else 2)
    game.do(Verb.WIELD, SWORD)
    assert game["items"][0, ITEM.wielded]


def test_a_locked_door_opens_to_a_key_or_a_kick(game):
    game.begin("@=.>", pack=("uncursed skeleton key",))
    assert not game["mask"][[Verb.APPLY, Verb.KICK]].any()
    game.do(EAST)
    assert game["terrain"][1, 2] == Terrain.LOCKED_DOOR and game["mask"][Verb.KICK]
    game.do(Verb.APPLY, game.newest, EAST)
    assert "succeed in unlocking" in game.message and game["mask"][EAST]
    game.begin("@=.>")
    game.do(EAST, Verb.KICK, EAST)
    assert "WHAM" in game.message or "kick the door" in game.message


def test_elbereth_is_engraved_and_read(game):
    game.begin(hero=Hero(health=50))
    for _ in range(10):  # a letter in the dust sometimes fails
        if not game.hero(HERO.on_elbereth):
            game.do(Verb.ENGRAVE)
    assert game.hero(HERO.on_elbereth) and not game["mask"][Verb.ENGRAVE]


def test_a_peaceful_monster_is_attacked_only_on_purpose(game):
    game.begin("@.>", things=[("monster", "watchman", 1)])
    assert game.sighting(EAST, SIGHTING.peaceful) and not game["mask"][EAST] and not game["mask"][Verb.THROW]
    game.do(Verb.ATTACK, EAST)
    assert "the watchman" in game.message and not game.sighting(EAST, SIGHTING.peaceful)


def test_a_missile_is_thrown_only_at_a_foe(game):
    game.begin(things=[("monster", "yellow mold", 3)])
    game.do(Verb.THROW, FIRST_PLACE + 1)
    assert game.allowed == [EAST]
    game.do(EAST)
    assert "mold" in game.message and not game["item_kinds"][1]


def test_fountains_and_altars_are_used_where_they_stand(game):
    game.begin(things=[("furniture", "fountain", 1), ("furniture", "altar", 2)])
    assert not game["mask"][[Verb.QUAFF, Verb.PRAY]].any()
    game.do(EAST, Verb.QUAFF, UNDERFOOT)
    assert "Drink from the fountain?" in game.message and game["status"][Status.TURN] == 3
    game.do(EAST, Verb.PRAY)
    assert "You begin praying" in game.message


def test_a_question_for_a_cell_is_declined(game):
    game.begin(pack=("uncursed scroll of stinking cloud",))
    game.do(Verb.READ, game.newest, EAST)
    assert game.position == (2, 1)


def test_a_floor_is_remembered_after_a_climb(game):
    game.begin("@...>", floors=2, depth=4)
    assert not game["mask"][Verb.CLIMB]
    game.do(*[EAST] * 4, Verb.DESCEND)
    assert game["status"][Status.DEPTH] == 5 and game["visits"].sum() == 1
    game.do(Verb.CLIMB)
    assert game["status"][Status.DEPTH] == 4 and game["visits"][1, 1:6].all() and game.hero(HERO.above_deepest)


def test_only_the_named_verbs_are_allowed():
    with closing(minihack_world(1, action_set="items", verbs=("eat",))) as world:
        game = ItemTable(world)
        game.begin("@>")
        game.do(EAST)
        assert game.allowed == [WEST, Verb.WAIT, Verb.DESCEND, Verb.EAT]


@pytest.mark.parametrize(
    ("keys", "problem"),
    [
        ({"actions": "items", "verbs": "eat,zpa"}, "unknown verb 'zpa'.*zap"),
        ({"verbs": ["eat"]}, "only actions=items has verbs"),
    ],
)
def test_wrong_verbs_are_refused(keys, problem):
    with pytest.raises(ued.InputError, match=problem):
        ued.evaluate("random", **keys)


def test_the_catalogue_holds_the_games_own_figures():
    def row(name):
        return catalogue.PROPERTIES[item_kinds()[name].number]

    assert row("long sword")[ITEM.damage] == 8 * catalogue.DAMAGE_UNIT
    assert row("plate mail")[ITEM.protection] == 7 * catalogue.PROTECTION_UNIT
    assert row("dwarvish mattock")[[ITEM.two_handed, ITEM.digs]].all() and not row("pick-axe")[ITEM.two_handed]
    species = {nethack.permonst(index).mname: index + 1 for index in range(nethack.NUMMONS)}
    assert catalogue.DAMAGE[species["soldier ant"]] == 2 * 4 + 3 * 4
    assert catalogue.IS_PASSIVE[species["floating eye"]] and not catalogue.DAMAGE[species["floating eye"]]
    assert catalogue.KINDS <= ITEM_KINDS


@pytest.mark.slow
def test_the_script_with_items_digs_an_archeologist_down():
    level = {"suite": "nethack-val", "character": "archeologist", "episodes": 2, "workers": 1}
    games = ued.evaluate("scripted-items", **level)["games"]
    assert all(game["depth"] >= 5 and game["steps"] < 60 * game["depth"] for game in games)


@pytest.mark.slow
@pytest.mark.parametrize(("rules", "is_ever_masked"), [(2, True), (3, False)])
def test_a_fast_heros_second_action_of_a_turn_is_not_taken_for_futile(rules, is_ever_masked):
    with closing(minihack_world(1, action_set="items", rules=rules)) as world:
        game = ItemTable(world)
        game.begin(character="samurai", pack=("uncursed tin whistle", "uncursed stethoscope", "uncursed mirror"))
        mirror = game.newest
        masked, turns = [], []
        for _ in range(30):
            game.act(Verb.APPLY, mirror, DOWN)
            masked.append(not game["mask"][Verb.APPLY] or game.act(Verb.APPLY) or not game["mask"][mirror])
            if game.hero(HERO.asks_place):
                game.act(NORTH)  # cancels it
            turns.append(game["status"][Status.TURN])
            if masked[-1]:
                break
        assert len(set(turns)) < len(turns) or turns == [1]
        assert any(masked) == is_ever_masked


@pytest.mark.slow
def test_a_blind_hero_cannot_tell_unseen_wands_apart_unless_it_reads_the_older_observation():
    for observation, kinds in ((2, 2), (3, 1)):
        with closing(minihack_world(1, action_set="items", observation=observation)) as world:
            game = ItemTable(world)
            wands = [("object", "wand of cold", 3), ("object", "wand of digging", 3)]
            game.begin("@.+...>", things=[(*wand[:2], 3) for wand in wands], pack=("uncursed blindfold",))
            game.do(Verb.PUT_ON, game.newest)
            while game.position != (4, 1):
                game.act(EAST)
            assert len(set(game["item_kinds"][PACK_PLACES : PACK_PLACES + 2])) == kinds


def test_an_engulfed_hero_knows_nothing_of_the_floor(game):
    game.begin(things=[("object", "apple", 0), ("monster", "fog cloud", 1)], hero=Hero(experience=8))
    assert game["item_kinds"][PACK_PLACES]
    for _ in range(100):
        if game.hero(HERO.engulfed):
            break
        game.act(Verb.WAIT)
    assert game.hero(HERO.engulfed) and not game["item_kinds"][PACK_PLACES:].any() and not game["mask"][Verb.PICK_UP]


def test_the_first_observation_shows_lava_as_water():
    with closing(minihack_world(1, action_set="items", observation=1)) as world:
        game = ItemTable(world)
        game.begin("@L>.")
        assert not game["directions"][EAST, DIRECTION.trap]


def test_crossings_by_hand(game):
    game.start(DescentLevel((replace(floor_of("----------", "-}@0}}..>-", "----------"), is_mapped=True),)))
    assert game["crossings"][WEST].tolist() == [0] * 5  # no bank lies beyond
    assert game["crossings"][EAST, CROSSING.push_narrowness] == 191
    game.begin("@L.>")
    assert game["crossings"][EAST].tolist() == [255, 0, 0, 0, 0]
