"""Any list of levels, and any level space, is a suite."""

import json

import pytest
from helpers import TINY, hall

import ued
from ued.levels.maze import Maze
from ued.levels.maze.text import parse_mazes
from ued.nethack.actions import Action

pytestmark = pytest.mark.slow

OWN_CODE = """
from ued.levels.minihack.grids import Lava
import numpy as np

def three():
    return [Lava().sample(np.random.default_rng(seed)) for seed in range(3)]
"""


class Descends:
    def __init__(self):
        self._actions = iter([Action.EAST, *[Action.DESCEND] * 9])

    def act(self, observation):
        return next(self._actions)


class Forward:
    def act(self, observation):
        return 2


def test_a_list_plays_its_levels_in_turn_in_their_own_world():
    result = ued.evaluate(Descends, [hall("@>", max_steps=5), hall("@.>", max_steps=5)], episodes=4, workers=1)
    assert result["suite"] == "own-levels" and [game["solved"] for game in result["games"]] == [True, False] * 2
    mazes = parse_mazes("Open\n>..G\n\nShut\n>#.G", "mazes", max_steps=9)
    assert ued.evaluate(Forward, iter(mazes))["summary"]["tasks"] == {"Open": 1, "Shut": 0}


def test_a_space_gives_the_same_levels_however_it_is_named():
    keys = {"size": 4, "walls": 0, "max_steps": 5}
    given, named = (ued.evaluate(Forward, suite) for suite in (Maze(**keys), {"name": "maze", **keys}))
    assert given == named and given["suite"] == "own-space" and 0 < given["summary"]["solved"] < 0.5


def test_a_suite_in_a_file_is_played_by_a_run_and_replayed_only_when_it_is_named(cli, tmp_path):
    (tmp_path / "mine.py").write_text(OWN_CODE)
    assert "another world" in cli("train", "maze", "eval.suites=mine.py:three", status=2).stderr
    suites = "eval={suites: ['mine.py:three', 'mine.py:Lava'], episodes: 2, curve_points: 0, random: false}"
    cli("train", "lava", *TINY, "teacher.name=dr", suites, "--out", "run")
    assert set(ued.Run(tmp_path / "run").evaluations) == {"own-three", "own-Lava"}
    assert "If you trust it, pass --suite" in cli("replay", "run", status=2).stderr
    game = json.loads((tmp_path / "run/eval/own-three.json").read_text())["games"][1]
    shown = cli("replay", "run", "--suite", "mine.py:three", "--game", 1, "--gif", "game.gif").stdout
    assert "Game 1 of own-three" in shown and f"after {game['steps']} action" in shown


@pytest.mark.parametrize(
    ("suite", "message"),
    [
        ([], "holds no level"),
        ([hall("@>"), *parse_mazes(">G", "maze")], "share one world"),
        ([7], "needs a level space"),
        (object(), "has no 'sample'"),
        ("none.py:levels", "there is no file"),
    ],
)
def test_what_is_no_suite_is_refused(suite, message):
    with pytest.raises(ued.InputError, match=message):
        ued.evaluate("random", suite)
