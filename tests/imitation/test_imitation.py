import json
import shutil

import numpy as np
import pytest
import torch
from helpers import TINY, VALID_DES
from safetensors.numpy import load_file

import ued
from ued.imitation.sources import open_source
from ued.students.torch.cloning import returns_to_go
from ued.students.torch.ppo import divergence

pytestmark = pytest.mark.slow

ROOMS = ("levels.max_rooms=1", "levels.max_difficulty=0", "levels.width=16", "workers=1")
CLONING = (*ROOMS, "student.minibatch=128", "eval.episodes=0")
SHORT_GAMES = ("levels.name=nethack", "levels.max_steps=10", "workers=1")


@pytest.fixture(scope="module")
def games(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recorded") / "games"
    ued.record("scripted", None, *ROOMS, steps=2000, out=folder)
    return folder


@pytest.fixture(scope="module")
def clone(games):
    return ued.imitate(games, None, *CLONING, steps=30_000, out=games.parent / "clone")


def test_returns_stop_at_the_end_of_each_game():
    first = np.array([True, False, False, True, False])
    assert returns_to_go(np.array([0, 2, 4, 1, 8.0]), first, 0.5).tolist() == [2, 4, 4, 5, 8]


def test_the_drift_is_the_divergence_from_the_clone():
    clone, student = torch.tensor([0.5, 0.5]).log(), torch.tensor([0.25, 0.75]).log()
    assert divergence(clone, student) == pytest.approx(0.5 * np.log(2) + 0.5 * np.log(2 / 3))


def test_each_stored_action_goes_with_what_was_seen_before_it(games):
    manifest, steps = (
        json.loads((games / "recording.json").read_text()),
        open_source(games, 0).read(0, ["mask", "vitals"]),
    )
    assert (len(steps["action"]), steps["first"].sum()) == (manifest["steps"], manifest["games"])
    assert steps["mask"][np.arange(len(steps["action"])), steps["action"]].all()
    wins = steps["reward"] > 0.4
    assert wins.sum() == round(manifest["games"] * manifest["solve_rate"]) > 100
    assert (steps["action"][wins] == 18).all() and steps["vitals"][wins, 15].all()  # DESCEND, on the stairs


def test_a_clone_plays_like_its_teacher_and_is_zero_shot(clone):
    assert clone.metrics[-1]["agreement"] > 0.8
    played = ued.evaluate(clone, "unseen", episodes=32, workers=1)["summary"]
    assert played["solved"] > 0.9 and played["steps"] < 25
    result = ued.evaluate(clone, "nethack-val", episodes=1)
    assert result["zero_shot"] and result["trained_on"] == ["demonstrations by scripted on dungeon"]


def test_cloning_resumes_exactly(games, tmp_path, monkeypatch):
    from ued.imitation.loop import ImitationLoop

    keys = {"steps": 6000, "checkpoint_every": 1}
    whole, run_round = ued.imitate(games, None, *CLONING, **keys, out=tmp_path / "whole"), ImitationLoop.run_round
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(ImitationLoop, "run_round", lambda loop, budget: 1 / 0 if loop.steps else run_round(loop, budget))
        ued.imitate(games, None, *CLONING, **keys, out=tmp_path / "cut")
    assert ued.resume(tmp_path / "cut").student_file.read_bytes() == whole.student_file.read_bytes()


def test_fine_tuning_starts_from_the_clone_and_the_penalty_holds_it_there(clone, tmp_path):
    shutil.copytree(clone, tmp_path / "start")
    # A reward for dawdling, against all that the clone has learned.
    keys = (
        "dungeon",
        *TINY,
        *ROOMS,
        "teacher.name=plr",
        "reward.step=1",
        "student.minibatch=48",
        "student.anneal=false",
    )
    free, held = (
        ued.train(*keys, student={"init": tmp_path / "start", "drift_penalty": rate}, out=tmp_path / str(rate))
        for rate in (1e-9, 10)
    )
    assert held.metrics[0]["solve_rate"] > 0.9
    assert 3 * np.mean([row["drift"] for row in held.metrics]) < np.mean([row["drift"] for row in free.metrics])
    shutil.rmtree(tmp_path / "start")
    assert ued.resume(held, steps=2000).metrics[-1]["drift"] < free.metrics[-1]["drift"]
    assert ued.evaluate(held, "lava", episodes=1)["trained_on"] == ["demonstrations by scripted on dungeon", "dungeon"]


def test_nethack_anywhere_in_a_students_past_ends_the_zero_shot_label(cli, tmp_path):
    cli("record", "random", *SHORT_GAMES, "steps=1", "--keys", "crop,directions,vitals,neighbours", "--out", "games")
    options = "student.network_options.width=8"
    tainted = ued.imitate(tmp_path / "games", None, *CLONING, options, steps=1, out=tmp_path / "clone")
    tuned = ued.train("lava", *TINY, f"student.init={tainted}", steps=1, out=tmp_path / "tuned")
    assert load_file(tuned.student_file)["combine.bias"].shape == (8,)
    assert "Not zero-shot" in cli("eval", tuned, "--suite", "nethack-val", "--episodes", 1, "--save").stdout
    assert "(not zero-shot)" in tuned.report_file.read_text()
    assert ued.record(tuned, "lava", steps=1, workers=1, out=tmp_path / "taught")["met_nethack"]
    with pytest.raises(ued.InputError, match=r"reads \['message'\]"):
        ued.imitate(tmp_path / "games", None, "student.network_options.message=true", out=tmp_path / "more")


def test_a_driver_plays_while_the_teacher_labels(tmp_path):
    class Waits:
        def act(self, observation):
            return 16

    (tmp_path / "room.des").write_text(VALID_DES)
    levels = {"name": str(tmp_path / "room.des"), "max_steps": 5}
    made = ued.record("scripted", levels=levels, steps=1, workers=1, driver=Waits, out=tmp_path / "games")
    assert made["solve_rate"] == 0 and (open_source(tmp_path / "games", 0).read(0, [])["action"] < 8).mean() > 0.5


def test_ttyrecs_made_by_nle_are_cloned(tmp_path):
    from nle import nethack
    from nle.env import NLE

    folder, shown = tmp_path / "my [games]" / "nle_data" / "20220101", []
    env = NLE(
        save_ttyrec_every=1,
        savedir=str(folder),
        actions=nethack.ACTIONS,
        allow_all_modes=True,
        fix_moon_phase=True,
        max_episode_steps=40,
    )
    for seed in range(3):
        env.seed(seed, seed, False)
        observation, done = env.reset()[0], False
        while not done:
            shown.append(observation["tty_chars"].copy())
            observation, _, ended, cut, _ = env.step(search := nethack.ACTIONS.index(ord("s")))
            done = ended or cut
    env.close()
    before, source = sorted(folder.iterdir()), open_source(folder, 0)
    game = source.read(0, ["screen"])
    source.close()
    assert source.pieces == 3 and (game["screen"][game["action"] == search][:40] == shown[:40]).all()
    run = ued.imitate(folder.parents[1], "imitation", *CLONING, steps=4000, out=tmp_path / "run")
    result = ued.evaluate(run, "unseen", levels={"name": "nethack", "max_steps": 40}, episodes=2)
    assert run.config["student"]["network"] == "terminal" and sorted(folder.iterdir()) == before
    assert result["games"][0]["actions"].count(chr(65 + search)) > 20
    next(folder.glob("*.xlogfile")).unlink()
    with pytest.raises(ued.InputError, match=r"but not the \.xlogfile"):
        ued.imitate(folder, out=tmp_path / "other")
    assert result["zero_shot"] is False


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: (folder / "recording.json").unlink(), "did not finish"),
        (lambda folder: (folder / "000000.npz").unlink(), "lacks 1 of its shards"),
        (lambda folder: (folder / "000000.npz").write_bytes(b"PK\3\4 and no more"), "is damaged"),
        (lambda folder: np.savez(folder / "000000.npz", crop=np.array([print])), "is damaged"),
        (shutil.rmtree, "holds no demonstrations"),
    ],
)
def test_damaged_demonstrations_are_refused(games, tmp_path, damage, message):
    damage(shutil.copytree(games, tmp_path / "games"))
    with pytest.raises(ued.InputError, match=message):
        ued.imitate(tmp_path / "games", None, *CLONING, out=tmp_path / "run")
