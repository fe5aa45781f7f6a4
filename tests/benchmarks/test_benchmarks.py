import json
import os
import shutil
import subprocess
import sys
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from helpers import TINY, VALID_DES, drawn, hall, minihack_world, needs, nethack_world

import ued
from ued.analysis.evaluating.agents import find_agent
from ued.analysis.evaluating.playing import play_games
from ued.analysis.replaying.film import frames
from ued.analysis.replaying.replay import Recording
from ued.benchmarks.minihack_tasks import TASKS, task_level
from ued.benchmarks.progression import progression
from ued.benchmarks.scripted import Scripted
from ued.benchmarks.speed import make_workload, measure_speed, play_engine, play_stock, stock_minihack
from ued.benchmarks.suites import find_suite
from ued.benchmarks.summary import paired_differences, summarise
from ued.core.world import IDLE
from ued.levels.fullgame import FullGame
from ued.levels.minihack.des import load_levels
from ued.nethack.actions import Action
from ued.nethack.glyphs import THING, Thing
from ued.nethack.interface import Interface
from ued.nethack.play.calendars import DAYS, day_of
from ued.nethack.play.options import ALL_CHARACTERS, check_character
from ued.nethack.record import Milestone, Status
from ued.nethack.start import Hero, Start
from ued.worlds.traits import fingerprint

pytestmark = pytest.mark.slow


def message(world, slot):
    return world.observation["message"][slot].tobytes().rstrip(b"\0").decode()


def test_the_nethack_protocol_and_its_seeds():
    test, validation = find_suite("nethack", None), find_suite("nethack-val", None)
    assert (test.episodes, test.level(0).max_steps) == (256, 5000)
    assert not {test.seed(i) for i in range(256)} & {validation.seed(i) for i in range(256)}
    assert validation.seed(999_999) < 2**32
    with closing(test.recipe().open(1)) as world:
        world.step(np.array([IDLE]), {0: (test.level(0), test.seed(0))})
        assert message(world, 0).endswith("You are a lawful human Valkyrie.")
        assert (THING[world.observation["glyphs"]] == Thing.PET).sum() == 1


def test_every_calendar_starts_in_the_same_dungeon_and_the_game_announces_it():
    seen, announced = [], {}
    for day in DAYS:
        with closing(nethack_world(5, calendar=day)) as world:
            world.step(np.full(5, IDLE), {seed: (FullGame(), seed) for seed in range(5)})
            seen.append([world.observation[key].tobytes() for key in ("glyphs", "status", "inventory")])
            (announced[day],) = {message(world, slot).partition("Valkyrie.")[2].strip() for slot in range(5)}
    assert seen == seen[:1] * len(DAYS)
    assert {day: text for day, text in announced.items() if text} == {
        "full-moon": "You are lucky!  Full moon tonight.",
        "new-moon": "Be careful!  New moon tonight.",
        "friday-13": "Watch out!  Bad things can happen on Friday the 13th.",
    }


def test_the_day_is_checked_against_the_game(monkeypatch):
    from ued.nethack.goals import Reward
    from ued.nethack.play.controls import CONTROLS
    from ued.nethack.play.game import Game
    from ued.nethack.record import RECORD

    monkeypatch.setitem(DAYS, "plain", (DAYS["night"][0], DAYS["plain"][1]))
    game = Game(np.zeros(1, RECORD), np.zeros(1, CONTROLS), None, Interface(), Reward())
    with closing(game), pytest.raises(ued.UedError, match="night=True"):
        game.start(Start(0, 10))


