import re
import runpy
import sys

import pytest
from helpers import ROOT, TINY

import ued

pytestmark = pytest.mark.slow

EXAMPLES = ROOT / "examples"


@pytest.fixture
def run_example(monkeypatch, capsys):
    def run(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
        runpy.run_path(str(EXAMPLES / name), run_name="__main__")
        return capsys.readouterr().out

    return run


def test_the_custom_teacher_trains(cli, tmp_path):
    file = EXAMPLES / "frontier_teacher.py"
    cli("train", "lava", *TINY, f"teacher.name={file}:Frontier", "teacher.edits=3", "--out", "run")
    assert ued.Run(tmp_path / "run").config["teacher"]["edits"] == 3


def test_stable_baselines_learns_under_plr(run_example):
    output = run_example("sb3_plr.py", 1000)
    levels, error = re.search(r"(\d+) levels in the buffer; the highest value error, ([\d.]+)", output).groups()
    assert int(levels) > 10 and float(error) > 0


def test_plr_on_minigrid(run_example, tmp_path):
    assert "of unseen seeds" in run_example("minigrid_plr.py", tmp_path / "run", 2000)
    assert ued.Run(tmp_path / "run").metrics[-1]["learned_steps"] >= 2000


def test_weights_and_biases_hears_of_a_run_offline(run_example, tmp_path, monkeypatch):
    for folder in ("WANDB_CACHE_DIR", "WANDB_CONFIG_DIR", "WANDB_DATA_DIR"):
        monkeypatch.setenv(folder, str(tmp_path / "home"))
    run_example("wandb_offline.py", tmp_path, *TINY, "teacher.capacity=6")
    sys.modules["wandb"].teardown()
    (log,) = tmp_path.glob("wandb/offline-run-*/*.wandb")
    assert log.read_bytes().count(b"learned_steps") >= len(ued.Run(tmp_path / "run").metrics) > 1


def test_optuna_prunes_a_trial(run_example, tmp_path, monkeypatch):
    monkeypatch.setattr("optuna.pruners.MedianPruner.prune", lambda _, study, trial: trial.number == 1)
    small = "teacher.capacity=6", "eval={episodes: 1, curve_points: 2, curve_episodes: 2}"
    assert "1 of 2 trials were pruned" in run_example("optuna_search.py", tmp_path, 2, *TINY, *small)
    whole, pruned = (ued.Run(tmp_path / f"trial-{number}") for number in range(2))
    assert pruned.metrics[-1]["steps"] < 1500 <= whole.metrics[-1]["steps"] and not whole.evaluations


def test_plr_on_craftax(run_example, tmp_path):
    pytest.importorskip("craftax", reason="it takes minutes to compile, so its extra is not among the tests'")
    assert "Return in unseen worlds" in run_example("craftax_plr.py", tmp_path / "run", "steps=4k", "eval.episodes=2")
