"""Sampling, editing and designing tracks, within limits that every held-out track lies beyond."""

import functools
import math
from collections.abc import Iterable, Sequence
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from annotated_types import Ge, Le

from ued.core import LevelError
from ued.core.rules import Rules
from ued.levels.domains import Domain, HeldOut
from ued.levels.racing.centre_lines import SUFFIXES, load_tracks
from ued.levels.racing.track import MAX_CONTROL_POINTS, TILE, Point, Track

LONGEST, TIGHTEST = 700.0, 9.0  # a training track's length, and the radius of its bends
LENGTHS, RADII = (LONGEST + 50, 1200.0), (6.0, TIGHTEST - 0.5)  # held out. Under 6 m, a bend is narrower than the road.
FIELD, GRID = 200.0, 10  # the side of the square that holds the control points, and a designer's cells along it
_EDIT_ATTEMPTS, _EDIT_METRES = 10, 15.0


def track_through(points: Iterable[Point], clockwise: bool, name: str = "") -> Track | None:
    """The points in order of their angle around their middle, or None if that is no track."""
    distinct = list(dict.fromkeys((round(float(x), 1), round(float(y), 1)) for x, y in points))
    middle_x, middle_y = (sum(axis) / len(distinct) for axis in zip(*distinct, strict=True))
    distinct.sort(key=lambda point: math.atan2(point[1] - middle_y, point[0] - middle_x), reverse=clockwise)
    try:
        return Track(tuple(distinct), name=name)
    except LevelError:
        return None


def _is_clockwise(track: Track) -> bool:
    points = np.array(track.points) @ (1, 1j)
    return bool((points.conj() * np.roll(points, -1)).imag.sum() < 0)


@functools.lru_cache(maxsize=1024)
def held_out_track(seed: int) -> Track:
    """Longer, and with a tighter bend, than the space ever makes."""
    rng = np.random.default_rng(seed)
    while True:
        angles = (np.arange(MAX_CONTROL_POINTS) + rng.uniform(-0.3, 0.3, MAX_CONTROL_POINTS)) / MAX_CONTROL_POINTS
        points = rng.uniform(50, 170, MAX_CONTROL_POINTS) * np.exp(2j * np.pi * (angles + rng.random()))
        track = track_through(zip(points.real, points.imag, strict=True), clockwise=seed % 2 == 0)
        if track and LENGTHS[0] <= track.length <= LENGTHS[1] and RADII[0] <= track.min_radius <= RADII[1]:
            return track


class Racing(Domain):
    """Closed Bézier tracks for a car that can skid, compiled in JAX."""

    domain = "racing"
    headline = "return"
    level_type = Track
    suffixes = SUFFIXES
    suites: ClassVar = {"racing": "Tracks that are longer, and have a tighter bend, than any in training."}

    def __init__(
        self,
        view: Literal["sensors", "pixels"] = "sensors",
        resolution: Annotated[int, Ge(24), Le(256)] = 96,
        control_points: Annotated[int, Ge(3), Le(MAX_CONTROL_POINTS)] = MAX_CONTROL_POINTS,
        path: Any = None,
    ) -> None:
        """`path` gives centre lines to draw instead."""
        self.view, self.resolution, self.control_points = view, resolution, control_points
        self.files = [] if path is None else load_tracks(path)
        # A designer picks the way round, and then cells of a grid. A point that breaks a limit is left out.
        self.design_choices = (len(self.files),) if self.files else (2, *[GRID**2] * control_points)

    def sample(self, rng: np.random.Generator) -> Track:
        if self.files:
            return self.files[int(rng.integers(len(self.files)))]
        return self._grow(rng.uniform(0, FIELD, (self.control_points, 2)).tolist(), rng.random() < 0.5)

    def simplest(self, rng: np.random.Generator) -> Track:
        """Nearly a circle."""
        return self.sample(rng) if self.files else self._ring(rng.uniform(30, 70), rng.random() < 0.5)

    def mutate(self, level: Track, rng: np.random.Generator) -> Track:
        """Move a control point or, less often, add or remove one."""
        if self.files or not level.bezier:
            return self.sample(rng)
        for _ in range(_EDIT_ATTEMPTS):
            points, kind = np.array(level.points), rng.random()
            index = rng.integers(len(points))
            if kind < 0.1 and len(points) > 3:
                points = np.delete(points, index, 0)
            else:
                if kind > 0.7 and len(points) < self.control_points:
                    points = np.insert(points, index, (points[index - 1] + points[index]) / 2, 0)
                points[index] = (points[index] + rng.normal(0, _EDIT_METRES, 2)).clip(0, FIELD)
            if edited := self._within_limits(points.tolist(), _is_clockwise(level)):
                return edited
        return level

    def design(self, choices: Sequence[int]) -> Track:
        if self.files:
            return self.files[choices[0]]
        points = [((cell % GRID + 0.5) * FIELD / GRID, (cell // GRID + 0.5) * FIELD / GRID) for cell in choices[1:]]
        return self._grow(points, bool(choices[0]))

    def measure(self, level: Track) -> dict[str, float]:
        return {"path_length": level.length, "min_radius": level.min_radius, "points": len(level.points)}

    def make_rules(self, longest: float = LONGEST) -> Rules:
        from ued.levels.racing.rules import RacingRules

        metres = max([longest, *(track.length for track in self.files)])
        return RacingRules(math.ceil(metres / TILE), self.view, self.resolution)

    def rules_for(self, levels: Sequence[Track]) -> Rules:
        return self.make_rules(max(track.length for track in levels))

    def suite(self, name: str, is_validation: bool) -> HeldOut:
        return HeldOut(self.domain, held_out_track, lambda: self.make_rules(LENGTHS[1]), 128)

    def _grow(self, points: Sequence[Point], clockwise: bool) -> Track:
        """The first three points in a row that make a track, and then each other one that keeps it within limits."""
        for first in range(len(points) - 2):
            if track := self._within_limits(points[first : first + 3], clockwise):
                for point in (*points[first + 3 :], *points[:first]):
                    track = self._within_limits([*track.points, point], clockwise) or track
                return track
        return self._ring(FIELD / 4, clockwise)

    def _ring(self, radius: float, clockwise: bool) -> Track:
        corners = min(4, self.control_points)
        points = radius * np.exp(2j * np.pi * np.arange(corners) / corners) + FIELD / 2 * (1 + 1j)
        rounded = tuple((round(point.real, 1), round(point.imag, 1)) for point in points.tolist())
        return Track(rounded[::-1] if clockwise else rounded)

    @staticmethod
    def _within_limits(points: Iterable[Point], clockwise: bool) -> Track | None:
        track = track_through(points, clockwise)
        return track if track and track.length <= LONGEST and track.min_radius >= TIGHTEST else None
