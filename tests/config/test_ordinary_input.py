"""What people really type or save either works, or gets an error that names the cause."""

import json

import pytest
from helpers import TINY, floor_of

import ued
from ued.config.reading import parse_yaml
from ued.levels.minihack.floors import DescentLevel
from ued.testing import check_teacher
from ued.workers import process

pytestmark = pytest.mark.slow

LEVEL = DescentLevel((floor_of("-----", "-@.>-", "-----"),), depth=3)


def test_a_whole_number_in_a_level_may_have_a_point():
    data = json.loads(json.dumps(LEVEL.to_json()), parse_int=float)
    assert DescentLevel.from_json(data).to_des() == LEVEL.to_des()
    with pytest.raises(ued.LevelError, match="depth"):
        DescentLevel.from_json(data | {"depth": 1.5})


def test_an_oversized_yaml_file_is_refused_before_it_is_parsed():
    with pytest.raises(ued.InputError, match="more than 100000 values"):
        parse_yaml("] [" + "1," * 300_000, "big.yaml")  # parsing would have stopped at its first character


def test_a_teacher_that_reads_observations_is_checked_on_those_of_its_space():
    shapes = set()

    class Watcher:
        def __init__(self, space, rng):
            self.space, self.rng = space, rng

        def propose(self, n):
            return [ued.Task(self.space.sample(self.rng), observations=True) for _ in range(n)]

        def observe(self, results):
            for seen in (episode.observations for result in results for episode in result.episodes):
                shapes.add((seen["neighbours"].shape[1:], seen["mask"].shape[1:]))

    check_teacher(Watcher, levels="descent", rounds=12)
    assert shapes == {((8, 2), (94,))}


def test_a_run_of_a_compiled_world_replays_with_no_suite_named(cli, tmp_path):
    keys = ("teacher.name=dr", "steps=1", "student.slots=2", "student.rollout=16", "student.sequence=16")
    cli("train", "maze", *keys, "eval.episodes=0", "levels.max_steps=5", "--out", "run")
    cli("replay", "run", "--last", 2, "--gif", "game.gif")
    assert (tmp_path / "game.gif").read_bytes().startswith(b"GIF")


def test_a_report_prints_a_replay_command_that_works_where_it_was_written(cli, tmp_path):
    keys = ("steps=600", "teacher.name=dr", "eval={episodes: 2, suites: [lava-val], curve_points: 0, random: false}")
    cli("train", "lava", *TINY, *keys, "--out", "study/one")
    cli("report", "study", "--out", "study/report.html")
    page = (tmp_path / "study" / "report.html").read_text()
    assert "ued replay study/one --suite lava-val" in page
    assert page.count('class="reference-band"') == page.count('class="reference"') > 0
    cli("replay", "study/one", "--suite", "lava-val", "--game", 1)


def test_a_slow_first_start_says_that_it_is_compiling(monkeypatch, capfd, new_nursery):
    monkeypatch.setattr(process, "_QUIET_SECONDS", 0)
    process._say_it_compiles.cache_clear()
    ued.evaluate("random", "lava-val", episodes=1, workers=1)
    assert capfd.readouterr().err.count("Compiling the game") == 1
