"""Test games are played only when named, and every result says what it was measured on."""

import json
import shutil

import pytest
from helpers import TINY, VALID_DES, stored_run

import ued
from ued.analysis.comparing.tables import FORMATS
from ued.benchmarks.suites import find_suite
from ued.config import load_config
from ued.config.layers import PRESETS
from ued.levels.minihack.des import LevelFiles
from ued.levels.minihack.des_source import read_source, split_levels
from ued.levels.minihack.own_floors import is_nethacks_own
from ued.levels.minihack.registry import ids_named, registered_task
from ued.levels.minihack.tasks import MiniHackTasks
from ued.nethack.native.compiler import package_folder
from ued.runs.trained_levels import TrainedLevels
from ued.runs.training_sources import meets_nethack
from ued.worlds.traits import fingerprint

NO_RUN = TrainedLevels(ued.Run("no run"))


@pytest.mark.parametrize("preset", PRESETS)
def test_no_preset_plays_test_games(preset):
    suites = load_config(preset).eval.suites
    assert suites and all(suite.endswith("-val") for suite in suites)


@pytest.mark.slow
def test_evaluation_plays_validation_games_unless_told_otherwise(cli):
    assert ued.evaluate("random", episodes=1, workers=1)["games"][0]["seed"] == 2_000_000
    assert "Validation games." in cli("eval", "random", "--episodes", 1, "--workers", 1).stdout
    assert "Test games." in cli("eval", "random", "--suite", "lava", "--episodes", 1, "--workers", 1).stdout


@pytest.mark.slow
@pytest.mark.parametrize("name", ["lava-crossing", "lava-0", "lava", "maze", "trials"])
def test_a_twin_shares_no_level_with_its_test_even_beyond_the_usual_games(name):
    suites = find_suite(name, NO_RUN), find_suite(f"{name}-val", NO_RUN)
    tested, validated = (
        {fingerprint(suite.level(suite.seed(index))) for index in range(suite.episodes + 30)} for suite in suites
    )
    assert len(validated) > 20 and not tested & validated


def test_a_twin_of_fixed_maps_says_that_it_has_only_other_dice(cli):
    said = cli("eval", "random", "--suite", "minihack-room-5x5-val", "--episodes", 2, "--workers", 1).stdout
    assert "100% of them have a map of the test suite" in said


@pytest.mark.parametrize("form", ["csv", "markdown", "latex", "scores"])
def test_every_table_says_which_games_it_shows(tmp_path, form):
    stored_run(tmp_path / "tuned", 5, suite="nethack-val")
    stored_run(tmp_path / "tested", 5)
    tuned, tested = (
        FORMATS[form](ued.compare(tmp_path / name)).replace(str(tmp_path), "") for name in ("tuned", "tested")
    )
    assert "validation" in tuned and "validation" not in tested and "test" in tested.replace("tested", "")


@pytest.fixture(scope="module")
def on_one_file(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    (folder / "a.des").write_text(VALID_DES)
    keys = (*TINY, "steps=600", "eval={episodes: 2, suites: [seen-val, unseen-val], curve_points: 0, random: false}")
    return ued.train("lava", *keys, levels=str(folder / "a.des"), teacher="dr", out=folder / "run", progress=False)


@pytest.mark.slow
def test_training_levels_are_not_called_held_out_and_give_no_gap(on_one_file):
    report = on_one_file.report_file.read_text()
    assert "Not held out." in report and "generalisation gap" not in report.lower()
    assert [row.split for row in ued.compare(on_one_file).rows] == ["training levels", "not held out"]


@pytest.mark.slow
def test_a_child_of_a_snapshot_remembers_its_levels_or_says_that_it_cannot(on_one_file, tmp_path):
    snapshot = max(on_one_file.snapshots.iterdir())
    overlaps = []
    for index, parent in enumerate((snapshot, shutil.copy(snapshot, tmp_path))):
        child = ued.train("lava", *TINY, "steps=100", f"student.init={parent}", teacher="dr", out=tmp_path / str(index))
        played = ued.evaluate(child, str(on_one_file.path.parent / "a.des"), episodes=2, workers=1)
        overlaps.append(played["summary"]["overlap"])
    assert overlaps == [1, None]


def test_a_method_is_not_zero_shot_if_any_of_its_seeds_is_not(tmp_path):
    stored_run(tmp_path / "0", 1, suite="lava")
    stored_run(tmp_path / "1", 5, "seed=1")
    file = tmp_path / "1" / "eval" / "nethack.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | {"zero_shot": False}))
    assert list(ued.compare(tmp_path).methods) == ["relay (not zero-shot)"]


def test_nethacks_own_floors_are_known_under_any_name():
    folder = package_folder("nle") / "nethackdir" / "dat"
    folder = folder if folder.is_dir() else package_folder("minihack") / "lib" / "dat"
    assert meets_nethack(LevelFiles(str(folder / "oracle.des")))
    for file in ("castle.des", "medusa.des", "sokoban.des"):
        name, text = split_levels((folder / file).read_text())[0]
        assert is_nethacks_own(read_source(text.replace(name or "castle", "mine"), needs_stairs=False).text), file
    assert meets_nethack(MiniHackTasks("MiniHack-Sokoban1a-v1"))
    assert not any(is_nethacks_own(registered_task(task).level.text) for task in ids_named("minihack-skills"))


def test_a_name_means_the_registered_task():
    suite = find_suite("minihack-corridor-r2", NO_RUN)
    assert suite.level(suite.seed(0)).name == "MiniHack-Corridor-R2-v0"
