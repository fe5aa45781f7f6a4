"""MiniHack's registered tasks and users' goals, in the real game and against stock MiniHack."""

import importlib
import json
import sys
from contextlib import closing
from dataclasses import replace
from pkgutil import resolve_name

import numpy as np
import pytest
import safetensors.numpy
from helpers import ROOT

import ued
from ued import End, InputError, LevelError
from ued.analysis.replaying.film import frames
from ued.analysis.replaying.replay import find_game
from ued.benchmarks.suites import built_in_name, find_suite
from ued.core.rule_versions import LATEST_RULES
from ued.core.world import RUNNING
from ued.levels import LEVELS
from ued.levels.minihack.des import CustomTask, load_levels
from ued.levels.minihack.des_level import DesLevel
from ued.levels.minihack.registry import _registered_task, family_of, ids_named, registered_task, task_ids
from ued.levels.minihack.reward_managers import import_minihack
from ued.levels.minihack.tasks import MiniHackTasks
from ued.levels.mix import Mixed
from ued.nethack.record import Status
from ued.nethack.verbs import FIRST_PLACE, PACK_PLACES, Verb
from ued.runs.folder import Run
from ued.runs.trained_levels import TrainedLevels

pytestmark = pytest.mark.slow

sys.path.append(str(ROOT / "experiments"))
checks, solutions = map(importlib.import_module, ("minihack_tasks", "minihack_solutions"))
managers = import_minihack().reward_manager

NORTH, NORTH_EAST, EAST, SOUTH, WEST = 0, 1, 2, 4, 6
PLAIN_DAY = 4  # a seed from which stock MiniHack makes up a date like ours
NO_RUN = TrainedLevels(Run("no run"))
ONE_OF_EACH_FAMILY = (
    "Room-Ultimate-5x5 Corridor-R2 KeyRoom-S5 MazeWalk-9x9 CorridorBattle MultiRoom-N2-Locked Memento-Short-F2 "
    "River-Narrow HideNSeek Labyrinth-Small ExploreMaze-Easy Eat Pray Sink Wield Wear PutOn Zap Read ClosedDoor "
    "LockedDoor WoD-Easy-Restricted Levitate-Ring-Full Freeze-Wand-Full LavaCross-Full Quest-Easy Sokoban1a"
)
HALL = """MAZE: "mylevel", ' '
GEOMETRY: (10,10)
MAP
.....
ENDMAP
REGION: (0,0,4,0), lit, "ordinary"
BRANCH: (1,0,1,0), (0,0,0,0)
OBJECT: ('%',"apple"), (2,0)
SINK: (3,0)
"""
EAT_THE_APPLE = Verb.EAT, FIRST_PLACE + PACK_PLACES


@pytest.fixture(scope="module")
def game():
    with closing(checks.OurGame()) as opened:
        yield opened


def level_of(name, seed=PLAIN_DAY):
    return registered_task(*ids_named(f"MiniHack-{name}")).level_of(seed)


def play(game, level, *actions):
    """The end and the reward of each action."""
    assert game.start(level, PLAIN_DAY)
    return [(game.act(action), int(game.record["end"]), float(game.record["reward"]))[1:] for action in actions]


def test_each_id_plays_or_says_why_not(game):
    refused = {}
    for task in task_ids().values():
        try:
            level = registered_task(task).level_of(0)
        except InputError as error:
            refused[family_of(task)] = str(error)
            continue
        assert any(game.start(level, seed) for seed in range(4)), task
        assert DesLevel.from_json(json.loads(json.dumps(level.to_json()))) == level
    assert set(refused) == {"Navigation", "Skill", "LavaCrossing", "SimpleCrossing", "Boxoban"}
    assert "download" in refused["Boxoban"] and "CustomTask" in refused["Skill"]
    families = set(map(family_of, task_ids().values())) - set(refused)
    assert families == {family_of(f"MiniHack-{name}") for name in ONE_OF_EACH_FAMILY.split()}


@pytest.mark.parametrize("name", ONE_OF_EACH_FAMILY.split())
def test_a_script_wins_here_and_in_stock_minihack(game, name):
    (task,) = ids_named(f"MiniHack-{name}")
    with closing(checks.StockGame(task)) as stock:
        for seed in (PLAIN_DAY, 5, 7):
            played = checks.compare(game, stock, level_of(name, seed), seed, solutions.solution_of(task)(game.seen))
            assert played is None or (played.end == played.stock_end and played.same_screens)
            if played and played.end == End.SOLVED:
                return
    pytest.fail("no game was won")


@pytest.mark.parametrize(("limit", "end"), [(4, End.TIMED_OUT), (5, End.SOLVED)])
def test_reaching_the_stairs_wins_but_not_with_the_last_action(game, limit, end):
    level = replace(level_of("Room-5x5"), max_steps=limit)
    assert play(game, level, *[EAST + 1] * 4)[-1] == (end, float(end == End.SOLVED))


