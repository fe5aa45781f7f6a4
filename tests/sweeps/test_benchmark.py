"""`ued benchmark`, its ranking, and its file of results."""

import json
import shutil

import numpy as np
import pytest
from helpers import ROOT, shrink_benchmarks
from scipy.stats import ttest_ind

import ued
from ued.analysis.comparing.ranking import Ranking
from ued.benchmarks.protocols import PROTOCOLS
from ued.benchmarks.statistics import difference_interval

DR = PROTOCOLS["skills"].baseline_files()["dr"]
OURS = r"$\alpha$ & co"


def results_with(file, label, rates):
    """A file of results in which each seed solves every task at its rate."""
    record = json.loads(DR.read_text())
    record["config"]["label"] = label
    for run, rate in zip(record["runs"], rates, strict=True):
        summary = run["evaluations"]["minihack-skills"]["summary"]
        summary |= {"solved": rate, "tasks": dict.fromkeys(summary["tasks"], rate)}
        del run["evaluations"]["minihack-skills-val"]
    file.write_text(json.dumps(record))
    return file


@pytest.fixture
def ranking(tmp_path):
    rates = {OURS: [0.4, 0.5, 0.5, 0.5, 0.6], "low": [0.1] * 5, "same": [0.5] * 5, "high": [0.55, 0.6, 0.7, 0.8, 0.85]}
    files = [results_with(tmp_path / f"{index}.json", *each) for index, each in enumerate(rates.items())]
    return Ranking("skills, version 1", OURS, ued.compare(*files))


def test_a_teacher_is_ranked_by_its_mean_with_its_lead_and_its_chance(ranking):
    places = ranking.places["minihack-skills"]
    assert [(place.rank, place.row.method) for place in places] == [(1, "high"), (2, OURS), (2, "same"), (4, "low")]
    # It beats `high` in one pair of 25, and ties in one.
    assert [place.chance and place.chance.value for place in places] == pytest.approx([0.06, None, 0.5, 1])
    lines = ranking.text().splitlines()
    assert lines[5].startswith(f"2     {OURS} (yours)  50.0% [41.2, 58.8]")
    assert "+40.0 [+31.2, +48.8]" in lines[7]  # 2.776 times the root of 0.005 / 5, to each side


def test_a_rankings_label_is_text_unless_mathematics_is_asked_for(ranking):
    assert r"\textbf{\$\textbackslash{}alpha\$ \& co} & $50.0\%$" in ranking.latex()
    assert r"\textbf{$\alpha$ \& co}" in ranking.latex(math=True)
    assert "&amp; co (yours)" in ranking._repr_html_()


