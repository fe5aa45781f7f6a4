"""Runs that are killed, signalled, starved of disk, or given levels that crash the game."""

import errno
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import replace

import psutil
import pytest
import torch
from helpers import EXAMPLE_TEACHERS, FOR_ANY_SPACE, QUICK_START, ROOT, TINY, VALID_DES, hall

import ued
from ued.nethack.native.compiler import _Call
from ued.runs.stored_student import StoredStudent
from ued.training.loop import TrainingLoop

pytestmark = pytest.mark.slow

LAVA = ("lava", *TINY, "steps=7000", "student.lag=1", "teacher.capacity=10", "checkpoint_every=500")
MAZE = (
    *("maze", "levels.size=4", "levels.walls=3", "levels.max_steps=50", "student.network_options.memory_size=0"),
    *("student.slots=4", "student.rollout=32", "student.epochs=1", "steps=3000", "eval.episodes=0"),
)


def outcome(run):
    rows = [{key: value for key, value in row.items() if "second" not in key} for row in run.metrics]
    return run.student_file.read_bytes(), rows


def signal_after(patch, steps, number=signal.SIGUSR1):
    run_round = TrainingLoop.run_round

    def signalled(loop, budget):
        if loop.steps > steps:
            signal.raise_signal(number)
        return run_round(loop, budget)

    patch.setattr(TrainingLoop, "run_round", signalled)


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    return ued.train(*LAVA, out=tmp_path_factory.mktemp("unbroken") / "run")


def count_rows(run):
    """Without parsing them, since it is asked 200 times a second."""
    return run.metrics_file.read_bytes().count(b"\n") if run.metrics_file.exists() else 0


def training(run, *arguments):
    """A process of its own group, once it has logged a new row."""
    rows, command = count_rows(run), [sys.executable, "-P", "-m", "ued", *map(str, arguments)]
    process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True)
    while count_rows(run) <= rows + 1:
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.005)
    return process


def test_signals_to_every_process_and_kills_change_nothing(unbroken, tmp_path):
    run = ued.Run(tmp_path / "run")
    process = training(run, "train", *LAVA, "--out", run)
    for child in psutil.Process(process.pid).children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            child.kill()
    for number in (signal.SIGTERM, signal.SIGINT):
        os.killpg(process.pid, number)
        said = process.communicate()[1]
        assert process.returncode == 128 + number and f"ued resume {run}" in said and "Traceback" not in said
        assert max(run.checkpoints.iterdir()).stem == f"{run.metrics[-1]['steps']:012d}"
        process = training(run, "resume", run)
    process.kill()
    process.communicate()
    assert outcome(ued.resume(run)) == outcome(unbroken)


@pytest.mark.parametrize("teacher", [*FOR_ANY_SPACE, *EXAMPLE_TEACHERS], ids=os.path.basename)
def test_every_teacher_resumes_exactly(tmp_path, monkeypatch, teacher):
    # The Gymnasium world starts no process, which keeps this quick.
    config = ("gymnasium", *TINY, "steps=1800", f"teacher.name={teacher}", *QUICK_START.get(teacher, ()))
    config += ("student.network_options={width: 8, memory_size: 4}", "student.epochs=1")
    monkeypatch.setattr("ued.analysis.reporting.report.write_report", lambda *_, **__: None)
    whole = ued.train(*config, out=tmp_path / "whole")
    with monkeypatch.context() as patch, pytest.raises(SystemExit, match=str(128 + signal.SIGUSR1)):
        signal_after(patch, 1000)
        ued.train(*config, out=tmp_path / "cut")
    assert outcome(ued.resume(tmp_path / "cut")) == outcome(whole)


def test_the_jax_student_resumes_exactly(tmp_path, monkeypatch):
    config = (*MAZE, "teacher.name=repaired", "teacher.capacity=4", "student.optimiser=muon")
    whole = ued.train(*config, out=tmp_path / "whole")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        signal_after(patch, 1500, signal.SIGINT)
        ued.train(*config, out=tmp_path / "cut")
    assert outcome(ued.resume(tmp_path / "cut")) == outcome(whole)


def signalling(player):
    def make_policy(spec, slots):
        signal.raise_signal(signal.SIGTERM)
        return player.make_policy(spec, slots)

    return replace(player, make_policy=make_policy)


