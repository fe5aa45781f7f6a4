import csv
import html.parser
import io
import json
import os
import re
import shlex
import shutil
import subprocess

import numpy as np
import pytest
from helpers import TINY, VALID_DES, episode, hall, needs, stored_run
from PIL import Image

import ued
from ued.analysis.comparing.tables import as_csv, as_markdown
from ued.analysis.figures import title_of
from ued.analysis.replaying.film import frames
from ued.analysis.replaying.replay import find_game
from ued.config.reading import dump_yaml
from ued.levels.maze import MazeLevel
from ued.nethack.glyphs import BLANK
from ued.runs.curriculum_log import surprises_of
from ued.runs.level_pictures import LevelPictures

pytestmark = pytest.mark.slow

SCRIPT = "<script>alert(1)<"


@pytest.fixture
def study(tmp_path):
    for teacher, depths in (("accel", (3, 5, 7)), ("dr", (2, 3, 4))):
        for seed, depth in enumerate(depths):
            stored_run(tmp_path / f"{teacher}{seed}", depth, f"teacher.name={teacher}", f"seed={seed}")
    return tmp_path


def test_a_run_from_before_a_key_existed_joins_those_with_its_default(tmp_path):
    for seed in (0, 1):
        stored_run(tmp_path / str(seed), 3, f"seed={seed}", "levels={mines: 0, favour: 0, secrecy: 1}")
    config = ued.Run(tmp_path / "0").config
    del config["levels"]["mines"], config["levels"]["secrecy"]
    (tmp_path / "0" / "config.yaml").write_text(dump_yaml(config))
    assert [len(runs) for runs in ued.compare(tmp_path).methods.values()] == [2]


@pytest.mark.filterwarnings("error")
def test_runs_that_differ_only_in_seed_are_one_method(study):
    assert ued.compare(study).rows[0].mean.interval == pytest.approx((0.031725, 9.968275), abs=1e-5)
    accel, dr = ued.compare(study, intervals="bootstrap").rows
    assert (accel.method, accel.per_run, accel.mean.value, accel.mean.interval) == ("accel", (3, 5, 7), 5, (3, 7))
    assert (dr.method, dr.improvement, accel.improvement.value) == ("dr", None, pytest.approx(7.5 / 9))
    assert ued.compare(study, metric="score", baseline="accel").rows[1].improvement.value == pytest.approx(7.5 / 9)


def test_unequal_budgets_and_protocols_warn(study):
    stored_run(study / "longer", 9, "teacher.name=accel", "steps=200", episodes=8)
    with pytest.warns(UserWarning) as caught:
        comparison = ued.compare(study)
    said = " ".join(str(warning.message) for warning in caught)
    assert all(
        phrase in said for phrase in ("budgets differ: 100 and 200", "protocols on nethack differ", "three seeds")
    )
    assert [row.method for row in comparison.rows] == ["accel steps=100", "dr steps=100", "accel steps=200"]
    assert comparison.rows[-1].mean.interval is None


def test_exports(study, cli):
    comparison = ued.compare(study, intervals="bootstrap")
    row = next(csv.DictReader(io.StringIO(as_csv(comparison))))
    assert (row["method"], row["mean"], row["mean_low"], row["per_run"]) == ("accel", "5.0", "3.0", "3 5 7")
    assert "| nethack (test) | depth | accel | 3 | 5.00 [3.00, 7.00] |" in as_markdown(comparison)
    assert r"nethack (test): deepest level & $5.00$ {\scriptsize $[3.00, 7.00]$} & $3.00$" in comparison.latex()
    cli("compare", ".", "--out", "table.tex", "--intervals", "bootstrap")
    assert (study / "table.tex").read_text() == comparison.latex()


def test_names_stay_text_in_every_export(tmp_path):
    stored_run(tmp_path / "run", 1, suite="=1+1 <b>|&_\\input")
    comparison = ued.compare(tmp_path)
    assert next(csv.DictReader(io.StringIO(as_csv(comparison))))["suite"] == "'=1+1 <b>|&_\\input"
    assert r"=1+1 \<b\>\|\&\_\\input" in as_markdown(comparison)
    assert r"=1+1 \textless{}b\textgreater{}\textbar{}\&\_\textbackslash{}input" in comparison.latex()


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    (folder / "levels").mkdir()
    for name, stairs in ((SCRIPT, "(4,1)"), ("=1+1", "(3,1)")):
        (folder / "levels" / f"{name}.des").write_text(VALID_DES.replace("(4,1)", stairs))
    evaluation = {"episodes": 4, "suites": ["seen", "unseen", str(folder / "levels")], "curve_episodes": 3}
    named = ued.train("lava", *TINY, levels=folder / "levels", teacher="dr", eval=evaluation, out=folder / SCRIPT)
    evaluation = {"episodes": 2, "suites": ["nethack-val"], "curve_points": 0}
    return named, ued.train("lava", *TINY, "teacher.capacity=6", steps=5000, eval=evaluation, out=folder / "=1+1")


