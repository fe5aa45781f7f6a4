"""The rules, the levels and the suites of mazes, racing and Box-World."""

import json
from itertools import pairwise

import numpy as np
import pytest

import ued
from ued.benchmarks.suites import find_suite
from ued.core.world import no_actions
from ued.levels.boxworld import BoxLevel, BoxWorld
from ued.levels.boxworld.level import AGENT, GEM, NO_LOCK, PALETTE, WALL
from ued.levels.boxworld.puzzle import is_withheld
from ued.levels.maze import Maze
from ued.levels.maze.families import FAMILIES, STANDARD
from ued.levels.maze.text import parse_mazes
from ued.levels.racing import Racing, Track
from ued.levels.racing.space import LONGEST, TIGHTEST
from ued.runs.folder import Run
from ued.runs.trained_levels import TrainedLevels
from ued.worlds.stepped import SteppedWorld

LEFT, RIGHT, FORWARD = range(3)
NORTH, EAST, SOUTH, WEST = range(4)


class Game:
    def __init__(self, rules, level):
        self.world = SteppedWorld(rules, 1)
        self.restart(level)

    def restart(self, level):
        self.world.step(no_actions(self.world.spec, 1), {0: (level, 0)})

    def act(self, *actions):
        steps = [self.world.step(np.array([action]), {}) for action in actions]
        return [round(float(step.rewards[0]), 4) for step in steps], steps[-1].ends[0]

    def __getitem__(self, key):
        return self.world.observation[key][0]


def suite(name):
    return find_suite(name, TrainedLevels(Run("no run")))


def levels_of(name, count):
    found = suite(name)
    return [found.level(found.seed(index)) for index in range(count)]


def everything_from(space, count):
    """Samples, a chain of edits, and designs."""
    rng = np.random.default_rng(0)
    level = space.simplest(rng)
    for _ in range(count):
        yield space.sample(rng)
        yield (level := space.mutate(level, rng))
        yield space.design(rng.integers(space.design_choices).tolist())


def test_a_maze_played_by_hand():
    (level,) = parse_mazes(">.#\n#..\n#.G", "small", max_steps=10)
    game = Game(Maze(3).make_rules(), level)

    def view():
        return ["".join(".#G"[kind] for kind in row) for row in game["view"].argmax(-1)]

    assert view() == ["#####", "#####", "###.G", "##...", "##.##"]  # facing east, so south is to the right
    assert game.act(FORWARD, FORWARD, 6) == ([0, 0, 0], 0)  # a move, a bump and an action that does nothing
    assert view()[-2:] == ["###.G", "##..."]
    assert game.act(RIGHT, FORWARD, FORWARD, LEFT) == ([0] * 4, 0) and game["direction"].argmax() == 0
    assert game.act(FORWARD) == ([round(1 - 0.9 * 8 / 10, 4)], ued.End.SOLVED)
    assert level.fewest_steps == 6 and Maze().best_return(level) == pytest.approx(1 - 0.9 * 6 / 10)
    game.restart(level)
    assert game.act(*[6] * 10)[1] == ued.End.TIMED_OUT
    game.restart(level)
    rewards, end = game.act(*[6] * 4, FORWARD, RIGHT, FORWARD, FORWARD, LEFT, FORWARD)
    assert (rewards[-1], end) == (0.1, ued.End.SOLVED)  # a win on the last step counts


def test_a_walled_off_goal_has_no_best_return():
    (level,) = parse_mazes(">#G", "shut")
    assert level.fewest_steps is None and Maze().best_return(level) == 0


def test_the_maze_suite_is_solvable_and_apart_from_its_twin():
    test, validation = levels_of("maze", 32), levels_of("maze-val", 32)
    assert {level.name for level in test} == set(FAMILIES)
    assert all(level.fewest_steps >= 10 for level in test) and max(level.size for level in test) > 13
    assert test != validation
    perfect = next(level for level in test if level.name == "perfect")
    floor = ~perfect.walls()
    assert (floor[1:] & floor[:-1]).sum() + (floor[:, 1:] & floor[:, :-1]).sum() == floor.sum() - 1  # a tree


