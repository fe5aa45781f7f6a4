"""Runs that earlier releases wrote. Never regenerate one: a change of format needs a migration and a new folder."""

import json
import runpy
import shutil
from types import SimpleNamespace

import pytest
from helpers import ROOT

import ued
from ued.analysis.replaying.film import frames
from ued.analysis.replaying.replay import find_game
from ued.config import load_config
from ued.students.headers import read_header, student_file
from ued.training.trainer import Trainer

pytestmark = pytest.mark.slow

STORED = ROOT / "tests" / "data" / "stored-1"
each_stored_run = pytest.mark.parametrize("name", sorted(file.parent.name for file in STORED.glob("*/facts.json")))
facts = SimpleNamespace(**runpy.run_path(str(STORED / "facts.py")))


def as_stored(games, stored):
    """Without what later releases added to a game."""
    return [{key: game[key] for key in stored[0]} for game in games]


@pytest.fixture
def run(name, tmp_path):
    folder = shutil.copytree(STORED, tmp_path / "stored")
    run = ued.Run(folder / name)
    run.config_file.write_text(run.config_file.read_text().replace("STORED", str(folder)))
    return run


def check_slots(loop, expected):
    """Each episode that was under way is in its slot, and its game comes back to what it showed."""
    (batch,) = loop.scheduler.state_dict()["batches"].values()
    assert batch["memories"].tolist() == expected["memories"]
    ended = []
    for queue, slot in zip(batch["queues"], expected["slots"], strict=True):
        if slot and slot["end"]:
            ended.append([slot["task"], [*slot["finished"], len(slot["actions"])]])
        elif slot:
            ((assignment, play),) = queue
            assert (facts.of_task(play.task), play.seed) == (slot["task"], slot["seed"])
            assert [len(episode) for episode in assignment.result().episodes] == slot["finished"]
            assert (play.column("action").tolist() if play.steps else []) == slot["actions"]
    others = [
        [facts.of_task(each.task), [len(episode) for episode in each.result().episodes]]
        for each in (*batch["complete"], *batch["waiting"])
    ]
    assert all(each in others for each in ended)
    assert [facts.of_task(each.task) for each in batch["waiting"] if not each.plays] == expected["waiting"]

    plan = loop.scheduler.plan()
    loop.collector.submit(loop.learner.acting_weights(plan.students), plan)
    seen = loop.collector.collect().observations
    going_on = {index: slot["observation"] for index, slot in enumerate(expected["slots"]) if slot and not slot["end"]}
    assert going_on == {slot: facts.checksum(seen["crop"][0, slot], seen["vitals"][0, slot]) for slot in going_on}
    assert going_on or ended


def check_restored(trainer, expected):
    loop = trainer.loop
    found = {"steps": loop.steps, "learned_steps": loop.learned_steps, "levels": len(trainer.curriculum.fingerprints)}
    if "students" in expected:
        students = loop.learner.students if loop.teacher else [loop._cloner]
        found["students"] = [[facts.of_network(each.network), facts.of_optimiser(each.optimiser)] for each in students]
    if "weights" in expected:
        found["weights"] = facts.checksum(*loop.weights().values())
        found["in_play"] = [facts.fingerprint(level) for level in loop.levels_in_play()]
    if "visits" in expected:
        found["visits"] = [sorted(seen.values()) for seen in loop.learner.students[0].curiosity._visits]
    if loop.teacher:
        found["teacher"] = facts.of_teacher(loop.teacher)
        found["next_tasks"] = [facts.of_task(task) for task in loop.teacher.propose(8)]
    assert found == {key: value for key, value in expected.items() if key not in ("slots", "memories", "waiting")}
    if "slots" in expected:
        check_slots(loop, expected)


class Checked(Exception):
    pass


@each_stored_run
def test_a_stored_run_is_restored_to_the_state_that_it_had(run, monkeypatch):
    def check(trainer, *_):
        check_restored(trainer, json.loads((run.path / "facts.json").read_text()))
        raise Checked

    monkeypatch.setattr(Trainer, "train", check)
    with pytest.raises(Checked):
        ued.resume(run, steps=9000)


@each_stored_run
def test_a_stored_run_reports_replays_and_goes_on_as_it_began(run, tmp_path):
    rows, ((suite, evaluation),) = run.metrics, run.evaluations.items()
    assert "Learning curves" in ued.write_report(run, out=tmp_path / "report.html").read_text()
    for index, game in enumerate(evaluation["games"]):
        assert len(list(frames(find_game(str(run.path), suite, index=index)))) == game["steps"] + 1
    assert (
        as_stored(ued.evaluate(run, suite, episodes=3, workers=1, rules=1)["games"], evaluation["games"])
        == evaluation["games"]
    )
    ued.resume(run, "eval.episodes=0", steps=rows[-1]["steps"] + 2500)
    assert run.metrics[: len(rows)] == rows and run.metrics[-1]["learned_steps"] > rows[-1]["learned_steps"]
    assert (run.config["student"]["lag"], run.config["rules"]) == (0, 1)


