"""Students outside the trainer: loading them, their snapshots, stock NLE, and replays that explain."""

import shutil
from contextlib import closing

import gymnasium
import numpy as np
import pytest
from helpers import SPEC, SPECS, TINY, nethack_world
from tables import Table

import ued
from ued.analysis.evaluating.playing import read_actions
from ued.analysis.replaying.film import Frame, frames
from ued.analysis.replaying.replay import find_game
from ued.benchmarks.lava import lava_level
from ued.cli import screens
from ued.envs import wrap_nle
from ued.levels.fullgame import FullGame
from ued.levels.minihack.reward_managers import import_minihack
from ued.nethack.actions import Action
from ued.nethack.glyphs import BLANK
from ued.nethack.play.calendars import DAYS
from ued.nethack.play.options import OPTIONS
from ued.nethack.record import Status
from ued.nethack.start import VALKYRIE
from ued.nethack.verbs import Verb

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    keys = {"teacher": "dr", "snapshots": 3, "eval": {"episodes": 3, "suites": ["lava-val"], "curve_points": 0}}
    return ued.train("lava", *TINY, out=tmp_path_factory.mktemp("agents") / "run", **keys)


def seen(world):
    return {key: array[0] for key, array in world.observation.items()}


def play(agent, table, level, seed):
    table.start(level, seed)
    agent.reset(seed)
    actions = [agent.act(seen(table.world))]
    while not table.act(actions[-1]):
        actions.append(agent.act(seen(table.world)))
    return actions


def test_a_loaded_agent_plays_the_game_that_was_evaluated(run, table):
    agent = ued.load_agent(run)
    for game in run.evaluations["lava-val"]["games"]:
        assert (
            play(agent, table, lava_level(game["seed"]), game["seed"]) == read_actions(game["actions"], SPEC).tolist()
        )


def test_its_probabilities_keep_to_the_mask_and_a_greedy_one_takes_the_likeliest(run, table):
    table.start(lava_level(0))
    agent, greedy = ued.load_agent(run), ued.load_agent(run, greedy=True)
    assert agent.value is None and agent.action_names[Action.KICK_EAST] == "kick-east"
    agent.act(seen(table.world))
    assert agent.probabilities.sum() == pytest.approx(1) and np.array_equal(agent.probabilities > 0, table["mask"])
    assert greedy.act(seen(table.world)) == agent.probabilities.argmax() and greedy.value == agent.value != 0
    game = ued.evaluate(run, "lava-val", episodes=1, greedy=True, workers=1)["games"][0]
    assert play(greedy, table, lava_level(game["seed"]), game["seed"]) == read_actions(game["actions"], SPEC).tolist()


def test_bad_agents_and_observations_are_named():
    agent = ued.load_agent("pretrained")
    with pytest.raises(ued.InputError, match="wrap_nle"):
        agent.act({"glyphs": np.zeros((21, 79))})
    with pytest.raises(ued.InputError, match=r"of shape \(.*not \(2,\)"):
        agent.act(dict.fromkeys(SPEC.observation, np.zeros(2)))
    with pytest.raises(ued.InputError, match="greedily"):
        ued.load_agent("scripted", greedy=True)
    with pytest.raises(ued.InputError, match="neither"):
        wrap_nle(gymnasium.make("CartPole-v1"), agent)
    with pytest.raises(ued.InputError, match="has snapshots"):
        ued.evaluate("pretrained", "lava-val", snapshots=True)


def test_one_command_evaluates_every_snapshot(run, cli, tmp_path):
    copy = ued.Run(shutil.copytree(run.path, tmp_path / "copy"))
    shown = cli("eval", "copy", "--suite", "unseen", "--episodes", 4, "--snapshots", "--save", "--workers", 1).stdout
    files, snapshots = sorted(copy.snapshots.iterdir()), copy.evaluations["unseen"]["snapshots"]
    assert [each["steps"] for each in snapshots] == [int(file.stem) for file in files] and len(files) == 3
    first = ued.evaluate(files[0], "unseen", episodes=4, workers=1)["summary"]
    assert snapshots[0]["summary"] | {"overlap": first["overlap"]} == first != snapshots[-1]["summary"]
    assert f"{snapshots[0]['steps']:,}" in shown
    points = [row["value"] for row in ued.compare(copy).curves() if row["metric"] == "unseen/solved"]
    assert points == [each["summary"]["solved"] for each in snapshots]
    cli("eval", "copy", "--suite", "lava-val", "--episodes", 1, "--greedy", "--save", "--workers", 1)
    assert set(copy.evaluations) == {"unseen", "lava-val", "lava-val@greedy"}