class Page(html.parser.HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.links, self.text = set(), [], ""
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def test_each_run_writes_a_report_that_is_offline_and_keeps_names_as_text(runs):
    named, edited = (Page(run.report_file.read_text()) for run in runs)
    assert all(phrase in named.text for phrase in (SCRIPT, f"{SCRIPT}.des", "=1+1.des", "Not held out"))
    assert all(phrase in edited.text for phrase in ("The curriculum", "generation 0", "How games ended", "BALROG"))
    for page in (named, edited):
        assert "script" not in page.tags
        assert len(page.links) > 4 and all(link.startswith("data:") for link in page.links)
    generations = [level["generation"] for level in runs[1].curriculum["ancestry"]]
    assert generations == sorted(set(generations)) and len(generations) > 1


def test_a_report_plots_all_that_was_logged_beside_random_levels(runs):
    text, run = runs[1].report_file.read_text(), runs[1]
    charts = dict(re.findall(r"<figcaption>([^<]*)</figcaption>\n<svg(.*?)</svg>", text, re.DOTALL))
    for name in {name for row in run.metrics for name in row} - {"version", "steps"}:
        tag, _, measure = name.partition("/")
        if tag in ("new", "replay", "edit"):
            assert f"<title>tag {tag}</title>" in charts[title_of(measure)]
        else:
            assert "<polyline" in charts[title_of(name)]
    assert all('class="reference"' in charts[title_of(name)] for name in run.curriculum["random_measures"])
    assert run.curriculum["random_measures"]["path_length"] > 1


def test_each_ending_has_games_to_replay(runs, cli):
    command = html.unescape(re.search(r"<code>(.*?)</code>", runs[1].report_file.read_text())[1])
    _, _, folder, *arguments = shlex.split(command)
    cause = runs[1].evaluations["nethack-val"]["games"][0]["cause"]
    shown = cli("replay", runs[1].path.parent / folder, *arguments).stdout
    assert shown.endswith(f"({cause})\n" if cause else "actions\n") and shown.count("Dlvl:") == 31


def test_the_gallery_says_why_and_marks_surprises_and_edits(runs):
    curriculum = runs[1].curriculum
    shown = curriculum["gallery"][-1]["levels"][0]
    assert shown["tag"] == "replay" and re.fullmatch(r"when drawn, its score of .* ranked [1-6] of 6", shown["reason"])
    assert all(shown["glyphs"][top][left] != BLANK for left, top, _, _ in (mark["box"] for mark in shown["marks"]))
    assert shown["marks"] and not curriculum["ancestry"][0]["marks"] and curriculum["ancestry"][1]["marks"]


def test_marks_by_hand(trial):
    places = np.array([[2, 0, 0], [1, 1, 0], [0, 1, 0]])
    surprises = surprises_of(episode([0, -2, 1], [0, 0, 0], places=places))
    assert surprises == ((1, -2, 1, 1, 0), (2, 1, 0, 1, 0), (0, 0, 2, 0, 0))
    before, after = MazeLevel((".....", "....."), (0, 0), 0, (4, 1)), MazeLevel(("..#..", "....."), (0, 0), 0, (4, 1))
    pictures = LevelPictures(None)
    assert pictures.with_surprises(after, surprises)["marks"][0] == {"step": 2, "error": -2, "box": (18, 18, 27, 27)}
    assert pictures.with_edits(after, before)["marks"] == [{"box": (27, 9, 36, 18)}]
    assert LevelPictures(trial).with_edits(hall("@.L.>"), hall("@...>"))["marks"] == [{"box": [3, 1, 4, 2]}]


@needs("chromium")
def test_reports_open_in_chromium_with_no_console_message(runs, cli, tmp_path):
    assert "budgets differ" in cli("report", *runs, "--out", "both.html").stderr
    (tmp_path / "noisy.html").write_text("<script>console.error('heard')</script>")
    quiet = "disable-gpu disable-quic no-first-run disable-background-networking disable-component-update disable-sync"
    flags = [f"--{flag}" for flag in quiet.split()] + ["--no-sandbox"] * (os.geteuid() == 0)
    flags += ["--headless", "--host-resolver-rules=MAP * ~NOTFOUND", f"--user-data-dir={tmp_path / 'profile'}"]
    for page in (tmp_path / "noisy.html", runs[0].report_file, tmp_path / "both.html"):
        command = [shutil.which("chromium"), *flags, "--enable-logging=stderr", "--dump-dom", page.as_uri()]
        done = subprocess.run(command, capture_output=True, text=True, timeout=120)
        assert ("CONSOLE" in done.stderr) == (page.name == "noisy.html"), done.stderr
        assert ("Learning curves" in done.stdout) == (page.name != "noisy.html")


def test_a_replay_is_the_game_that_was_evaluated(runs, cli, tmp_path):
    game = runs[1].evaluations["nethack-val"]["games"][1]
    film = list(frames(find_game(str(runs[1].path), index=1)))
    assert len(film) == game["steps"] + 1
    assert f"S:{game['score']}  T:{game['turns']} " in film[-1].status

    (tmp_path / "games.json").write_text(cli("eval", "scripted", "--suite", "lava", "--episodes", 2, "--json").stdout)
    steps = json.loads((tmp_path / "games.json").read_text())["games"][1]["steps"]
    shown = cli("replay", "games.json", "--game", 1, "--gif", "game.gif").stdout
    assert f"solved after {steps} actions" in shown and "@" in shown
    assert Image.open(tmp_path / "game.gif").n_frames == steps + 1
    assert cli("replay", "scripted", "--suite", "lava", "--game", 1).stdout == shown
    assert "holds no game 2" in cli("replay", "games.json", "--game", 2, status=2).stderr


def test_saving_an_evaluation_adds_it_to_the_run(runs, cli, tmp_path):
    run = ued.Run(shutil.copytree(runs[1].path, tmp_path / "copy"))
    cli("eval", "copy", "--suite", "lava", "--episodes", 3, "--calendar", "full-moon", "--save")
    assert set(run.evaluations) == {"nethack-val", "lava@full-moon"}
    assert "lava@full-moon, 3 games" in run.report_file.read_text()
