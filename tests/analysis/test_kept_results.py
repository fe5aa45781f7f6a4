"""A result belongs to the weights and the protocol that made it, and no command replaces what it did not write."""

import json
import resource
import shutil
import signal

import pytest
from helpers import TINY

import ued
from ued.io.atomic import explaining_full_disk, write_atomically
from ued.runs.results import save_evaluation
from ued.students.headers import student_file

pytestmark = pytest.mark.slow

RUN = ("lava", *TINY, "teacher.name=dr", "steps=600", "eval={episodes: 4, suites: [lava-val], curve_points: 0}")


def contents(folder):
    return {file.relative_to(folder): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    return ued.train(*RUN, out=tmp_path_factory.mktemp("finished") / "run", progress=False)


@pytest.fixture
def run(finished, tmp_path):
    return ued.Run(shutil.copytree(finished, tmp_path / "run"))


def test_resuming_without_a_checkpoint_is_refused_and_changes_nothing(run, tmp_path):
    shutil.rmtree(run.checkpoints)
    run.metrics_file.unlink()
    for folder in (run.path, shutil.copytree(student_file("pretrained").parent, tmp_path / "shipped")):
        before = contents(folder)
        with pytest.raises(ued.InputError, match=r"student\.init="):
            ued.resume(folder)
        assert contents(folder) == before


def test_resuming_with_an_edited_seed_is_refused(run):
    run.config_file.write_text(run.config_file.read_text().replace("seed: 0", "seed: 1"))
    with pytest.raises(ued.InputError, match="seed=1, and this run was trained with 0"):
        ued.resume(run, steps=1200)
    assert list(run.evaluations) == ["lava-val"]


def test_saving_under_another_protocol_adds_and_saving_again_repeats_nothing(run, cli):
    first = run.evaluations["lava-val"]
    for options in (("--episodes", 2), ("--episodes", 4, "--rules", 2), ("--episodes", 2), ("--episodes", 4)):
        cli("eval", run, "--suite", "lava-val", "--workers", 1, "--save", *options)
    assert set(run.evaluations) == {"lava-val", "lava-val@2-games", "lava-val@rules-2"}
    assert run.evaluations["lava-val"] == first and first["random"]


def test_an_extension_keeps_the_old_student_with_its_results(run):
    first, weights = run.evaluations["lava-val"], run.student_file.read_bytes()
    late = ued.evaluate(run, "lava-0-val", episodes=2, workers=1)
    ued.resume(run, steps=1200, progress=False)
    save_evaluation(run, late)  # as if it had still been playing
    (earlier,) = run.earlier
    assert earlier.student_file.read_bytes() == weights
    assert earlier.evaluations == {"lava-val": first, "lava-0-val": json.loads(json.dumps(late))}
    assert [each["student"] for each in run.evaluations.values()] == [run.weights_digest] != [earlier.weights_digest]


def test_a_new_label_changes_only_the_label(run, cli):
    cli("eval", run, "--suite", "lava-val", "--episodes", 4, "--workers", 1, "--snapshots", "--save")
    before = contents(run.evaluation_folder)
    ued.resume(run, label="Mine")
    assert run.config["label"] == "Mine" and not run.earlier
    assert contents(run.evaluation_folder) == before and run.evaluations["lava-val"]["snapshots"]


@pytest.mark.parametrize(
    "command",
    [
        "compare run --format csv --out run/student.safetensors",
        "compare run --out mine.tex",
        "report run --out mine.html",
        "plot run --metric return --out mine.pdf",
        "replay run --gif mine.gif",
        "level sample lava --png mine.png",
    ],
)
def test_a_command_replaces_its_own_output_and_no_other_file(run, cli, tmp_path, command):
    target = tmp_path / command.split()[-1]
    if not target.exists():
        cli(*command.split())
        cli(*command.split())
        target.write_text("my paper")
    before = target.read_bytes()
    assert "did not write it" in cli(*command.split(), status=2).stderr
    assert target.read_bytes() == before


@pytest.mark.parametrize("name", ["comparison.tex", "report.html", "sweep.json"])
def test_a_sweep_into_a_folder_of_the_users_stops_before_it_starts(tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(ued.InputError, match=name):
        ued.sweep({"preset": "lava", "teachers": ["dr"], "seeds": 1}, out=tmp_path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]


def test_a_report_does_not_finish_a_stopped_run(tmp_path):
    run = ued.train(*RUN, "steps=30k", out=tmp_path / "run", progress=False, callback=lambda row: False)
    with pytest.warns(UserWarning, match="stopped before"):
        ued.write_report(run, out=run.report_file)
    assert run.report_file.exists() and not run.is_finished


def test_a_file_over_the_size_limit_is_named(tmp_path):
    limits, handler = resource.getrlimit(resource.RLIMIT_FSIZE), signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2**20, limits[1]))
    try:
        with pytest.raises(ued.UedError, match=r"big\.bin is larger"), explaining_full_disk(tmp_path, "go on"):
            write_atomically(tmp_path / "big.bin", bytes(2**21))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
    assert not list(tmp_path.iterdir())