def test_the_wrong_fork_of_memento_loses(game):
    with closing(checks.StockGame("MiniHack-Memento-Short-F2-v0")) as stock:
        forks = ([*[EAST] * 7, *[way] * 3, *[EAST] * 8] for way in (NORTH, SOUTH))
        games = [checks.compare(game, stock, level_of("Memento-Short-F2"), PLAIN_DAY, fork) for fork in forks]
    assert sorted((each.end, each.stock_end, each.paid) for each in games) == [
        (End.SOLVED, End.SOLVED, 1),
        (End.DIED, End.DIED, -1),
    ]


def test_sokobans_stairs_wait_for_the_last_pit(game):
    hall = f'{HALL}STAIR: (0,0), down\nTRAP: "pit", (4,0)\n'.replace("GEOMETRY", "FLAGS: premapped\nGEOMETRY")
    level = replace(level_of("Sokoban1a"), text=hall.replace("SINK: (3,0)", 'OBJECT: "boulder", (3,0)'))
    steps = play(game, level, WEST, EAST, EAST, EAST, WEST, WEST, WEST)
    assert [end for end, _ in steps] == [RUNNING] * 6 + [End.SOLVED]
    assert [reward for _, reward in steps] == pytest.approx([0, 0, 0, 0.1, 0, 0, 1])


def test_boxoban_plays_once_its_maps_are_there(game, tmp_path, monkeypatch):
    (tmp_path / "hard").mkdir()
    (tmp_path / "hard" / "000.txt").write_text("; 0\n#######\n#     #\n#@$ . #\n#######\n\n")
    monkeypatch.setattr("minihack.envs.boxohack.LEVELS_PATH", str(tmp_path))
    level = _registered_task.__wrapped__("MiniHack-Boxoban-Hard-v0", LATEST_RULES).level_of(0)
    assert play(game, level, NORTH_EAST, EAST, EAST) == [(RUNNING, 0), (RUNNING, 0), (End.SOLVED, 1)]
    assert game.start(level, 0) and game.seen["mask"][NORTH] and not game.seen["mask"][NORTH_EAST]


def test_a_task_brings_its_hero_its_autopickup_and_its_verbs(game):
    def greeting_and_mask(level):
        assert game.start(level, PLAIN_DAY)
        return game.seen["message"].tobytes(), game.seen["mask"].copy()

    assert b"Knight" in greeting_and_mask(Mixed(0, level_of("CorridorBattle")))[0]
    carried, lying = (greeting_and_mask(level_of(f"WoD-{kind}-Full"))[1] for kind in ("Easy", "Medium"))
    restricted = greeting_and_mask(level_of("WoD-Easy-Restricted"))[1]
    assert carried[Verb.ZAP] and restricted[Verb.ZAP] and not lying[Verb.ZAP]
    assert carried[Verb.REST] and not restricted[Verb.REST]


def test_multiroom_has_a_map_for_each_seed_and_the_twin_has_others():
    test, twin = (find_suite(f"MiniHack-MultiRoom-N4-v0{end}", NO_RUN) for end in ("", "-val"))
    maps = [suite.level(suite.seed(index)).text for suite in (test, twin) for index in range(5)]
    assert len(set(maps)) == 10 and MiniHackTasks("MiniHack-MultiRoom-N4-v0").held_out(test.seed(0)).text == maps[0]


def test_suites_by_name():
    assert built_in_name("MiniHack-Sokoban1a-v1-val") == "minihack-sokoban1a-val"
    skills = find_suite("minihack-skills-val", NO_RUN)
    families = {family_of(skills.level(skills.seed(index)).name) for index in range(29)}
    assert families == {"River", "LavaCross", "WoD", "Quest", "KeyRoom", "MultiRoom"}
    assert find_suite("MiniHack-River-v0", NO_RUN).level(0) == level_of("River")
    trained_on_it = TrainedLevels(Run("no run"), levels="MiniHack-River-v0")
    assert find_suite("MiniHack-River-v0", trained_on_it).level(0) == level_of("River")
    with pytest.raises(InputError, match="Did you mean 'MiniHack-Quest-Easy-v0'"):
        find_suite("MiniHack-Qest-Easy-v0", NO_RUN)
    with pytest.warns(UserWarning, match="cannot win MiniHack-Wear-v0: it takes wear. Use actions=items"):
        find_suite("MiniHack-Wear-v0", NO_RUN)


def all_of():
    manager = managers.RewardManager()
    manager.add_eat_event("apple", reward=0.25)
    manager.add_location_event("sink", reward=2)
    manager.add_coordinate_event((10, 10), reward=-0.5, repeatable=True, terminal_required=False)
    return manager


def in_order():
    manager = managers.SequentialRewardManager()
    manager.add_eat_event("apple")
    manager.add_coordinate_event((10, 10))
    return manager


def in_groups():
    drink, manager = managers.RewardManager(), managers.GroupedRewardManager()
    drink.add_positional_event("sink", "quaff")
    manager.add_reward_manager(drink, terminal_required=False, terminal_sufficient=True)
    manager.add_reward_manager(in_order(), terminal_required=True, terminal_sufficient=False)
    return manager


