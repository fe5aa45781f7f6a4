"""Labels, curves on shared steps, tidy rows, figures and the worst cases, from runs with chosen numbers."""

import json
import xml.etree.ElementTree as ElementTree

import numpy as np
import pytest
from helpers import stored_run
from PIL import Image

import ued
from ued.analysis.comparing.curves import History, curves_by_method
from ued.analysis.comparing.lettering import width_of, wrapped
from ued.benchmarks.skills import skill_rates
from ued.benchmarks.summary import summarise_worst_cases
from ued.config import load_config

OURS = r"_Ours $x^2$ <b> & 50%"
T_OF_THREE = 4.302653


@pytest.fixture
def study(tmp_path):
    """Each run logs a little after each quarter of its budget, by a margin of its own."""
    for label, slope in (("Random", 1), (OURS, 2)):
        for seed in range(3):
            folder = tmp_path / f"{slope}-{seed}"
            teacher = "teacher.name=" + ("dr" if slope == 1 else "plr")
            stored_run(
                folder, slope + seed, teacher, f"label={label}", f"seed={seed}", "steps=1000", tasks={"A": seed / 4}
            )
            rows = [{"steps": 250 * q + 7 * seed + slope, "nethack-val/depth": slope * q + seed} for q in (1, 2, 3, 4)]
            (folder / "metrics.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return tmp_path


def test_a_label_names_a_method_and_stays_text(study):
    comparison = ued.compare(study)
    assert list(comparison.methods) == ["Random", OURS] and comparison.rows[1].baseline == "Random"
    assert ued.compare(study, baseline="plr").rows[0].baseline == OURS
    (study / "sweep.json").write_text(json.dumps({"version": 1, "runs": ["2-1", "1-0"]}))
    assert list(ued.compare(study).methods) == [OURS, "Random"]
    assert ued.compare(study, baseline="Random steps=1000").rows[0].baseline == "Random"
    for page in (comparison._repr_html_(), ued.Run(study / "2-0")._repr_html_()):
        assert "&lt;b&gt; &amp; 50%" in page and "<b>" not in page
    assert [load_config("dungeon", f"label={text}").label for text in ("1e-3", "no", "a: [b] # c")] == [
        "1e-3",
        "no",
        "a: [b] # c",
    ]
    with pytest.raises(ued.InputError, match="quotes"):
        load_config(label=0.001)


@pytest.mark.filterwarnings("ignore:.*three seeds")
def test_methods_without_a_label_of_their_own_are_told_apart(tmp_path):
    (tmp_path / "mine.py").write_text("def jolt(episodes):\n    return 0\n")
    stored_run(tmp_path / "a", 1, "teacher.name=plr", f"teacher.score={tmp_path}/mine.py:jolt")
    assert list(ued.compare(tmp_path).methods) == ["plr teacher.score=mine.py:jolt"]
    stored_run(tmp_path / "b", 1, "label=Same", "student.gamma=0.5")
    stored_run(tmp_path / "c", 1, "label=Same", "levels.name=lava")
    assert list(ued.compare(tmp_path).methods)[1:] == [
        "Same student.gamma=0.5 levels.name=dungeon",
        "Same student.gamma=0.99 levels.name=lava",
    ]


def test_curves_share_their_steps_and_have_students_intervals(study):
    histories = {method: list(map(History, runs)) for method, runs in ued.compare(study).methods.items()}
    random, ours = curves_by_method(histories, "nethack-val/depth").values()
    assert random.steps.tolist() == ours.steps.tolist() == [250, 500, 750, 1000]
    assert ours.mean.tolist() == [3, 5, 7, 9] and ours.high - ours.mean == pytest.approx([T_OF_THREE / 3**0.5] * 4)


def test_a_dense_log_is_pooled_and_a_stopped_run_ends_the_curve(tmp_path):
    for seed, count in enumerate((200, 96)):
        stored_run(tmp_path / str(seed), 1, f"seed={seed}", "steps=20000")
        rows = (json.dumps({"steps": 100 * row + 30 * seed, "return": row}) + "\n" for row in range(1, count + 1))
        (tmp_path / str(seed) / "metrics.jsonl").write_text("".join(rows))
    (curve,) = curves_by_method({"": [History(ued.Run(tmp_path / name)) for name in "01"]}, "return").values()
    assert curve.steps.tolist() == list(range(800, 9601, 800))
    assert curve.per_run.tolist() == [[4.5 + 8 * point for point in range(12)]] * 2


def test_tidy_rows(study, cli):
    comparison, who = ued.compare(study), {"method": OURS, "seed": 2, "run": "2-2"}
    assert (
        who | {"games": "test", "suite": "nethack", "task": None, "metric": "depth", "value": 4} in comparison.scores()
    )
    assert (
        who | {"games": "test", "suite": "nethack", "task": "A", "metric": "solved", "value": 0.5}
        in comparison.scores()
    )
    assert comparison.curves()[-1] == who | {"metric": "nethack-val/depth", "steps": 1000, "value": 10}
    lines = cli("compare", ".", "--format", "curves").stdout.splitlines()
    assert lines[:2] == ["method,seed,run,metric,steps,value", "Random,0,1-0,nethack-val/depth,250,1.0"]


def test_latex_has_methods_as_columns_and_tasks_as_rows(study):
    lines = ued.compare(study, metric="solved").latex().splitlines()
    assert lines[0] == r"\begin{tabular}{lcc}"
    assert lines[2] == r" & Random & \_Ours \$x\textasciicircum{}2\$ \textless{}b\textgreater{} \& 50\% \\"
    assert lines[6] == r"\quad A" + r" & $25.0\%$ {\scriptsize $[0.0, 87.1]$}" * 2 + r" \\"
    assert r"\_Ours $x^2$ \textless{}b" in ued.compare(study).latex(math=True)


@pytest.mark.slow
def test_figures_have_real_text_and_the_width_of_a_column(study, cli):
    figure = ued.plot(study, out=study / "curves.svg")
    assert figure.axes[0].lines[1].get_xydata().tolist() == [[250, 3], [500, 5], [750, 7], [1000, 9]]
    texts = {element.text for element in ElementTree.parse(study / "curves.svg").iter()}
    assert {"Random", OURS, "training steps", "nethack-val: deepest level"} <= texts
    cli("plot", ".", "--kind", "scores", "--out", "scores.png")
    assert Image.open(study / "scores.png").width == 3.25 * 300
    pdf = figure.as_bytes(".pdf")
    assert b"/FontFile2" in pdf and b"/Type3" not in pdf


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--out a.jpg", "ends in .pdf"),
        ("--kind curve", "Did you mean 'curves'"),
        ("--metric nethack-val/dept", "Did you mean 'nethack-val/depth'"),
        ("--suite nethack", "--snapshots"),
        ("--kind worst", "--suite worst-case"),
        ("--width nan", "in inches"),
        ("--kind skills", "no curve of each skill"),
        ("--reference 1.11", "a name and a number"),
        ("--reference best=inf", "a name and a number"),
        ("--kind scores --metric solved --reference best=28", "as in 28%"),
        (r"--reference $\nosuch$=1 --math", "cannot be set"),
    ],
)
def test_a_bad_figure_is_refused(study, cli, arguments, cause):
    assert cause in cli("plot", ".", *arguments.split(), status=2).stderr
    assert not list(study.glob("*.*"))


