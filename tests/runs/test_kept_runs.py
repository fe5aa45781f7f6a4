"""A run keeps all that it needs, and no slip of a user's costs it."""

import shutil
from collections import defaultdict

import numpy as np
import pytest
from helpers import TINY, VALID_DES

import ued
from ued.analysis.replaying.film import frames
from ued.analysis.replaying.replay import find_game
from ued.config import load_config
from ued.config.reading import dump_yaml
from ued.io.state import load_state, save_state

pytestmark = pytest.mark.slow

PLUG_IN = """
import ued
from neighbour_of_mine import TAG

class Mine:
    def __init__(self, space, rng): self.space, self.rng = space, rng
    def propose(self, n): return [ued.Task(self.space.sample(self.rng), tag=TAG) for _ in range(n)]
    def observe(self, results): pass
"""
CONFIG = """
preset: lava
levels: rooms
teacher: mine.py:Mine
eval: {suites: [test.des], episodes: 2, curve_points: 0, random: false}
"""
QUICK = (*TINY[:-1], "steps=300")


@pytest.fixture
def project(tmp_path):
    (folder := tmp_path / "project" / "rooms").mkdir(parents=True)
    files = {"mine.py": PLUG_IN, "neighbour_of_mine.py": "TAG = 'mine'", "run.yaml": CONFIG}
    for name, text in (files | {"rooms/a.des": VALID_DES, "test.des": VALID_DES.replace("(4,1)", "(2,1)")}).items():
        (folder.parent / name).write_text(text)
    return folder.parent


def test_a_run_resumes_evaluates_and_replays_once_its_project_has_gone(project, tmp_path):
    config = ued.train(project / "run.yaml", *QUICK, out=project / "run").config
    run = ued.Run(shutil.move(project / "run", tmp_path / "moved"))
    shutil.rmtree(project)
    kept = {file.name for file in run.path.glob("inputs/**/*.*")}
    assert kept == {"mine.py", "neighbour_of_mine.py", "a.des", "test.des"}
    assert len(list(frames(find_game(str(run.path))))) == run.evaluations["files-test"]["games"][0]["steps"] + 1
    assert len(ued.evaluate(run, "unseen", episodes=1)["games"]) == 1
    assert ued.resume(run, steps=900).metrics[-1]["mine/episodes"] > 0
    assert run.config == config | {"steps": 900} and list(run.evaluations) == ["files-test"]


def test_reading_a_run_never_runs_the_code_that_it_keeps(project):
    run = ued.train(project / "run.yaml", *QUICK, out=project / "run")
    (project / "mine.py").unlink()
    next(run.path.glob("inputs/*/mine.py")).write_text("raise SystemExit('it ran')")
    ued.evaluate(run, "unseen", episodes=1), ued.write_report(run, out=project / "report.html")
    with pytest.raises(SystemExit, match="it ran"):
        ued.resume(run)


@pytest.mark.parametrize("name", ["mine.py", "neighbour_of_mine.py", "rooms/a.des"])
def test_a_changed_input_is_noticed_by_a_sweep_and_on_resume(project, name):
    run = ued.train(project / "run.yaml", *QUICK, out=project / "out" / "mine.py_Mine-seed0")
    keys = {key: run.config[key] for key in ("steps", "student", "eval")} | {"levels": "rooms"}
    plan = {"preset": "lava", "config": keys, "teachers": ["mine.py:Mine"], "seeds": 1}
    (project / "sweep.yaml").write_text(dump_yaml(plan))
    assert not ued.sweep(project / "sweep.yaml", out=project / "out").failures
    (project / name).write_text((project / name).read_text() + "\n# edited\n")
    with pytest.raises(ued.InputError, match="has changed since"):
        ued.sweep(project / "sweep.yaml", out=project / "out")
    with pytest.warns(UserWarning, match="has changed since"):
        ued.resume(run, "eval.episodes=0")


