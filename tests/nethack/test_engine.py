"""The real game behind our actions."""

from contextlib import closing
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from helpers import VALID_DES, Begun, drawn, hall, minihack_world, nethack_world

from ued import End, LevelError
from ued.benchmarks.speed import stock_minihack
from ued.core.world import IDLE, RUNNING
from ued.levels.fullgame import FullGame
from ued.levels.minihack.dungeon import Dungeon
from ued.nethack.actions import Action
from ued.nethack.glyphs import IS_FOOD, OPENS_LOCKS, THING, Terrain, Thing
from ued.nethack.goals import Reward
from ued.nethack.interface import Interface
from ued.nethack.native.compiler import Compiler, minihack_archive
from ued.nethack.play.calendars import DAYS
from ued.nethack.play.controls import CONTROLS
from ued.nethack.play.game import Game
from ued.nethack.record import RECORD, REFUSED, Status
from ued.nethack.start import Hero, Start

EAST = Action.EAST


def door_level(door, **keys):
    return drawn("-------", "-..-..-", f"-.@{door}.>-", "-..-..-", "-------", **keys)


def repeat_until(table, action, done, limit=100):
    for _ in range(limit):
        table.act(action)
        if done():
            return
    pytest.fail(f"{action!r} never had its effect")


@pytest.mark.slow
def test_we_agree_with_stock_minihack_glyph_for_glyph(table):
    rng, space, compared = np.random.default_rng(0), Dungeon(), 0
    with closing(stock_minihack(VALID_DES)) as stock:
        for _ in range(12):
            level = replace(space.sample(rng), hero=Hero(), max_steps=1000)
            # Stock MiniHack draws its date from the seed plus one, so this seed is a plain day there.
            seed = DAYS["plain"][0] - 1
            stock.update(level.to_des())
            stock.seed(seed, seed, False)
            theirs, _ = stock.reset()
            table.start(level, seed)
            for move in rng.integers(8, size=150).tolist():
                assert np.array_equal(table["glyphs"], theirs["glyphs"])
                assert np.array_equal(table["status"], theirs["blstats"])
                compared += 1
                theirs, _, over, _, _ = stock.step(move)
                end = table.act(move)
                if over or table.message.startswith("Really attack"):  # stock leaves that question open
                    assert end == End.DIED or table.position == level.stairs or not over
                    break
    assert compared > 800


def test_solved_died_and_timed_out_are_told_apart(table):
    table.start(hall("@>", max_steps=2))
    assert table.act(EAST) == RUNNING
    assert table.act(Action.DESCEND) == End.SOLVED  # on the last allowed step
    assert table.step.rewards[0] == 1
    table.start(hall("@>", max_steps=2))
    assert table.act(Action.DESCEND, EAST) == End.TIMED_OUT
    assert table.step.rewards[0] == 0
    table.start(hall("@L>"))
    assert table.act(EAST) == End.DIED
    assert table.world.cause(0) == "molten lava"
    assert table.act(EAST) == RUNNING  # a finished game is not reported twice
    assert table.step.rewards[0] == 0


def test_final_statistics_survive_death(table):
    table.start(hall("@.L>", things=[("gold", "25", 2, 1)]))
    assert table.act(EAST, EAST) == End.DIED
    assert (table["status"][Status.GOLD], table["status"][Status.DEPTH]) == (25, 1)
    assert table["status"][Status.SCORE] >= 25


def test_rewards_by_hand():
    reward = Reward(goal=2, wounds=-1, death=-3, scout=0.5, step=-0.25)
    with closing(minihack_world(2, reward=reward)) as world:
        dark = replace(hall("@..>", hero=Hero(health=50)), rooms=())
        world.step(np.full(2, IDLE), {0: (dark, 0), 1: (hall("@L>"), 0)})
        # A step in the dark shows one more column: a floor cell and two walls.
        assert world.step(np.array([EAST, EAST]), {}).rewards.tolist() == [1.25, -3.25]
        for action in (EAST, EAST, Action.DESCEND):
            step = world.step(np.array([action, IDLE]), {})
        hit_points, maximum = world.observation["status"][0, [Status.HIT_POINTS, Status.MAX_HIT_POINTS]]
        assert hit_points < maximum
        assert step.rewards.tolist() == pytest.approx([2 - (1 - hit_points / maximum) - 0.25, 0])


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (VALID_DES + 'MONSTER: "jakal", (2,0)\n', "line 9"),
        (VALID_DES.replace("(1,1,1,1)", "(1,1,1,1) oops"), "line 7"),
        (VALID_DES.replace(".....", "LLLLL"), "the hero cannot be placed"),
        ("", "MAZE"),
    ],
)
def test_a_bad_level_is_refused_and_nothing_is_played(table, text, reason):
    table.start(hall("@>"))
    table.act(EAST)
    assert reason in table.start(text)[0]
    assert table.act(Action.DESCEND) == RUNNING
    assert table.step.rewards[0] == 0