def games_of(outcomes):
    return [{"solved": bool(won), "end": "solved" if won else "died"} for won in np.ravel(outcomes)]


def test_the_worst_levels_are_chosen_on_some_plays_and_scored_on_others():
    outcomes = np.ones((20, 8))
    outcomes[7], outcomes[3], outcomes[11] = (
        [0, 0, 0, 0, 1, 0, 0, 0],
        [1, 0, 0, 0, 1, 1, 1, 0],
        [1, 1, 1, 1, 0, 0, 0, 0],
    )
    summary = summarise_worst_cases(games_of(outcomes))
    assert [summary[f"worst_{percent}"] for percent in (1, 5, 10, 20, 100)] == [0.25, 0.25, 0.5, 0.75, 0.9]
    coins = summarise_worst_cases(games_of(np.random.default_rng(0).integers(2, size=(2000, 8))))
    assert coins["worst_5"] == pytest.approx(0.5, abs=0.07)  # bad luck makes no level a worst case


@pytest.mark.slow
def test_the_worst_cases_reach_eval_compare_the_figure_and_the_report(study, cli):
    evaluation = ued.evaluate("scripted", "worst-case-val", levels="lava", episodes=3, workers=1)
    assert evaluation["summary"]["levels"] == 3 and len(evaluation["games"]) == 24
    assert len({game["actions"] for game in evaluation["games"][:8]}) < len({g["actions"] for g in evaluation["games"]})
    (study / "1-0" / "eval" / "worst-case-val.json").write_text(json.dumps(evaluation))
    rates = [evaluation["summary"][f"worst_{percent}"] for percent in (1, 2, 5, 10, 20, 50, 100)]
    assert ued.plot(study / "1-0", kind="worst").axes[0].lines[0].get_ydata().tolist() == rates
    assert ued.compare(study / "1-0", metric="worst_50").rows[1].mean.value == rates[-2]