def test_the_lead_has_welchs_interval():
    ours, theirs = np.array([[1.0], [4], [2]]), np.array([[0.5], [0.7], [0.2], [1.9]])
    expected = ttest_ind(ours[:, 0], theirs[:, 0], equal_var=False).confidence_interval()
    assert difference_interval(ours, theirs) == pytest.approx(tuple(expected))
    assert difference_interval(np.ones((2, 1)), np.zeros((2, 1))) == (1, 1)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("skills teacher.name=plr steps=1", "'steps' is fixed"),
        ("skills student.gamma=0.5", "'student.gamma' is fixed"),
        ("skills seed=3", "'seed' is fixed"),
        ("skills eval.suites=lava", "'eval.suites' is fixed"),
        ("skills levels=lava", "'levels.name' is fixed"),
        ("skills label=Mine", "--label"),
        ("skills teacher.name=dr teacher.config.steps=1", "unknown key 'teacher.config'"),
        ("skills teacher.name=mixture teacher.teachers=[dr,{name:|dr,levels:|lava}]", "its own levels"),
        ("skills teacher.name=acel", "Did you mean 'accel'"),
        ("skill", "Did you mean 'skills'"),
        ("teacher.name=dr", "name a benchmark first"),
        (r"skills --label $\nosuch$ --math", "cannot be set"),
    ],
)
def test_anything_but_a_teacher_that_can_run_is_refused_before_any_run(cli, tmp_path, arguments, cause):
    given = [argument.replace("|", " ") for argument in arguments.split()]
    assert cause in cli("benchmark", *given, "--out", "out", status=2).stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("results.json", '{"mine": 1}', "did not write it"),
        ("ranking.tex", "mine", "did not write it"),
        ("sweep.json", '{"runs": ["skills-0-seed0"]}', "holds other runs"),
    ],
)
def test_a_folder_with_other_work_is_left_alone(cli, tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    assert cause in cli("benchmark", "skills", "--out", ".", status=2).stderr
    assert [file.read_text() for file in tmp_path.iterdir()] == [text]


def test_the_list_gives_the_keys_that_repeat_each_baseline(cli):
    listed = cli("benchmark", "--list").stdout
    assert all(f"{name}, version" in listed for name in PROTOCOLS)
    assert "teacher.name=plr teacher.temperature=1.0\n" in listed


@pytest.mark.slow
def test_a_users_teacher_is_tuned_and_then_tested_with_the_same_students(cli, tmp_path, monkeypatch):
    shrink_benchmarks(monkeypatch)
    shutil.copy(ROOT / "examples" / "frontier_teacher.py", tmp_path / "mine.py")
    given = ["teacher.name=mine.py:Frontier", "teacher.edits=1", "--out", "out"]
    printed = cli("benchmark", "skills-val", *given).stdout
    assert "minihack-skills-val (validation): solved" in printed and "Frontier edits=1 (yours)" in printed
    run = ued.Run(tmp_path / "out" / "skills-1-seed1")
    assert list(run.evaluations) == ["minihack-skills-val"]
    student = run.weights_digest

    printed = cli("benchmark", "skills", *given, "--label", "dr").stdout
    assert "minihack-skills (test): solved" in printed and "dr (yours)" in printed and "dr (shipped)" in printed
    assert "validation" not in printed and run.weights_digest == student
    assert printed.startswith((tmp_path / "out" / "ranking.txt").read_text())
    assert len(list((tmp_path / "out").glob("ranking*"))) == 6
    assert str(tmp_path) not in (tmp_path / "out" / "results.json").read_text()
    assert cli("compare", "out/results.json", "baselines:skills/dr").stdout.count("dr (shipped)") == 2  # on both forms
    cli("report", "out", "baselines:skills/dr")
    assert "another 'teacher'" in cli("benchmark", "skills", "teacher.name=dr", "--out", "out", status=2).stderr


def spoil(record, place, value):
    *outer, last = place
    for key in outer:
        record = record[key]
    record[last] = value


SUMMARY = ("runs", 0, "evaluations", "minihack-skills", "summary")


@pytest.mark.parametrize(
    ("place", "value", "cause"),
    [
        (("version",), 2, "from a later release"),
        (("runs",), [], "runs: list should have at least 2"),
        (("config", "teacher"), "dr", "config.teacher"),
        (("runs", 1, "metrics", 0, "steps"), "many", "runs.1.metrics.0.steps"),
        ((*SUMMARY, "solved"), None, "no mean 'solved'"),
        ((*SUMMARY, "tasks", "MiniHack-River-v0"), float("nan"), "MiniHack-River-v0"),
    ],
)
def test_a_damaged_file_of_results_names_its_fault(tmp_path, place, value, cause):
    record = json.loads(DR.read_text())
    spoil(record, place, value)
    (tmp_path / "theirs.json").write_text(json.dumps(record))
    with pytest.raises(ued.InputError, match=cause):
        ued.compare(tmp_path / "theirs.json")


def test_results_of_another_version_are_compared_with_a_warning(tmp_path):
    record = json.loads(DR.read_text()) | {"protocol_version": 0}
    (tmp_path / "theirs.json").write_text(json.dumps(record, indent=1), encoding="utf-8-sig", newline="\r\n")
    with pytest.warns(UserWarning) as caught:
        ued.compare(tmp_path / "theirs.json", "baselines:skills/dr")
    assert any("skills version 0, skills version 1" in str(each.message) for each in caught)
    with pytest.raises(ued.InputError, match="Did you mean 'frontier'"):
        ued.compare("baselines:skills/dr,frontie")


def test_results_whose_keys_were_sorted_are_still_compared_task_by_task(tmp_path):
    (tmp_path / "sorted.json").write_text(json.dumps(json.loads(DR.read_text()), sort_keys=True))
    rows = ued.compare("baselines:skills/dr", tmp_path / "sorted.json").rows
    shipped, theirs = (row for row in rows if row.suite == "minihack-skills")
    assert shipped.scores.shape == (5, 29) and (shipped.scores == theirs.scores).all()