def test_training_can_randomise_the_calendar_and_the_student_can_read_it():
    import torch

    from ued.students.torch.small import Small

    assert {day_of("random", seed) for seed in range(60)} == set(DAYS)
    seeds = [next(seed for seed in range(60) if day_of("random", seed) == day) for day in ("plain", "full-moon")]
    with closing(minihack_world(2, calendar="random")) as world:
        level = hall("@>", hero=Hero(health=50))
        world.step(np.full(2, IDLE), {slot: (level, seed) for slot, seed in enumerate(seeds)})
        assert ["Full moon" in message(world, slot) for slot in range(2)] == [False, True]
        seen = {key: torch.from_numpy(array[None].copy()) for key, array in world.observation.items()}
    for reads in (False, True):
        network = Small(world.spec, message=reads)
        _, values, _ = network(seen, torch.zeros(2, network.memory_size), torch.ones(1, 2, dtype=torch.bool))
        assert (abs(values[0, 0] - values[0, 1]) > 1e-6) == reads


SHOP = """LEVEL: "shop"
ROOM: "ordinary", lit, random, random, random { GOLD: 1, random }
ROOMDOOR: false, open, random, random
ROOM: "shop", lit, random, random, random { GOLD: 1, random }
ROOMDOOR: false, open, random, random
RANDOM_CORRIDORS
"""
GREETINGS = f"""
import gc
gc.set_threshold(50_000)
import numpy as np, ued
print(ued.evaluate("random", "nethack-val", episodes=2, workers=1)["games"])
from ued.benchmarks.scripted import Scripted
from ued.worlds.recipe import WorldRecipe
world, agents = WorldRecipe().open(12), [Scripted(np.random.default_rng(0)) for _ in range(12)]
world.step(np.full(12, -1), {{slot: ({SHOP!r}, slot) for slot in range(12)}})
for _ in range(120):
    print(*[m.tobytes().rstrip(bytes(1)) for m in world.observation["message"] if b"Welcome to" in m.tobytes()])
    actions = [agent.act({{k: a[slot] for k, a in world.observation.items()}}) for slot, agent in enumerate(agents)]
    world.step(np.array(actions), {{}})
world.close()
"""
CLOCKS = [("2026-12-24 12:00:00", "UTC"), ("2026-11-13 12:00:00", "UTC"), ("2026-06-03 00:10:00", "Asia/Tokyo")]


@needs("faketime")
def test_the_machines_clock_never_reaches_the_game(capsys):
    """A full moon, a Friday 13th, and midnight in Tokyo. Shopkeepers' names would show the start time."""
    exec(GREETINGS, {})  # by the real clock
    greetings = [capsys.readouterr().out]
    for moment, zone in CLOCKS:
        command = [shutil.which("faketime"), moment, sys.executable, "-c", GREETINGS]
        greetings.append(
            subprocess.check_output(command, env=os.environ | {"TZ": zone, "NO_FAKE_STAT": "1"}, text=True)
        )
    assert greetings == greetings[:1] * 4
    assert "Welcome to" in greetings[0] and "'depth'" in greetings[0]


def test_every_character_is_played_as_asked():
    with closing(nethack_world(1)) as pool:
        for character in ALL_CHARACTERS:
            pool.step(np.array([IDLE]), {0: (FullGame(character, 1), 0)})
            role, race, alignment, gender = character.split("-")
            words = message(pool, 0).lower().partition("you are a")[2].partition(".")[0].split()
            assert words[0].startswith(alignment) and words[-2].startswith(race[:2]) and words[-1].startswith(role)
            assert ("male" in words) == (gender == "mal") or role in ("cav", "pri")
    assert len(ALL_CHARACTERS) == 73
    assert check_character("Wizard-elf-female-chaotic") == "wiz-elf-cha-fem"
    with pytest.raises(ued.InputError, match="val-dwa-law-fem"):
        check_character("val-elf-cha-fem")


class Prayerful:
    def act(self, observation):
        return Action.PRAY


def test_any_agent_any_character_and_every_game_to_its_end():
    games = ued.evaluate(Prayerful, "nethack-val", episodes=40, character="random", workers=1)["games"]
    assert [game["seed"] for game in games] == list(range(2_000_000, 2_000_040))
    assert len({game["role"] for game in games}) > 8
    assert all(game["end"] == "died" and game["cause"] and game["turns"] > 1 for game in games)
    assert {game["role"] for game in ued.evaluate(Prayerful, "nethack-val", episodes=3, character="monk")["games"]} == {
        "monk"
    }