def stock_twin(seed):
    """Stock NLE with our options. It takes its date from its seed, and the seed of a plain day gives one."""
    import nle.env.base
    from nle import nethack

    keys = {"allow_all_modes": True, "allow_all_yn_questions": True, "fix_moon_phase": True}
    env = nle.env.base.NLE(character=VALKYRIE, options=OPTIONS, actions=nethack.ACTIONS, **keys)
    env.seed(seed, seed, False)
    return env


@pytest.mark.parametrize("name", ["pretrained", "pretrained-descent"])
def test_stock_nle_shows_an_agent_what_our_engine_does(name):
    agent, seed = ued.load_agent(name), DAYS["plain"][0]
    with wrap_nle(stock_twin(seed), agent) as env, closing(nethack_world(1, action_set=agent.action_set)) as world:
        ours, (observation, _) = Table(world), env.reset()
        ours.start(FullGame(VALKYRIE), seed)
        for _ in range(200):
            assert env.observation_space.contains(observation)
            for key in SPECS[agent.action_set].observation.keys() - {"message"}:
                assert np.array_equal(observation[key], ours[key]), key
            end = ours.act(action := agent.act(observation))
            observation, _, terminated, *_ = env.step(action)
            assert terminated == bool(end)
            if terminated:  # another processor rounds differently, so the hero may die here and not there
                break
        assert observation["status"][Status.TURN] > 30


def test_stock_minihack_keeps_its_commands_and_its_rewards():
    import_minihack()
    agent = ued.load_agent("pretrained-descent")
    with wrap_nle(gymnasium.make("MiniHack-Room-5x5-v0"), agent) as env:
        observation, _ = env.reset()
        assert observation["mask"][:8].any() and not observation["mask"][Verb.WAIT :].any()
        steps = [env.step(Action.SOUTH_EAST) for _ in range(4)]
        assert [step[1:3] for step in steps] == [(0, False)] * 3 + [(1, True)]
        with pytest.raises(gymnasium.error.ResetNeeded):
            env.step(0)


def test_with_the_keyboard_stock_nle_leaves_every_prompt_to_the_agent():
    class Typist:
        action_set = "keyboard"

        def act(self, observation):
            return 0

    with wrap_nle(stock_twin(1), Typist) as env:
        env.reset()
        observation, *_ = env.step(ued.load_agent(Typist).action_names.index("eat (e)"))
        assert b"What do you want to eat?" in observation["screen"].tobytes()


def test_an_error_inside_the_stock_environment_reaches_the_caller():
    with wrap_nle(gymnasium.wrappers.TransformReward(stock_twin(1), lambda _: 1 / 0), "scripted") as env:
        env.reset()
        with pytest.raises(ZeroDivisionError):
            env.step(Action.WAIT)


def test_a_replay_names_each_action_with_the_students_value_and_odds(run, table, cli):
    game, agent = run.evaluations["lava-val"]["games"][0], ued.load_agent(run)
    film = list(frames(find_game(str(run.path))))
    assert [frame.action for frame in film] == [
        *(agent.action_names[a] for a in read_actions(game["actions"], SPEC)),
        "",
    ]
    table.start(lava_level(game["seed"]), game["seed"])
    agent.act(seen(table.world))
    best = agent.probabilities.argmax()
    assert (film[0].value, film[0].likeliest[0]) == (agent.value, (agent.action_names[best], agent.probabilities[best]))
    shown = cli("replay", run, "--last", 1).stdout
    assert shown.count("Dlvl:") == 2 and f"next: {film[-2].action}" in shown and f"value: {film[-2].value:.2f}" in shown
    assert "past the end" in cli("replay", run, "--start", 10**6, status=2).stderr
    assert "needs a terminal" in cli("replay", run, "--step", status=2).stderr


def test_keys_step_and_seek(monkeypatch, capsys):
    film = [Frame(np.full((2, 2), BLANK), "", f"<{number}>") for number in range(300)]
    keys = iter(["\x1b[C", "\x1b[C\x1b[C", "\x1b[D", "j", "\x1b[6~", "G", "l", "g", "42\r", "9999\r", "q"])
    monkeypatch.setattr("typer.getchar", lambda: next(keys))
    screens.browse(film, 5)
    shown = [int(part.partition(">")[0]) for part in capsys.readouterr().out.split("<")[1:]]
    assert shown == [5, 6, 8, 7, 17, 117, 299, 299, 0, 42, 299]