@pytest.mark.parametrize(
    ("make", "actions", "paid"),
    [
        (all_of, [WEST, EAST, WEST, EAST, EAST, *EAT_THE_APPLE, EAST], 1.25),
        (in_order, [WEST, EAST, EAST, *EAT_THE_APPLE, WEST, WEST], 2),
        (in_groups, [EAST, EAST, Verb.QUAFF, FIRST_PLACE + PACK_PLACES], 1),
    ],
)
def test_a_users_reward_manager_is_judged_as_stock_minihack_judges_it(game, make, actions, paid):
    level = CustomTask(HALL, make(), "cav-hum-neu-mal").applied_to(HALL, "hall", 250)
    with closing(checks.StockGame("MiniHack-Skill-Custom-v0", des_file=HALL, reward_manager=make())) as stock:
        played = checks.compare(game, stock, level, PLAIN_DAY, actions)
    assert (played.end, played.stock_end, played.paid, played.stock_paid) == (End.SOLVED, End.SOLVED, paid, paid)
    assert game.record["steps"] == len(actions)


def test_comments_in_a_file_give_its_events_and_options(game):
    comments = "# ued-task: {character: monk, autopickup: true, pet: true}\n# ued-event: {message: apple, reward: 3}\n"
    (level,) = load_levels(comments + HALL.replace(".....", ".....\n....."))
    assert game.start(level, PLAIN_DAY) and b"Monk" in game.seen["message"].tobytes()
    assert (solutions.THING[game.seen["glyphs"]] == solutions.Thing.PET).any()
    assert play(game, replace(level, hero=replace(level.hero, pet=False)), EAST) == [(End.SOLVED, 3)]
    assert game.seen["message"].tobytes()[1:].startswith(b" - ") and game.seen["status"][Status.X] == 12


@pytest.mark.parametrize(
    ("comment", "problem"),
    [
        ("event: eat the apple", "line 1: expected keys and values"),
        ("event: {eat: apple, rewad: 1}", "line 1: .*Did you mean 'reward'"),
        ("event: {eat: apple, kill: newt}", "exactly one of"),
        ("event: {coordinate: 3}", "takes a whole number and a whole number"),
        ("event: {coordinate: [300, 1]}", "not an .* on the 79×21 screen"),
        ("event: {location: altr}", "Did you mean 'altar'"),
        ("event: {positional: [altar, beg]}", "no command 'beg'"),
        ("event: {eat: apple, terminal_required: false}", "the first action would win"),
        ("task: {character: pirate}", "line 1: unknown role"),
        ("task: {max_episode_steps: 0}", "from 1 up"),
    ],
)
def test_a_bad_comment_is_explained(comment, problem):
    with pytest.raises(LevelError, match=problem):
        load_levels(f"# ued-{comment}\n{HALL}")


def test_a_reward_in_python_is_refused():
    manager = in_order()
    manager.add_custom_reward_fn(lambda *_: 1.0)
    with pytest.raises(LevelError, match="custom reward function"):
        load_levels(CustomTask(HALL, manager))


def test_a_run_on_tasks_resumes_exactly_and_its_games_replay(tmp_path):
    keys = {
        "levels": {"name": "minihack-tasks", "tasks": ["MiniHack-MultiRoom-N2-v0", "MiniHack-Eat-v0"], "variants": 8},
        "teacher": {"name": "plr", "capacity": 4},
        "student": {"slots": 4, "rollout": 32, "sequence": 16, "minibatch": 64, "epochs": 1},
        "eval": {"episodes": 2, "curve_points": 0, "suites": ["seen", "MiniHack-Eat-v0"], "random": False},
        "actions": "items",
        "workers": 1,
        "progress": False,
    }
    run = ued.train(out=tmp_path / "run", steps=1000, checkpoint_every=400, **keys)
    assert {game["task"] for game in run.evaluations["seen"]["games"]} <= set(keys["levels"]["tasks"])
    assert "MiniHack-MultiRoom-N2-v0" in run.report_file.read_text()
    recording = find_game(str(run.path), "MiniHack-Eat-v0")
    assert len(list(frames(recording))) == recording.game["steps"] + 1

    unbroken = safetensors.numpy.load_file(run.student_file)
    max(run.checkpoints.iterdir()).unlink()
    run.student_file.unlink()
    resumed = safetensors.numpy.load_file(ued.resume(run, "eval.episodes=0", progress=False).student_file)
    assert all(np.array_equal(unbroken[name], resumed[name]) for name in unbroken)


def test_a_task_level_that_an_earlier_release_stored_keeps_its_pet():
    stored = {"version": 1, "domain": "minihack-task", "text": "MAZE", "name": "a task", "pet": True, "max_steps": 9}
    level = resolve_name(LEVELS[stored["domain"]]).from_json(stored)
    assert (level.text, level.hero.pet, level.max_steps) == ("MAZE", True, 9)