def test_an_agent_from_a_file_and_its_mistakes(cli, tmp_path):
    (tmp_path / "agents.py").write_text(
        "class Dice:\n  def __init__(self, rng): self.rng = rng\n  def act(self, seen): return self.rng.integers(8)\n"
        "class Wordy:\n  def act(self, seen): return 'north'\n"
        "class Lost:\n  def act(self, seen): return seen['map']\n"
    )
    result = json.loads(cli("eval", "agents.py:Dice", "--suite", "lava", "--episodes", 5, "--json").stdout)
    assert len(result["games"]) == result["summary"]["episodes"] == 5
    assert "not 'north'" in cli("eval", "agents.py:Wordy", "--episodes", 1, status=2).stderr
    assert "agents.py, line 7" in cli("eval", "agents.py:Lost", "--episodes", 1, status=2).stderr


def test_the_calendar_suite_pairs_its_games():
    result = ued.evaluate(Prayerful, "nethack-calendar-val", episodes=3, workers=1)
    assert [(game["calendar"], game["seed"] % 10) for game in result["games"]] == [
        (d, i) for d in DAYS for i in range(3)
    ]
    assert list(result["summary"]["calendars"]) == list(DAYS)


def test_summaries_and_paired_differences_by_hand():
    games = [
        {"seed": seed, "calendar": day, "depth": depth, "score": 0, "end": "died", "actions": "A" * depth}
        for day, depths in (("plain", (1, 5, 9)), ("night", (1, 6, 11)))
        for seed, depth in enumerate(depths)
    ]
    t = 4.302653  # two degrees of freedom
    assert (summarise(games[:3])["depth"], summarise(games[:3])["depth_ci95"]) == (5, pytest.approx(t * 4 / 3**0.5))
    night = paired_differences(games)["night"]
    assert (night["depth"], night["depth_difference"], night["games_changed"]) == (6, 1, 2 / 3)
    assert night["depth_difference_ci95"] == pytest.approx(t / 3**0.5)


def test_progression_is_the_larger_of_balrogs_two_tables():
    assert [progression(1, 1), progression(10, 5), progression(5, 10), progression(53, 1)] == [0, 12.559, 17.91, 80.68]


def test_scripted_goes_deep_and_milestones_follow_the_dungeon():
    games = ued.evaluate("scripted", "nethack-val", episodes=10, workers=1)["games"]
    assert np.mean([game["depth"] for game in games]) > 4
    assert any(game["mines"] for game in games) and any(game["oracle"] for game in games)
    for game in games:
        assert game["depth"] >= max(5 * game["oracle"], 3 * game["mines"], 5 * game["minetown"])
        assert game["oracle"] or game["minetown"] or game["depth"] <= 9
    assert [milestone.name for milestone in Milestone] == ["MINES", "MINETOWN", "ORACLE", "SOKOBAN"]


@pytest.mark.parametrize(
    ("level", "needed"),
    [
        (drawn("--------", "-...-..-", "-@..S.>-", "-...-..-", "--------"), Action.SEARCH),
        (drawn("--------", "-...-..-", "-@..=.>-", "-...-..-", "--------"), Action.KICK_EAST),
        (hall("@...>", things=[("monster", "jackal", 3, 1)]), Action.EAST),
        (hall("@...>", hero=Hero(nutrition=100)), Action.EAT),
        (hall("@...>", hero=Hero(health=10, turns_since_prayer=1000)), Action.SEARCH),
    ],
    ids=["hidden door", "locked door", "fight", "hunger", "wounds"],
)
def test_scripted_has_its_skills(table, level, needed):
    table.start(level)
    agent, taken, end = Scripted(np.random.default_rng(0)), [], 0
    while not end:
        taken.append(agent.act({key: table[key] for key in table.world.observation}))
        end = table.act(taken[-1])
    assert end == ued.End.SOLVED and needed in taken
    assert table["status"][Status.HUNGER] < 2