def test_a_path_means_what_its_writer_meant(project, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("rooms", "set", "set #2", "[a], b", "2024"):
        shutil.copytree(project / "rooms", tmp_path / name)
    shutil.copy(project / "test.des", tmp_path)
    config = load_config(project / "run.yaml").resolved()
    assert (config["levels"]["path"], config["eval"]["suites"]) == (f"{project}/rooms", [f"{project}/test.des"])
    for name in ("set #2", "[a], b", "2024"):
        config = load_config("dungeon", f"levels.name={name}", f"eval.suites={name}").resolved()
        assert [config["levels"]["path"]] == config["eval"]["suites"] == [str(tmp_path / name)]
    (project / "lava").mkdir()
    (project / "ours.yaml").write_text("levels: lava")
    assert load_config(project / "ours.yaml").resolved()["levels"]["name"] == "lava"


def test_suites_of_one_name_are_told_apart_by_their_content(tmp_path, cli):
    for folder, stairs in (("easy", "(1,0)"), ("hard", "(4,1)"), ("copy", "(4,1)")):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "test.des").write_text(VALID_DES.replace("(4,1)", stairs))
    for seed, folders in enumerate((["easy", "hard"], ["copy"])):
        suites = {"episodes": 1, "curve_points": 0, "suites": [f"{tmp_path}/{name}/test.des" for name in folders]}
        run = ued.train("lava", *QUICK, teacher="dr", seed=seed, eval=suites, out=tmp_path / "runs" / str(seed))
        assert len(run.evaluations) == len(folders)
    with pytest.warns(UserWarning, match="were not evaluated"):
        rows = ued.compare(tmp_path / "runs").rows
    assert {row.suite.split("/")[-2]: len(row.per_run) for row in rows} == {"easy": 1, "hard": 2}
    for folder, column in (("easy", 1), ("hard", 4)):
        assert f"({column}," in find_game(f"{tmp_path}/runs/0", f"{tmp_path}/{folder}/test.des").suite.level(0).text


def test_a_file_name_that_is_not_utf_8_is_survived(tmp_path, cli):
    (tmp_path / "caf\udce9.des").write_text(VALID_DES)
    keys = ("teacher.name=dr", "eval.suites=caf\udce9.des", "eval.episodes=1", "eval.curve_points=0")
    cli("train", "lava", *QUICK, *keys, "--out", "run")
    assert "files-caf" in (tmp_path / "run" / "report.html").read_text()


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    return ued.train("lava", *TINY, teacher="dr", steps=300, out=tmp_path_factory.mktemp("finished") / "run")


@pytest.mark.parametrize("name", ["provenance.json", "fingerprints.safetensors", "curriculum.json", "metrics.jsonl"])
def test_a_damaged_side_file_never_costs_the_run(finished, tmp_path, name):
    run = ued.Run(shutil.copytree(finished.path, tmp_path / "run"))
    (run.path / name).write_bytes((run.path / name).read_bytes()[:30] + b"\n")
    with pytest.warns(UserWarning, match="damaged"):
        ued.evaluate(run, "lava", episodes=1), ued.write_report(run, out=run.report_file)
        assert ued.resume(run, steps=600).metrics[-1]["steps"] >= 600


def test_an_empty_config_and_a_smaller_budget_are_refused(finished, tmp_path, cli):
    run = ued.Run(shutil.copytree(finished.path, tmp_path / "run"))
    assert "can only be extended" in cli("resume", run, "steps=100", status=2).stderr
    assert run.config == finished.config
    run.config_file.write_text("")
    for command in ("resume", "report", "compare", "audit"):
        assert "config.yaml is damaged" in cli(command, run, status=2).stderr


class Counting:
    def __init__(self, space, rng):
        self.space, self.rng, self.by_level = space, rng, {}

    def propose(self, n):
        return [ued.Task(self.space.sample(self.rng), student=0.0, parent=7) for _ in range(n)]

    def observe(self, results):
        for result in results:
            self.by_level.setdefault(result.task.level, defaultdict(lambda: 0))["plays"] += 1


class KeepsALambda(Counting):
    def observe(self, results):
        self.key = lambda level: level


@pytest.mark.filterwarnings("error::UserWarning")
def test_ordinary_idioms_in_a_teacher_are_survived_and_restored(tmp_path):
    run = ued.train("lava", *TINY, teacher=Counting, steps=300, out=tmp_path)
    assert ued.resume(run, steps=600).curriculum["ancestry"] == []
    counts = [defaultdict(lambda: [0], a=[3])]
    for _ in range(2):
        counts = load_state(*save_state(counts), None)
    assert (counts[0]["a"], counts[0]["b"]) == ([3], [0]) and counts[0]["b"] is not counts[0]["c"]


def test_state_that_could_not_be_restored_is_named_at_the_first_checkpoint(tmp_path):
    with pytest.warns(UserWarning, match=r"cannot be resumed: teacher\.key"):
        ued.train("lava", *TINY, teacher=KeepsALambda, steps=300, out=tmp_path)


def test_a_run_that_learned_from_nothing_says_so(tmp_path):
    with pytest.warns(UserWarning, match="the student is untrained"):
        ued.train("lava", *TINY, "teacher.name=robust_plr", "teacher.capacity=1e7", steps=300, out=tmp_path)
    assert sum(file.stat().st_size for file in (tmp_path / "checkpoints").iterdir()) < 10**7  # memory follows use


@pytest.mark.parametrize("teacher", ["plr", "sfl"])
@pytest.mark.parametrize("value", [None, np.ones(3)], ids=["none", "array"])
def test_a_score_that_is_no_number_gets_one_line(tmp_path, teacher, value):
    with pytest.raises(ued.InputError, match="must return one number"):
        ued.train("lava", *TINY, teacher={"name": teacher, "score": lambda episodes: value}, out=tmp_path)
