"""How episodes ended: for teachers, in stored games, and grouped."""

import json

import pytest
from helpers import ROOT, TINY, floor_of
from loops import Fixed, open_loop

import ued
from ued.analysis.evaluating.post_mortems import kind_of_death, post_mortem
from ued.levels.minihack.floors import DescentLevel

LAVA = DescentLevel((floor_of("-----", "-@L>-", "-----"),), pack=("wand of cold",), max_steps=6, depth=3)
KILLERS = {
    "melee": [
        "jackal",
        "invisible gnome lord",
        "hill orc called Aza of Agoru",
        "pit viper",
        "brown mold",
        "water moccasin",
    ],
    "missiles and wands": ["an arrow", "wand", "bolt of fire", "death ray", "thrown potion", "a crossbow bolt"],
    "hunger": ["starvation"],
    "traps and terrain": ["molten lava", "arrow", "a boulder", "fell into a pit", "pool of water", "bear trap"],
    "the watch and shopkeepers": ["Mr. Aned, the shopkeeper", "watch captain"],
    "the hero's own doing": [
        "rotted watchman corpse",
        "the wrath of Tyr",
        "couatl of Tyr",
        "shot herself with a death ray",
    ],
}


def test_killers_fall_into_their_kinds():
    assert {kind: [name for name in names if kind_of_death(name) == kind] for kind, names in KILLERS.items()} == KILLERS
    assert kind_of_death("jackal", "fainted") == "hunger"


def test_the_table_by_hand():
    def death(cause, depth, *pack):
        return {"cause": cause, "status": {"depth": depth, "hunger": "fed"}, "pack": list(pack)}

    games = [death("jackal", 2, "2 potion of healing", "lock pick (in use)"), death("jackal", 5, "dagger")]
    header, *rows = post_mortem([*games, death("wand", 4), {"cause": ""}])
    assert header[1:4] == ["games", "at 1-3", "at 4-6"]
    assert rows == [
        ["melee", "50%", "25%", "25%", "jackal", "potion of healing 50%"],
        ["missiles and wands", "25%", "0%", "25%", "wand", ""],
    ]


@pytest.mark.slow
@pytest.mark.parametrize("network", ["small", "resnet"])
def test_a_teacher_hears_the_cause_the_status_and_the_pack(network):
    teacher = Fixed(ued.Task(LAVA))
    with open_loop("descent", *TINY, "student.lag=0", f"student.network={network}", teacher=teacher) as loop:
        loop.run_round(10**9)
    episodes = {each.cause: each for result in teacher.results for each in result.episodes}
    assert {"molten lava", "timed out"} <= episodes.keys()
    assert {"wand of cold", "small shield (in use)"} <= set(episodes["timed out"].pack)
    assert episodes["timed out"].status["depth"] == 3 and episodes["molten lava"].status["hunger"] == "fed"


@pytest.mark.slow
def test_a_stored_evaluation_has_its_post_mortem_its_report_and_the_pack_in_its_replay(cli, tmp_path):
    arguments = "eval", "random", "--suite", "lava-val", "--episodes", 8, "--workers", 1
    assert "traps and terrain" in cli(*arguments).stdout
    (tmp_path / "games.json").write_text(stored := cli(*arguments, "--json").stdout)
    assert "molten lava" in [game["cause"] for game in json.loads(stored)["games"]]
    cli("report", "games.json")
    assert "traps and terrain" in (tmp_path / "report.html").read_text()
    assert "long sword" in cli("replay", "games.json", "--start", 0).stdout


@pytest.mark.slow
def test_a_shipped_student_has_a_report(tmp_path, monkeypatch):
    monkeypatch.setattr("ued.analysis.reporting.report.evaluate", lambda name, **_: ued.evaluate(name, episodes=2))
    assert "Deaths by kind" in ued.write_report("pretrained", out=tmp_path / "report.html").read_text()


@pytest.mark.slow
def test_the_example_builds_duels_with_its_killers(tmp_path):
    keys = f"teacher.name={ROOT}/examples/killers_teacher.py:Killers", "levels.monsters=5", "levels.patience=60"
    run = ued.train("descent", *TINY, *keys, "steps=6000", out=tmp_path / "run", progress=False)
    assert any("duel/episodes" in row for row in run.metrics)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"end": "solved"', '"end": null', "game 0 has an unknown end"),
        ('"end": "solved", ', "", "'end'"),
        ('"solved": 1.0', '"solved": "n/a"', "solved is no number"),
    ],
)
def test_an_evaluation_that_was_edited_is_refused_with_its_cause(cli, tmp_path, old, new, cause):
    text = json.dumps(ued.evaluate("scripted", "lava-val", episodes=1, workers=1))
    (tmp_path / "GAMES.JSON").write_text(text.replace(old, new))
    assert cause in cli("report", "GAMES.JSON", status=2).stderr