def test_a_moved_start_is_refused(table):
    level = SimpleNamespace(to_des=lambda: VALID_DES.replace("MAP\n.", "MAP\n-", 1), start=(0, 0))
    assert "place" in table.start(level)[0]


def test_a_substitute_for_a_damaged_level_file_is_refused():
    record = np.zeros(1, RECORD)
    with closing(Game(record, np.zeros(1, CONTROLS), minihack_archive(), Interface(), Reward())) as game:
        game.start(Start(0, 10, level=b"not a level" * 20))
    assert record["end"] == REFUSED


def test_one_bad_level_does_not_spoil_its_batch():
    compiler, good = Compiler(), [hall("@" + "." * n + ">").to_des() for n in range(5)]
    bad = good[0] + "FOO\n"
    compiler.prepare([*good[:2], bad, *good[2:]])
    assert [compiler.compile(text) for text in good] == [Compiler().compile(text) for text in good]
    with pytest.raises(LevelError, match="syntax error"):
        compiler.compile(bad)


def test_falling_out_of_a_level_ends_it(table):
    table.start(VALID_DES + 'TRAP: "trap door", (1,0)\n')
    assert table.act(EAST) == End.DIED
    assert table.world.cause(0) == "left the level"


def test_a_closed_door_opens(table):
    table.start(door_level("+"))
    repeat_until(table, EAST, lambda: table.position == (3, 2))
    assert not table["mask"][Action.NORTH_EAST]


def test_a_locked_door_is_remembered_and_kicked_in(table):
    table.start(door_level("="))
    assert not table["mask"][Action.KICK_EAST]
    table.act(EAST)
    assert table["terrain"][2, 3] == Terrain.LOCKED_DOOR
    assert table["mask"][[EAST, Action.KICK_EAST, Action.UNLOCK_EAST]].tolist() == [False, True, False]
    repeat_until(table, Action.KICK_EAST, lambda: table["mask"][EAST])
    table.act(EAST)
    assert table.position == (3, 2)


def test_a_key_is_picked_from_a_pile_and_unlocks(table):
    pile = [("object", name, 1, 2) for name in ("skeleton key", "plate mail", "apple")]
    table.start(door_level("=", things=pile))
    before = (table["inventory"] != table["inventory"][-1]).sum()
    table.act(Action.WEST, Action.PICK_UP)
    assert OPENS_LOCKS[table["inventory"]].sum() == 1
    assert (table["inventory"] != table["inventory"][-1]).sum() == before + 2
    table.act(EAST, EAST)
    assert table["mask"][Action.UNLOCK_EAST]
    table.act(Action.UNLOCK_EAST)
    assert "succeed in unlocking" in table.message
    repeat_until(table, EAST, lambda: table.position == (3, 2))


@pytest.mark.parametrize("hidden", "SH")
def test_searching_finds_a_hidden_way(table, hidden):
    table.start(door_level(hidden))
    assert not table["mask"][EAST]
    repeat_until(table, Action.SEARCH, lambda: table["mask"][EAST], limit=10)
    assert table["searched"][2, 3] == table["status"][Status.TURN] - 1


def test_stairs_under_an_object_are_noticed(table):
    table.start(hall("@>", things=[("object", "dagger", 2, 1)]))
    assert table["terrain"][1, 2] != Terrain.STAIRS_DOWN
    table.act(EAST)
    assert table["mask"][Action.DESCEND]


def test_a_hungry_hero_eats_from_the_pack(table):
    table.start(hall("@.>", hero=Hero(nutrition=100), things=[("object", "tripe ration", 2, 1)]))
    assert table["status"][Status.HUNGER] == 2
    assert IS_FOOD[table["inventory"]].any()
    table.act(EAST, Action.EAT)
    assert table["status"][Status.HUNGER] == 1
    table.act(Action.WEST)
    assert THING[table["glyphs"][1, 2]] == Thing.OBJECT


