"""NetHack as a training world, the rewards, and the keyboard."""

import ctypes
from contextlib import closing

import numpy as np
import pytest
from helpers import TINY, hall, recipe_of

import ued
from ued.benchmarks.scripted import Scripted
from ued.core.world import IDLE
from ued.levels.fullgame import FullGame, NetHack
from ued.nethack.actions import Action
from ued.nethack.goals import Reward
from ued.nethack.interface import Interface
from ued.nethack.play.controls import CONTROLS
from ued.nethack.play.game import Game
from ued.nethack.play.prompts import KEYBOARD
from ued.nethack.record import RECORD, Status
from ued.nethack.start import Start

pytestmark = pytest.mark.slow


def started(space, level, **keys):
    world = recipe_of(space, **keys).open(1)
    world.step(np.array([IDLE]), {0: (level, 7)})
    return closing(world)


def test_each_reward_pays_its_own_part():
    level = hall("@.>", things=[("gold", "7", 2, 1)])
    with started(None, level, reward=Reward(goal=1, depth=20, gold=300, score=4000, step=-0.5)) as world:
        paid = [world.step(np.array([action]), {}).rewards[0] for action in (Action.EAST, Action.EAST, Action.DESCEND)]
    assert paid == [7 * 300 + 7 * 4000 - 0.5, -0.5, 1 + 20 - 0.5]  # a piece of gold is a point of score


def test_the_rogue_level_neither_reads_the_environment_nor_warns(monkeypatch, capfd):
    monkeypatch.setenv("ROGUEOPTS", "name=Outsider")
    game = Game(np.zeros(1, RECORD), np.zeros(1, CONTROLS), None, Interface(), Reward())
    with closing(game):
        game.start(Start(seed=1, max_steps=1))
        ghost = game._machine.library.function("roguename", ctypes.c_char_p)()
    assert ghost != b"Outsider" and capfd.readouterr().err == ""


def test_in_nethack_each_new_floor_pays_once_and_the_goal_depth_ends_the_game():
    with started(NetHack(), FullGame(seed=2**32 + 1, goal_depth=3), reward=Reward(goal=10, depth=1)) as world:
        agent, paid, end = Scripted(np.random.default_rng(0)), [], 0
        while not end:
            step = world.step(
                np.array([agent.act({key: seen[0].copy() for key, seen in world.observation.items()})]), {}
            )
            paid, end = paid + [step.rewards[0]] * bool(step.rewards[0]), step.ends[0]
    assert (paid, end) == ([1, 11], ued.End.SOLVED)


def test_a_student_of_nethack_trains_on_no_suites_seed_and_is_not_zero_shot(tmp_path):
    suites = {"episodes": 1, "curve_points": 0, "suites": ["seen", "unseen"]}
    run = ued.train("nethack", *TINY, "teacher.name=plr", "levels.max_steps=40", eval=suites, out=tmp_path / "run")
    assert run.curriculum["recent"] and all(game["seed"] >= 2**32 for game in run.curriculum["recent"])
    assert [each["zero_shot"] for each in run.evaluations.values()] == [False, False]
    assert "Not zero-shot: trained on nethack." in run.report_file.read_text()


def test_the_keyboard_leaves_prompts_to_the_player():
    with started(None, hall("@.>"), action_set="keyboard") as world:

        def press(keys):
            return [world.step(np.array([KEYBOARD.index(key)]), {}).ends[0] for key in keys][-1]

        def screen():
            return [row.tobytes().decode() for row in world.observation["screen"][0]]

        assert world.spec.actions == 121 and "mask" not in world.observation
        press(b"w")
        assert screen()[0].startswith("What do you want to wield?")
        press(b"b")
        assert "dagger (weapon in hand)" in screen()[0]
        assert press(b"l") == 0 and "--More--" in screen()[0]
        press(b"\rl")
        (row, column), status = world.observation["cursor"][0], world.observation["status"][0]
        assert screen()[row][column - 1 : column + 2] == "<@>" and "HP:" in screen()[-1]
        assert world.observation["visits"][0, status[Status.Y], status[Status.X]] == 1
        assert press(b"lw>") == 0  # an answer to the question, and no descent
        assert press(b"\r\r>") == ued.End.SOLVED


def test_a_keyboard_student_is_trained_evaluated_and_replayed(cli, tmp_path):
    suites = {"episodes": 2, "curve_points": 0, "suites": ["lava"]}
    run = ued.train("lava", *TINY, "teacher.name=dr", actions="Keyboard", eval=suites, out=tmp_path / "run")
    assert max(run.evaluations["lava"]["games"][0]["actions"]) > chr(65 + len(Action))
    assert "Game 1 of lava" in cli("replay", run, "--game", 1).stdout
    with pytest.raises(ued.InputError, match="has the compact actions"):
        ued.evaluate("scripted", actions="keyboard")
