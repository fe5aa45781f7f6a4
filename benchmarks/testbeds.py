"""The levels and the rules of the suites of the compiled worlds."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ued.benchmarks import mazes, tracks
from ued.benchmarks.scenarios import SMAX_SUITES
from ued.benchmarks.twins import MAX_EPISODES
from ued.core import InputError
from ued.core.rules import Rules, StochasticRules
from ued.core.seeds import stream
from ued.levels.boxworld import BoxLevel, BoxWorld
from ued.levels.boxworld.puzzle import capacity
from ued.levels.fullgame import FullGame, NetHack
from ued.levels.maze import Maze, MazeLevel
from ued.levels.maze.text import load_mazes
from ued.levels.racing import Racing, Track
from ued.levels.racing.centre_lines import load_tracks
from ued.levels.skirmish import Battle, Skirmish
from ued.levels.skirmish.level import MAX_ARMY

SpaceLike = Callable[[type], Any]  # the run's own space if it is of this class, and else the class's default


@dataclass(frozen=True)
class Testbed:
    domain: str
    level: Callable[[int], Any]  # of the game with this seed
    make_rules: Callable[[], Rules | StochasticRules]
    episodes: int = 256
    headline: str = "solved"


def _each_equally_often(domain: str, levels: list[Any], space_like: SpaceLike) -> Testbed:
    episodes = len(levels) * -(-100 // len(levels))

    def level(seed: int) -> Any:
        return levels[seed % MAX_EPISODES % len(levels)]

    if domain == "maze":
        return Testbed(domain, level, Maze(max(3, *(maze.size for maze in levels)), walls=0).make_rules, episodes)
    space, longest = space_like(Racing), max(track.length for track in levels)
    return Testbed(domain, level, lambda: space.make_rules(longest), episodes, "return")


def from_files(domain: str, source: Any, space_like: SpaceLike) -> Testbed:
    return _each_equally_often(domain, (load_mazes if domain == "maze" else load_tracks)(source), space_like)


def world_of(levels: list[Any], space_like: SpaceLike) -> Any:
    """A space or a testbed whose world is large enough for them all. None if they are of no built-in kind."""
    kinds = set(map(type, levels))
    if len(kinds) > 1:
        names = " and ".join(sorted(kind.__name__ for kind in kinds))
        raise InputError(f"a suite's levels share one world, and this one holds {names}")
    if kinds & {MazeLevel, Track}:
        return _each_equally_often(levels[0].domain, levels, space_like)
    if kinds == {BoxLevel}:
        return BoxWorld(levels[0].size, max_length=1, margin=False)
    if kinds == {Battle}:
        return Testbed("skirmish", levels.__getitem__, partial(_rules_that_hold, levels))
    return NetHack() if kinds == {FullGame} else None


def _rules_that_hold(battles: list[Battle]) -> StochasticRules:
    from ued.levels.skirmish.rules import rules_for

    return rules_for(max(len(battle.allies) for battle in battles), max(len(battle.enemies) for battle in battles))


def _scenarios(names: tuple[str, ...]) -> Testbed:
    from ued.benchmarks.battles import scenario_battle

    def level(seed: int) -> Battle:
        return scenario_battle(names[seed % MAX_EPISODES % len(names)], seed)

    episodes = 256 if len(names) == 1 else 32 * len(names)
    return Testbed("skirmish", level, lambda: _rules_that_hold(list(map(level, range(len(names))))), episodes)


def _larger_armies(trained: Skirmish) -> Testbed:
    if trained.max_units >= MAX_ARMY:
        raise InputError(f"this run has met the largest armies that there are, of {MAX_ARMY} units")
    space = Skirmish(trained.max_units + 1, min(2 * trained.max_units, MAX_ARMY))
    return Testbed("skirmish", lambda seed: space.sample(stream(seed, "armies")), space.make_rules)


def _boxes(variant: str, trained: BoxWorld) -> Testbed:
    """In the run's own room, or else the smallest that holds the solution."""
    lengths = range(2, max(trained.max_length, 2) + 1) if variant == "pairs" else [int(variant)]
    size = next(size for size in range(trained.size, 99) if capacity(size, trained.margin) > lengths[-1])
    space = BoxWorld(size, 1, lengths[-1], trained.forward, trained.backward, trained.branch_length, trained.margin)

    def level(seed: int) -> BoxLevel:
        number = seed % MAX_EPISODES
        rng: np.random.Generator = stream(seed, f"boxworld {variant}")
        forward, backward = rng.integers((space.forward + 1, space.backward + 1)).tolist()
        return space.generate(rng, lengths[number % len(lengths)], forward, backward, withheld=variant == "pairs")

    return Testbed("boxworld", level, space.make_rules)


def built_in(name: str, is_validation: bool, space_like: SpaceLike) -> Testbed:
    if name == "maze":
        return Testbed(name, mazes.maze_level, Maze(mazes.LARGEST).make_rules)
    if name == "maze-standard":
        if is_validation:
            raise InputError("maze-standard has only eight layouts, so it has no twin for tuning. Use maze-val.")
        return _each_equally_often("maze", mazes.standard_mazes(), space_like)
    if name == "racing":
        space = space_like(Racing)
        rules = lambda: space.make_rules(tracks.LENGTHS[1])  # noqa: E731
        return Testbed(name, tracks.held_out_track, rules, 128, "return")
    if name in SMAX_SUITES:
        return _scenarios(SMAX_SUITES[name])
    if name == "skirmish-large":
        return _larger_armies(space_like(Skirmish))
    return _boxes(name.removeprefix("boxworld-"), space_like(BoxWorld))
