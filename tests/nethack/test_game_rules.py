"""What the latest rules mend, beside what the first rules did, which stored games still need."""

from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from helpers import VALID_DES, hall, minihack_world, nethack_world
from nle import nethack

import ued
from ued.benchmarks.minihack_tasks import task_level
from ued.core.world import IDLE, RUNNING
from ued.levels.fullgame import FullGame
from ued.levels.minihack.des_level import DesLevel
from ued.levels.minihack.dungeon import Dungeon
from ued.levels.minihack.dungeon.contents import _MINERS
from ued.levels.minihack.tiles import HIDDEN_DOOR, HIDDEN_PASSAGE
from ued.nethack.actions import Action
from ued.nethack.glyphs import IS_FOOD, OPENS_LOCKS
from ued.nethack.goals import Reward
from ued.nethack.native.compiler import Compiler, build_minihack_data
from ued.nethack.play.options import LEVEL_FILE
from ued.nethack.record import Status
from ued.nethack.start import VALKYRIE, Hero

ROOM = VALID_DES + 'REGION: (0,0,4,1), lit, "ordinary"\n'


def play(world, level, seed, *actions):
    step = world.step(np.array([IDLE]), {0: (level, seed)})
    for action in actions:
        step = world.step(np.array([action]), {})
    return step


@pytest.mark.slow
@pytest.mark.parametrize(("rules", "least", "most"), [(1, 70, 130), (2, 200, 200)])
def test_a_favoured_heros_prayer_always_cures(rules, least, most):
    level, cured = hall("@>", hero=Hero(health=10, turns_since_prayer=1000)), 0
    with closing(minihack_world(1, rules=rules)) as world:
        for seed in range(200):
            play(world, level, seed, Action.PRAY)
            cured += world.observation["status"][0, Status.HIT_POINTS] > 10
    assert least <= cured <= most


@pytest.mark.parametrize(("rules", "is_harmless"), [(1, False), (2, True)])
def test_keyrooms_key_does_not_blast_its_hero(rules, is_harmless):
    level = task_level("KeyRoom-S5", rules)
    key = next(line for line in level.text.splitlines() if "Thievery" in line).replace("random", "(1,0)")
    wounds = []
    with closing(minihack_world(1, rules=rules)) as world:
        for seed in range(30):
            step = play(world, replace(level, text=f"{ROOM}{key}\n"), seed, Action.EAST, Action.PICK_UP)
            status = world.observation["status"][0]
            wounds.append(step.ends[0] != RUNNING or status[Status.HIT_POINTS] < status[Status.MAX_HIT_POINTS])
    assert np.mean(wounds) == 0 if is_harmless else np.mean(wounds) > 0.5


@pytest.mark.slow
def test_a_floor_that_is_entered_again_is_remembered_and_pays_nothing():
    games = ued.evaluate("pretrained", "nethack-val", episodes=3, workers=1)["games"]
    returns = 0
    with closing(nethack_world(1, reward=Reward(scout=1))) as world:
        seen = {key: array[0] for key, array in world.observation.items()}
        for game in games:
            play(world, FullGame(), game["seed"])
            for letter in game["actions"]:
                upstairs = seen["terrain"].copy(), seen["searched"].copy()
                world.step(np.array([ord(letter) - ord("A")]), {})
                if seen["status"][Status.DEPTH] == 2:
                    rewards = [world.step(np.array([Action.ASCEND]), {}).rewards[0]]
                    assert (seen["terrain"][upstairs[0] > 0] > 0).all() and (seen["searched"] == upstairs[1]).all()
                    rewards += [world.step(np.array([each]), {}).rewards[0] for each in (Action.DESCEND, Action.ASCEND)]
                    assert rewards == [0, 0, 0] and seen["status"][Status.DEPTH] == 1
                    returns += 1
                    break
    assert returns >= 2


@pytest.mark.parametrize("order", [1, -1])
def test_only_a_piles_safe_food_and_keys_are_picked_up_whatever_lies_on_top(table, order):
    things = ['"apple", (1,0)', '"skeleton key", (1,0)', '"large box", (1,0)', '"tripe ration", (1,0)']
    things += ['"corpse", (1,0), montype: "cockatrice"', '"dagger", (1,0)']
    for seed in range(10):
        table.start(ROOM + "".join(f"OBJECT: {thing}\n" for thing in things[::order]), seed)
        before = set(table["inventory"])
        table.act(Action.EAST)
        assert table["mask"][Action.PICK_UP] and table.act(Action.PICK_UP) == RUNNING
        taken = list(set(table["inventory"]) - before)
        assert (len(taken), IS_FOOD[taken].sum(), OPENS_LOCKS[taken].sum()) == (2, 1, 1)
        table.act(Action.WEST, Action.EAST)
        assert not table["mask"][Action.PICK_UP]