def test_a_signal_cuts_a_validation_short_and_its_row_is_not_lost(tmp_path, monkeypatch):
    config = ("gymnasium", *TINY, "eval={episodes: 1, suites: [], curve_episodes: 3}")
    whole = ued.train(*config, out=tmp_path / "whole")
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        player = StoredStudent.player
        patch.setattr(StoredStudent, "player", lambda *given: signalling(player(*given)))
        ued.train(*config, out=tmp_path / "cut")
    assert not any("unseen-val/solved" in row for row in ued.Run(tmp_path / "cut").metrics)
    assert outcome(ued.resume(tmp_path / "cut")) == outcome(whole)
    assert signal.getsignal(signal.SIGTERM) == signal.SIG_DFL


def test_a_signal_that_reaches_the_compiler_is_blamed_on_no_level(table, monkeypatch):
    result, struck = _Call.result, []

    def strike(call):
        if not struck:
            struck.append(call._process.terminate())
        return result(call)

    monkeypatch.setattr(_Call, "result", strike)
    assert not table.start(hall("@......>").to_des()) and struck


def test_a_run_killed_before_its_first_checkpoint_begins_again(unbroken, tmp_path):
    shutil.copy(unbroken.config_file, tmp_path)
    assert outcome(ued.resume(tmp_path)) == outcome(unbroken)


def test_a_full_disk_says_what_to_do_and_loses_nothing(unbroken, tmp_path, monkeypatch):
    fsync = os.fsync

    def fill_up(file):
        if os.fstat(file).st_size > 100_000 and len(ued.Run(tmp_path).metrics) > 5:
            raise OSError(errno.ENOSPC, "No space left on device")
        fsync(file)

    with monkeypatch.context() as patch, pytest.raises(ued.UedError, match=r"is full\. Free some space.*ued resume"):
        patch.setattr(os, "fsync", fill_up)
        ued.train(*LAVA, out=tmp_path)
    assert not list(tmp_path.rglob("*.partial"))
    assert outcome(ued.resume(tmp_path)) == outcome(unbroken)


def test_weights_spoilt_by_the_last_gradient_step_are_never_saved(tmp_path, monkeypatch):
    run_round = TrainingLoop.run_round

    def spoil(loop, budget):
        played = run_round(loop, budget)
        loop.learner.students[0].network.value.bias.data.fill_(torch.nan)
        return played

    monkeypatch.setattr(TrainingLoop, "run_round", spoil)
    with pytest.raises(ued.UedError, match="NaN"):
        ued.train("gymnasium", *TINY, "checkpoint_every=1", "snapshots=0", out=tmp_path)
    assert [file.stem for file in (tmp_path / "checkpoints").iterdir()] == ["0" * 12]


class Sometimes:
    """One level in four crashes the game."""

    def sample(self, rng):
        return VALID_DES + "RANDOM_CORRIDORS\n" * (rng.random() < 0.25)

    def mutate(self, level, rng):
        return level


@pytest.mark.filterwarnings("ignore:A worker is being replaced", "ignore:a level was not played")
def test_a_level_that_kills_the_game_is_set_aside_counted_and_saved(tmp_path):
    run = ued.train("lava", *TINY, "teacher.name=dr", "student.slots=2", levels=Sometimes, steps=300, out=tmp_path)
    before = run.metrics[-1]
    after = ued.resume(run, steps=1000).metrics[-1]
    assert after["refused"] > before["refused"] > 0 and after["set_aside"] == before["set_aside"] > 0
    game = json.loads(run.set_aside_file.read_text())["games"][0]
    assert game["des"].endswith("RANDOM_CORRIDORS\n") and "crashed" in game["reason"]


def test_provenance_is_kept_for_each_start_and_holds_no_secret(tmp_path, monkeypatch):
    monkeypatch.setenv("MY_TOKEN", "hunter2")
    run = ued.resume(ued.train("gymnasium", *TINY, steps=100, out=tmp_path), steps=400)
    first, second = json.loads(run.provenance_file.read_text())["starts"]
    assert (first["steps"], second["steps"]) == (0, run.metrics[0]["steps"])
    assert first["packages"]["torch"].startswith(torch.__version__.partition("+")[0])
    assert first["formats"]["checkpoint"] == 2 and first["hardware"]["cores"] == len(os.sched_getaffinity(0))
    head = subprocess.run(["git", "rev-parse", "HEAD"], cwd=ROOT, capture_output=True, text=True).stdout.strip()
    assert first["ued"]["commit"] == (head if (ROOT / ".git").exists() else None)
    assert not any(b"hunter2" in file.read_bytes() for file in run.path.rglob("*") if file.is_file())