def test_a_long_name_breaks_between_the_parts_of_its_keys_and_never_in_a_formula():
    inches = width_of("sfl student.network=re")
    assert wrapped("sfl student.network=relational_units", inches) == "sfl student.network=\nrelational_units"
    assert wrapped("plr score=l1", inches) == "plr score=l1"
    assert wrapped("WWWWW", width_of("WW")) == "WW\nWW\nW"
    assert wrapped("ours, $a + b + c$", width_of("ours, $a$", math=True), math=True) == "ours,\n$a + b + c$"


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["curves", "scores", "profiles"])
def test_long_names_stay_inside_the_figure_and_apart(study, kind):
    for index, label in enumerate(("W" * 200, "a name of many words " * 9)):
        stored_run(study / f"long-{index}", 1, f"label={label}", "steps=1000", tasks={"A": 0})
    with pytest.warns(UserWarning, match="three seeds"):
        figure = ued.plot(study, kind=kind)
    figure.draw_without_rendering()
    names = figure.axes[0].get_yticklabels() if kind == "scores" else figure.legends[0].get_texts()
    boxes = [name.get_window_extent() for name in names]
    assert all(figure.bbox.contains(*corner) for box in boxes for corner in box.corners())
    assert [box.count_overlaps(boxes) for box in boxes] == [1] * 4
    assert min(figure.axes[0].bbox.size) / figure.dpi > 1.3


def test_tied_seeds_all_show_and_a_reference_is_a_named_line(tmp_path):
    for seed in range(4):
        stored_run(tmp_path / str(seed), 1, f"seed={seed}", tasks={"A": 0.5})
    figure = ued.plot(tmp_path, kind="scores", metric="solved", references={"$p_0$": "28%"}, math=True)
    _, dots, reference = figure.axes[0].lines
    assert list(dots.get_xdata()) == [0.5] * 4 and len(set(dots.get_ydata())) == 4
    assert list(reference.get_xdata()) == [0.28, 0.28]
    assert [(text.get_text(), text.get_parse_math()) for text in figure.legends[0].get_texts()] == [("$p_0$", True)]


def test_a_profile_is_the_share_of_runs_and_tasks_above_each_score(tmp_path):
    for seed, (first, second) in enumerate([(0, 0.5), (0.5, 1)]):
        stored_run(tmp_path / str(seed), 1, f"seed={seed}", tasks={"A": first, "B": second})
    (line,) = ued.plot(tmp_path, kind="profiles", metric="solved").axes[0].lines
    assert line.get_xydata().tolist() == [[0, 0.75], [0.5, 0.25], [1, 0]]


def test_each_skill_has_its_curve_from_the_log_or_from_snapshots(tmp_path):
    def summary(river):
        tasks = {"MiniHack-River-v0": river, "MiniHack-River-Lava-v0": 0, "MiniHack-WoD-Easy-Full-v0": 1}
        return {"solved": 0.5, "tasks": tasks}

    stored_run(tmp_path, 1, suite="minihack-skills")
    rows = [{"steps": 50 * point} | skill_rates("minihack-skills-val", summary(point / 2)) for point in (1, 2)]
    (tmp_path / "metrics.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    river, wand = ued.plot(tmp_path, kind="skills").axes
    assert (river.get_title(), wand.get_title(), river.get_ylabel()) == ("River", "WoD", "solved, validation")
    assert river.lines[0].get_xydata().tolist() == [[50, 0.25], [100, 0.5]]

    file = tmp_path / "eval" / "minihack-skills.json"
    snapshots = {"headline": "solved", "snapshots": [{"steps": 100, "summary": summary(0.2)}]}
    file.write_text(json.dumps(json.loads(file.read_text()) | snapshots | {"summary": summary(1) | {"episodes": 3}}))
    river, _ = ued.plot(tmp_path, kind="skills", suite="minihack-skills").axes
    assert river.get_ylabel() == "solved, test" and river.lines[0].get_xydata().tolist() == [[100, 0.1]]