@pytest.mark.parametrize(("turns_since_prayer", "healed"), [(1000, True), (100, False)])
def test_prayer_helps_unless_it_is_too_soon(table, turns_since_prayer, healed):
    table.start(hall("@>"))
    assert not table["mask"][Action.PRAY]
    table.start(hall("@>", hero=Hero(health=10, experience=3, turns_since_prayer=turns_since_prayer)))
    assert table["status"][[Status.HIT_POINTS, Status.MAX_HIT_POINTS, Status.EXPERIENCE_LEVEL]].tolist() == [3, 30, 3]
    assert table["mask"][Action.PRAY]
    table.act(Action.PRAY)
    assert (table["status"][Status.HIT_POINTS] >= 30) == healed


def test_a_peaceful_monster_is_spared_and_not_bumped_forever(table):
    table.start(VALID_DES + 'MONSTER: "brown mold", (1,0), peaceful\n')
    table.act(EAST)
    assert "Really attack" in table.message
    assert not table["mask"][EAST]
    table.act(Action.WAIT)
    assert table["mask"][EAST]


def test_a_door_that_the_hero_cannot_open_is_not_tried_forever(table):
    """Some of these heroes become creatures with no hands, for whom trying takes no time."""
    stuck = 0
    for seed in range(12):
        table.start(hall("@.+>", things=[("trap", "polymorph", 2, 1)]), seed)
        table.act(EAST, EAST)
        if "no hands" in table.message:
            stuck += 1
            assert not table["mask"][EAST]
    assert stuck > 0


def test_nothing_unseen_reaches_the_observation(table):
    views = []
    for beyond in ("..>", "L>."):
        table.start(drawn("--------", "-..-...-", f"-.@+{beyond}-", "-..-...-", "--------"))
        views.append({key: array.copy() for key, array in table.world.observation.items()})
    assert all(np.array_equal(views[0][key], views[1][key]) for key in views[0])


def play(pool, starts, steps):
    """Random actions, masked or not. Returns every observation's bytes, by slot."""
    rngs, seen = [np.random.default_rng(level.start.seed) for level, _ in starts], [[] for _ in starts]
    pool.step(np.full(pool.slots, IDLE), dict(enumerate(starts)))
    for _ in range(steps):
        for slot, history in enumerate(seen):
            history.append(hash(b"".join(array[slot].tobytes() for array in pool.observation.values())))
        pool.step(np.array([rng.integers(len(Action) - 1) for rng in rngs]), {})
    return seen


def test_a_game_depends_on_its_start_and_actions_alone():
    starts = [(Begun(Start(seed, 1000, hero=Hero(pet=seed % 2 == 0))), 0) for seed in range(4)]
    with closing(nethack_world(4)) as one, closing(nethack_world(4, 2)) as two:
        first = play(one, starts, 200)
        assert play(two, starts[::-1], 200) == first[::-1]
        assert play(one, starts[::-1], 200) == first[::-1]  # nothing is left over from the game before
        assert len({history[0] for history in first}) == 4


@pytest.mark.slow
def test_prompts_never_stall_a_game():
    rng = np.random.default_rng(0)
    with closing(nethack_world(12)) as pool:
        starts = {slot: (FullGame("random", 10**6), slot) for slot in range(12)}
        pool.step(np.full(12, IDLE), starts)
        for _ in range(150):
            for _ in range(4):
                pool.step(rng.integers(len(Action) - 1, size=12), {})
            before = pool.observation["status"][:, Status.TURN].copy()
            for _ in range(3):
                pool.step(np.full(12, Action.WAIT), {})
            assert np.all((pool.observation["status"][:, Status.TURN] > before) | (pool.ends != RUNNING))


@pytest.mark.slow
def test_the_users_nethackrc_is_not_read(tmp_path, monkeypatch, new_nursery):
    (tmp_path / ".nethackrc").write_text("OPTIONS=number_pad:1\n")
    monkeypatch.chdir(tmp_path)
    with closing(minihack_world(1)) as world:
        world.step(np.array([IDLE]), {0: (hall("@>"), 0)})
        world.step(np.array([EAST]), {})
        assert world.observation["mask"][0, Action.DESCEND]


def test_experience_pays_for_each_doubling():
    with closing(minihack_world(1, reward=Reward(experience=2))) as world:
        world.step(np.array([IDLE]), {0: (drawn("-----", "-@.>-", "-----", things=[("monster", "lichen", 2, 1)]), 0)})
        status, paid = world.observation["status"][0], 0
        while status[Status.X] == 1:
            paid += world.step(np.array([EAST]), {}).rewards[0]
        assert status[Status.EXPERIENCE_POINTS] == 4  # a lichen's worth
        assert paid == pytest.approx(2 * np.log2(14 / 10))
