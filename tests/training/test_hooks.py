"""Callbacks, sweeps from Python, and first contact."""

import re
import shlex
import subprocess
import sys
from types import SimpleNamespace

import pytest
import torch
import typer
from helpers import TINY, stored_run

import ued
from ued.cli.commands import app
from ued.cli.options import EXAMPLES
from ued.config.arguments import arguments_of
from ued.config.outlines import argument_names, summary_of
from ued.config.plugins import JAX_NETWORK, NETWORK, SCORE, SPACE, TEACHER, load
from ued.sweeps.plan import read_plan
from ued.teachers.scores import l1_value_loss
from ued.training import trainer
from ued.training.loop import TrainingLoop

pytestmark = pytest.mark.slow

RUN = ("lava", *TINY, "teacher.capacity=6", "eval={episodes: 1, curve_points: 0, random: false}")


def test_a_callback_hears_each_row_and_a_run_that_it_stops_resumes_exactly(tmp_path, monkeypatch):
    def fail(row):
        raise KeyError("the tracker")

    monkeypatch.chdir(tmp_path)
    rows = []
    whole = ued.train(*RUN, callback=rows.append)
    assert whole.path == tmp_path / "runs" / "lava-1"
    assert [{"version": 1} | row for row in rows] == whole.metrics and len(rows) > 4

    run = ued.train(*RUN, callback=lambda row: torch.tensor(row["steps"]) < rows[1]["steps"])
    assert run.path.name == "lava-2" and len(run.metrics) == 2 and not run.evaluations and run.report_file.exists()
    with pytest.raises(KeyError, match="the tracker"):
        ued.resume(run, callback=fail)
    later = []
    ued.resume(run, "label=Renamed", callback=later.append)
    assert [row["steps"] for row in later] == [row["steps"] for row in rows[3:]]
    assert run.student_file.read_bytes() == whole.student_file.read_bytes()
    assert run.curriculum == whole.curriculum and list(ued.compare(run).methods) == ["Renamed"]


def test_the_first_rate_leaves_out_a_slow_start(tmp_path, monkeypatch):
    """The first round takes an hour by the trainer's clock, and each later one a second."""
    now, run_round = [0.0], TrainingLoop.run_round

    def slowly(loop, budget):
        now[0] += 1 if loop.steps else 3600
        return run_round(loop, budget)

    monkeypatch.setattr(TrainingLoop, "run_round", slowly)
    monkeypatch.setattr(trainer, "time", SimpleNamespace(perf_counter=lambda: now[0]))
    first = ued.train(*RUN, out=tmp_path, progress=False).metrics[0]
    assert first["seconds"] == 3601 and first["steps_per_second"] == pytest.approx(first["steps"] / 2, rel=0.2)


def test_each_method_of_a_sweep_may_have_its_own_preset():
    plan = read_plan(
        {"preset": "lava", "teachers": ["dr", {"name": "dr", "config": {"preset": "puzzles"}}], "seeds": 1}
    )
    assert [config["levels"]["name"] for config in plan.runs.values()] == ["lava", "puzzles"]


def test_a_sweep_may_be_a_dict_whose_code_can_be_imported():
    wordy = {"name": "dr", "config": {"label": "Tuned / ours", "eval.suites": ["lava-val"] * 20}}
    runs = read_plan({"teachers": ["dr", {"name": "plr", "score": l1_value_loss}, wordy], "seeds": range(4, 5)}).runs
    assert list(runs) == ["dr-seed4", "plr,score=l1_value_loss-seed4", "Tuned___ours-seed4"]
    with pytest.raises(ued.InputError, match=r"file\.py:Name"):
        read_plan({"teachers": [{"name": "plr", "score": lambda episodes: 0}]})


def test_a_new_label_trains_nothing_again(tmp_path):
    stored_run(tmp_path / "dr-seed0", 1, "teacher.name=dr", "label=Old", "eval.suites=[]")
    (tmp_path / "dr-seed0" / "report.html").touch()
    (tmp_path / "dr-seed0" / "metrics.jsonl").write_text('{"steps": 100, "learned_steps": 100, "seconds": 1}\n')
    plan = {
        "preset": "dungeon",
        "config": {"steps": 100, "eval.suites": []},
        "teachers": [{"name": "dr", "config": {"label": "New"}}],
        "seeds": 1,
    }
    result = ued.sweep(plan, out=tmp_path)
    assert list(result.comparison.methods) == ["New"] and not (tmp_path / "logs").exists()
    assert '<td style="text-align: left">New</td>' in result._repr_html_()


def test_the_version_and_the_keys_of_a_teacher_or_a_space(cli):
    assert cli("--version").stdout == f"ued {ued.__version__}\n"
    assert re.search(r"teacher\.priority +rank, proportional +rank\n", cli("list", "accel").stdout)
    maze = cli("list", "maze").stdout
    assert all(part in maze for part in ("The preset maze", "levels.walls", "The suite maze"))
    assert "Did you mean 'accel'" in cli("list", "acel", status=2).stderr


@pytest.mark.parametrize("line", [line for lines in EXAMPLES.values() for line in lines])
def test_an_example_in_the_help_parses(line):
    _, name, *arguments = shlex.split(line)
    assert typer.main.get_command(app).commands[name].make_context(name, arguments).params


def test_outlines_agree_with_the_code():
    for kind in (TEACHER, SCORE, SPACE, NETWORK, JAX_NETWORK):
        for reference in kind.built_in.values():
            assert summary_of(reference) == load(reference).__doc__.partition("\n")[0]
            if kind in (NETWORK, JAX_NETWORK):
                assert argument_names(reference) == [*kind.given, *arguments_of(kind, load(reference)).parameters]


def test_the_list_and_mistyped_keys_wait_for_no_heavy_library():
    script = """
import sys, ued
from ued.cli.listing import print_installed
print_installed()
mistyped = {"dungeon": "teacher.capcity", "maze": "student.network_options.wdth", "racing": "levels.veiw"}
for preset, key in mistyped.items():
    try:
        ued.train(preset, f"{key}=1", "teacher.name=paired")
    except ued.InputError as error:
        assert "unknown key" in str(error)
sys.exit(", ".join({"torch", "jax", "numba", "matplotlib"} & sys.modules.keys()) or 0)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