def test_the_standard_mazes_are_read_from_jaxued_without_running_it(tmp_path, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(ued.InputError, match="pip install"):
        patch.setattr("importlib.util.find_spec", lambda name: None)
        suite("maze-standard")
    folder = tmp_path / "jaxued" / "environments" / "maze"
    folder.mkdir(parents=True)
    (tmp_path / "jaxued" / "__init__.py").write_text("raise SystemExit")
    (folder / "level.py").write_text("".join(f'{name} = """\n>.\n.G\n"""\n' for name in STANDARD))
    monkeypatch.syspath_prepend(tmp_path)
    assert tuple(level.name for level in levels_of("maze-standard", 8)) == STANDARD
    with pytest.raises(ued.InputError, match="no twin"):
        suite("maze-standard-val")


def test_box_world_played_by_hand():
    level = BoxLevel(5, (1, 0), ((0, 0, 3, NO_LOCK), (3, 2, 7, 3), (0, 4, GEM, 7)), ((0, 2, 9, 3),))
    assert str(level) == "d@...\n.....\njD.hD\n.....\n*H..."
    game = Game(BoxWorld(5, margin=False).make_rules(), level)

    def shown(x, y):
        return int((game["pixels"][y, x] == PALETTE).all(1).argmax())

    assert game.act(SOUTH, SOUTH) == ([0, 0], 0) and (shown(2, 2), shown(0, 0)) == (AGENT, WALL)  # no key: no entry
    assert game.act(NORTH, WEST) == ([0, 0], 0) and shown(0, 0) == 3
    assert game.act(SOUTH, SOUTH) == ([0, 0], 0) and shown(1, 2) == AGENT  # a locked content blocks too
    assert game.act(EAST, SOUTH) == ([0, -1], ued.End.DIED)
    game.restart(level)
    route = [WEST, SOUTH, EAST, EAST, EAST, EAST, SOUTH]
    assert game.act(*route) == ([0] * 6 + [1], 0) and shown(0, 0) == WALL  # the key is used up
    assert game.act(WEST, SOUTH, WEST, WEST, SOUTH, WEST) == ([0, 0, 0, 0, 1, 10], ued.End.SOLVED)
    assert level.fewest_steps == 13 and BoxWorld().best_return(level) == 12
    game.restart(level)
    assert game.act(*[NORTH] * 120)[1] == ued.End.TIMED_OUT


def solve_from_pixels(level, pixels):
    """The next move, by a search of its own over what the rules show."""
    board = (pixels[:, :, None] == PALETTE).all(-1).argmax(-1)
    cells = [(x + 1, y + 1) for box in level.solution for x, y in reversed(box.cells)]
    target = next(cell for cell in cells if board[cell[::-1]] <= GEM)
    frontier, seen = [target], {target}
    for x, y in frontier:
        for move, (dx, dy) in enumerate([(0, 1), (-1, 0), (0, -1), (1, 0)]):
            if board[y + dy, x + dx] == AGENT:
                return move
            if board[y + dy, x + dx] == AGENT + 1 and (x + dx, y + dy) not in seen:
                seen.add((x + dx, y + dy))
                frontier.append((x + dx, y + dy))
    raise AssertionError(f"no way:\n{level}")


@pytest.mark.slow
@pytest.mark.parametrize(
    "space",
    [BoxWorld(backward=2, branch_length=2), BoxWorld(5, max_length=4, backward=1, margin=False)],
    ids=["published", "crowded"],
)
def test_every_box_world_level_is_solved_in_play(space):
    levels = list(everything_from(space, 60))
    assert {level.length for level in levels} == {1, 2, 3, 4} == {level.length for level in levels[1::3]}
    assert any(box.content in [key.content for key in level.solution] for level in levels for box in level.distractors)
    assert not any(is_withheld(box.lock, box.content) for level in levels for box in level.solution[1:])
    world, returns = SteppedWorld(space.make_rules(), len(levels)), np.zeros(len(levels))
    world.step(np.full(len(levels), -1), {slot: (level, 0) for slot, level in enumerate(levels)})
    for time in range(max(level.fewest_steps for level in levels)):
        views = zip(levels, world.observation["pixels"], strict=True)
        moves = [solve_from_pixels(level, view) if time < level.fewest_steps else -1 for level, view in views]
        returns += world.step(np.array(moves), {}).rewards
    assert returns.tolist() == [level.length + 10 for level in levels]


def test_the_box_world_suites_hold_what_training_lacks():
    for length in (6, 8, 10):
        assert all(level.length == length and level.fewest_steps for level in levels_of(f"boxworld-{length}", 20))
    for level in levels_of("boxworld-pairs", 30):
        assert level.length > 1 and all(is_withheld(box.lock, box.content) for box in level.solution[1:-1])


@pytest.mark.slow
def test_held_out_tracks_are_longer_and_tighter_than_any_in_training():
    training = list(everything_from(Racing(), 40))
    assert all(track.length <= LONGEST and track.min_radius >= TIGHTEST for track in training)
    assert max(len(track.points) for track in training) > 8 and len(set(training)) > 110
    assert all(track.length > LONGEST and track.min_radius < TIGHTEST for track in levels_of("racing", 16))


def circle(radius):
    angles = np.linspace(0, 2 * np.pi, 2000, endpoint=False)
    return Track(tuple(zip((radius * np.cos(angles)).tolist(), (radius * np.sin(angles)).tolist(), strict=True)), False)


@pytest.mark.slow
def test_a_careful_driver_laps_and_a_reckless_one_skids_off():
    track = circle(30)
    assert (track.length, track.min_radius) == pytest.approx((2 * np.pi * 30, 30), rel=0.01)
    game = Game(Racing().make_rules(), track)
    assert 64 * game["sensors"][[0, 5, 10]] ** 2 == pytest.approx([6, np.sqrt(36**2 - 30**2), 6], abs=0.2)

    def lap(speed):
        game.restart(track)
        rewards, slides, end = [], [], 0
        while not end:
            sensors, (forward, sideways, _) = game["sensors"], game["motion"][:3] * (18, 4.5, 1)
            paid, end = game.act([4 * (sensors[8] - sensors[2]), speed - forward])
            rewards, slides = rewards + paid, [*slides, abs(sideways)]
        return end, sum(rewards) + 0.8 * len(rewards), max(slides)

    end, earned, slide = lap(speed=14)  # needs 6.5 of the tyres' 16 m/s²
    assert end == ued.End.SOLVED and earned == pytest.approx(1000, abs=0.1) and slide < 2
    bend = [(20 * np.sin(angle), 20 - 20 * np.cos(angle)) for angle in np.linspace(0, np.pi, 20)]
    track = Track(((-150, 0), *bend, *((-160 - x, 40 - y) for x, y in bend)), bezier=False)
    assert lap(speed=12)[0] == ued.End.SOLVED
    end, earned, slide = lap(speed=36)  # the same driver, with no braking after the straight
    assert end == ued.End.DIED and earned < 500 and slide > 3
    game.restart(track)
    rewards, end = game.act(*[[0, 0]] * track.max_steps)
    assert end == ued.End.TIMED_OUT and set(rewards[1:]) == {-0.8}  # a tile pays once


def test_the_pixels_show_the_road_ahead():
    game = Game(Racing("pixels", 40).make_rules(), circle(30))  # 2 m a pixel, and the car 12 below the middle
    is_road = (game["pixels"] == 105).all(-1)
    assert tuple(game["pixels"][32, 20]) == (220, 30, 30)
    assert is_road[32].nonzero()[0][[0, -1]].tolist() == [17, 22]
    assert is_road[17, :8].all() and not is_road[17, 20:].any()  # the bend goes left


@pytest.mark.parametrize("space", [Maze(), Racing(), BoxWorld()], ids=lambda space: space.domain)
def test_levels_are_values(space):
    levels = list(everything_from(space, 8))
    assert levels == list(everything_from(space, 8))
    for level in levels:
        copy = type(level).from_json(json.loads(json.dumps(level.to_json())))
        assert copy == level and hash(copy) == hash(level) and repr(copy) == repr(level)
    assert sum(parent != child for parent, child in pairwise(levels[1::3])) >= 6
    with pytest.raises(ued.LevelError, match="not a str"):
        space.make_rules().encode("text")


@pytest.mark.slow
@pytest.mark.parametrize("radius", [100, 1100, 4500])
def test_the_slowest_lap_beats_a_crash_on_a_track_of_any_length(radius):
    track = circle(radius)
    (_, cost), _ = Game(Racing().make_rules(track.length), track).act([0, 0], [0, 0])
    assert 1000 + cost * track.max_steps > -100 and cost < 0
