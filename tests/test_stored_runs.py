"""Runs that earlier releases wrote. Never regenerate one: a change of format needs a migration and a new folder."""

import shutil

import pytest
from helpers import ROOT

import ued
from ued.students.headers import student_file


@pytest.mark.parametrize("stored", sorted((ROOT / "tests" / "data").glob("run-*")), ids=lambda folder: folder.name)
def test_a_stored_run_opens_evaluates_and_resumes(stored, tmp_path):
    run = ued.Run(shutil.copytree(stored, tmp_path / "run"))
    rows, games = run.metrics, run.evaluations["lava"]["games"]
    assert "The curriculum" in ued.write_report(run, out=tmp_path / "report.html").read_text()
    assert ued.evaluate(run, "lava", episodes=len(games), workers=1)["games"] == games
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