@pytest.mark.parametrize("stored", sorted((ROOT / "tests" / "data").glob("run-*")), ids=lambda folder: folder.name)
def test_a_stored_run_opens_evaluates_and_resumes(stored, tmp_path):
    run = ued.Run(shutil.copytree(stored, tmp_path / "run"))
    rows, games = run.metrics, run.evaluations["lava"]["games"]
    assert "The curriculum" in ued.write_report(run, out=tmp_path / "report.html").read_text()
    assert as_stored(ued.evaluate(run, "lava", episodes=len(games), workers=1, rules=1)["games"], games) == games
    assert ued.evaluate(run, "seen", episodes=2, workers=1)["summary"]["overlap"] == 1
    ued.resume(run, steps=2000)
    assert run.metrics[: len(rows)] == rows
    assert run.metrics[-1]["steps"] >= 2000 and run.metrics[-1]["learned_steps"] > rows[-1]["learned_steps"]


def test_a_stored_jax_run_resumes(tmp_path):
    run = ued.Run(shutil.copytree(ROOT / "tests" / "data" / "jax-run-1", tmp_path / "run"))
    rows = run.metrics
    ued.resume(run, steps=3000)
    assert run.metrics[: len(rows)] == rows and run.metrics[-1]["learned_steps"] > rows[-1]["learned_steps"] > 0


def test_the_pretrained_student_is_small_zero_shot_and_goes_down(cli):
    assert student_file("pretrained").stat().st_size < 5_000_000
    result = ued.evaluate("pretrained", "nethack-val", episodes=4)
    assert result["zero_shot"] and result["trained_on"] == ["dungeon"] and result["summary"]["depth"] > 2
    assert "Game 0 of lava" in cli("replay", "pretrained", "--suite", "lava").stdout


def test_the_student_of_descent_is_small_zero_shot_and_digs():
    assert student_file("pretrained-descent").stat().st_size < 10_000_000
    result = ued.evaluate("pretrained-descent", "nethack-val", episodes=8, character="archeologist")
    assert result["zero_shot"] and set(result["trained_on"]) == {"descent"}
    assert result["summary"]["depth"] > 7


def test_the_student_of_the_gpu_is_zero_shot_crosses_lava_and_comes_from_its_preset():
    result = ued.evaluate("pretrained-frontier", "MiniHack-LavaCross-Full-v0", episodes=4, workers=1)
    assert result["summary"]["solved"] == 1 and not read_header(student_file("pretrained-frontier"))["met_nethack"]
    stored = load_config(str(student_file("pretrained-frontier").with_name("config.yaml"))).resolved()
    preset = load_config("frontier-gpu").resolved()
    assert all(stored[key] == preset[key] for key in ("levels", "teacher", "student", "reward", "steps", "seed"))


@pytest.mark.parametrize("name", ["dr", "credit"])
def test_a_run_of_descent_from_the_second_rules_opens_replays_and_resumes(name, tmp_path):
    run = ued.Run(shutil.copytree(STORED.with_name("stored-2") / name, tmp_path / "run"))
    rows, games = run.metrics, run.evaluations["unseen"]["games"]
    for index, game in enumerate(games):
        assert len(list(frames(find_game(str(run.path), "unseen", index=index)))) == game["steps"] + 1
    assert as_stored(ued.evaluate(run, "unseen", episodes=3, workers=1, rules=2)["games"], games) == games
    ued.resume(run, "eval.episodes=0", steps=2500)
    assert run.metrics[: len(rows)] == rows and run.metrics[-1]["steps"] >= 2500
    assert run.config["rules"] == read_header(run.student_file)["observation"] == 2
    assert run.earlier[0].evaluations["unseen"]["games"] == games


def test_a_student_reads_the_observation_that_it_was_trained_on():
    played = ued.evaluate("pretrained-descent", "lava-val", episodes=1, workers=1)
    assert (played["rules"], played["observation"]) == (3, 1)


@pytest.fixture(autouse=True)
def first_rules_too(monkeypatch):
    """No new work may use them, but the stored students must still play as they did."""
    monkeypatch.setattr("ued.analysis.evaluating.evaluation.check_playable", lambda rules: None)