def test_a_pile_in_a_shop_is_left_alone(table):
    rows = "-------", "|.....|", "|.....|", "|.....+", "-------"
    shop = VALID_DES[: VALID_DES.index("MAP")] + "MAP\n" + "\n".join(rows) + "\nENDMAP\n"
    shop += 'DOOR: open, (6,3)\nREGION: (1,1,5,3), lit, "food shop"\nBRANCH: (5,1,5,1), (0,0,0,0)\n'
    shop += 'OBJECT: "apple", (4,1)\nOBJECT: "pear", (4,1)\n'
    piles = 0
    for seed in range(10):
        table.start(shop, seed)
        before = table["inventory"].copy()
        table.act(Action.WEST)
        if "objects here" in table.message:
            piles += 1
            assert not table["mask"][Action.PICK_UP]
            table.act(Action.PICK_UP)
            assert (table["inventory"] == before).all()
    assert piles >= 3


@pytest.mark.parametrize("way", ["LADDER: (1,0), down\n", "STAIR: (1,0), down\nSTAIR: (3,0), down\n"])
def test_every_way_down_wins(table, way):
    table.start(ROOM + way)
    assert table.act(Action.DESCEND, Action.EAST) == RUNNING and table["mask"][Action.DESCEND]
    assert table.act(Action.DESCEND) == ued.End.SOLVED


def keys_of(text):
    return [nethack.ACTIONS.index(key) for key in text]


def test_entering_explore_mode_ends_the_game_and_says_so():
    with closing(nethack_world(1, action_set="keyboard")) as world:
        assert play(world, FullGame(), 0, *keys_of(b"#exploremode\r ")).ends[0] == RUNNING
        assert world.step(np.array(keys_of(b"y")), {}).ends[0] == ued.End.DIED
        assert world.statistics(0)["cause"] == "entered explore mode"


@pytest.mark.slow
def test_the_keyboards_screen_and_message_are_stock_nles(tmp_path):
    level, rng = DesLevel(ROOM + "FOUNTAIN: (1,0)\n", hero=Hero(pet=True)), np.random.default_rng(0)
    data, names = str(build_minihack_data(tmp_path / "data")), ("tty_chars", "message")
    stock = nethack.Nethack(names, f"Agent-{VALKYRIE}", None, hackdir=data, spawn_monsters=False, fix_moon_phase=True)
    with closing(stock), closing(minihack_world(1, action_set="keyboard")) as world:
        for _ in range(30):
            with open(f"{stock._vardir}/{LEVEL_FILE}", "wb") as file:
                file.write(Compiler().compile(level.text))
            stock.set_initial_seeds(4, 4, False)  # whose day is plain
            stock.reset()
            play(world, level, 4)
            for key in b"lq" + bytes(rng.choice(list(b"qqynnh l\x1bi"), 12).tolist()):
                if world.step(np.array(keys_of([key])), {}).ends[0] != RUNNING:
                    break
                (screen, message), _ = stock.step(key)
                assert screen.tobytes() == world.observation["screen"][0].tobytes()
                assert message.tobytes().split(b"\0")[0] == world.observation["message"][0].tobytes().rstrip(b"\0")


def edited_levels(space, count=30, edits=40):
    rng, levels = np.random.default_rng(0), []
    for _ in range(count):
        level = space.simplest(rng)
        for _ in range(edits):
            level = space.mutate(level, rng)
        levels.append(level)
    return levels


def designed_levels(space, count=80):
    return [
        space.design(choices) for choices in np.random.default_rng(0).integers(space.design_choices, size=(count, 26))
    ]


@pytest.mark.slow
@pytest.mark.parametrize("make", [edited_levels, designed_levels])
def test_a_spaces_keys_hold_for_its_edits_and_designs(make):
    def hidden(levels):
        return sum(row.count(HIDDEN_DOOR) + row.count(HIDDEN_PASSAGE) for level in levels for row in level.rows)

    def miners(levels):
        return np.mean([thing.name in _MINERS for level in levels for thing in level.things if thing.kind == "monster"])

    plain, secret = make(Dungeon()), make(Dungeon(secrecy=3, favour=0.8))
    mines = make(Dungeon(mines=1, secrecy=0, favour=1))
    assert hidden(mines) == 0 < 2 * hidden(plain) < hidden(secret)
    assert miners(plain) < 0.3 and miners(mines) == 1
    assert all(level.hero.is_favoured for level in mines)
    assert np.mean([level.hero.is_favoured for level in secret]) > 0.7


def test_a_game_is_stored_with_its_rules_and_unknown_rules_are_refused():
    assert [ued.evaluate("random", "lava-val", episodes=1, rules=rules)["rules"] for rules in (2, 3)] == [2, 3]
    with pytest.raises(ued.InputError, match="knows the rules 1 to 3"):
        ued.evaluate("random", rules=4)