def test_scripted_prays_when_it_is_dying(table):
    table.start(hall("@>", hero=Hero(health=10)))
    seen = {key: table[key].copy() for key in table.world.observation}
    for turn, prays in ((50, False), (200, True)):
        seen["status"][Status.TURN] = turn
        assert (Scripted(np.random.default_rng(0)).act(seen) == Action.PRAY) == prays


def test_registered_tasks_keep_their_own_limits_and_are_all_played():
    limits = {
        task: task_level(task, 3).max_steps for task in ("Room-Dark-15x15", "Corridor-R5", "MazeWalk-9x9", "River")
    }
    assert list(limits.values()) == [300, 1000, 200, 350]
    result = ued.evaluate("scripted", "minihack-val", episodes=len(TASKS))
    assert list(result["summary"]["tasks"]) == list(TASKS)
    assert result["summary"]["solved"] > 0.5
    assert all(game["steps"] <= task_level(game["task"], 3).max_steps for game in result["games"])


def test_a_game_whose_hero_has_no_place_is_drawn_again():
    suite = find_suite("minihack", None)
    (game,) = play_games(find_agent("random").player, suite, [suite.seed(179)], "plain", 1)
    assert (game["task"], game["seed"], game["redraws"]) == ("HideNSeek", 1_000_179, 1)
    assert len(list(frames(Recording(suite, "plain", game)))) == game["steps"] + 1
    hopeless = replace(suite, level=lambda _: VALID_DES.replace(".....", "LLLLL"))
    with pytest.raises(ued.LevelError, match="cannot be played"):
        play_games(find_agent("random").player, hopeless, [0], "plain", 1)


def test_overlap_is_measured_by_content(tmp_path):
    renamed = VALID_DES.replace("mylevel", "other").replace("STAIR", "# the way out\nSTAIR").replace("\n", "\r\n")
    files = {"train/a": VALID_DES, "test/copy": renamed, "test/new": VALID_DES.replace("(4,1)", "(3,1)")}
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / f"{name}.des").write_bytes(text.encode())
    run = ued.train("lava", *TINY, levels=tmp_path / "train", teacher="dr", out=tmp_path / "run")
    overlaps = [
        ued.evaluate(run, suite, episodes=4)["summary"]["overlap"] for suite in (tmp_path / "test", "seen", "lava")
    ]
    assert overlaps == [0.5, 1, 0]
    level = hall("@.>")
    assert fingerprint(load_levels(level.to_des())[0]) == fingerprint(level) != fingerprint(hall("@..>"))


def test_the_speed_benchmarks_contenders_play_the_same_steps():
    levels, moves = make_workload(np.random.default_rng(0), 2)
    workload = (
        [hall("@L>", max_steps=10**6), *levels, hall("@.>", max_steps=10**6)],
        np.full((len(moves), 4), Action.EAST),
    )
    with closing(stock_minihack(levels[0].to_des())) as env, closing(minihack_world(2)) as world:
        assert play_stock(env)((workload[0][:1], workload[1][:, :1])) == 1
        assert 100 < play_engine(world)(workload) <= 301
        fatal = [workload[0][0]] * 2, workload[1][:, :2]
        assert play_engine(world)(fatal) == play_stock(env)(fatal) == 2


def test_a_speed_ratio_is_the_median_of_each_rounds_own(monkeypatch):
    rates = iter([1, 10, 30, 2, 40, 40, 4, 20, 80])  # stock, engine and two workers, in each round
    monkeypatch.setattr("ued.benchmarks.speed._rate", lambda *_: next(rates))
    figures = measure_speed(games=1, rounds=3)
    assert (figures["engine_vs_stock"], figures["two_workers_vs_one"]) == (10, 3)
    assert figures["raw_steps_per_second"] > 0
