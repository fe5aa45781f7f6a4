"""A closed track as an immutable value. Lengths are in metres."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ued.core import LevelError
from ued.core.saved import saved_as
from ued.levels.formats import JsonLevel

HALF_WIDTH, TILE = 6.0, 4.0
MIN_LENGTH, MAX_LENGTH, MAX_POINTS = 60.0, 30_000.0, 50_000
MAX_CONTROL_POINTS = 12
GRASS, ROAD, CAR = (70, 150, 70), (105, 105, 105), (220, 30, 30)
_HANDLE = 0.38  # of a segment's chord; it makes a ring of points nearly a circle
_t = np.linspace(0, 1, 24, endpoint=False)[:, None]
_BERNSTEIN = np.hstack([(1 - _t) ** 3, 3 * _t * (1 - _t) ** 2, 3 * _t**2 * (1 - _t), _t**3])

Point = tuple[float, float]


def _bezier(points: np.ndarray) -> np.ndarray:
    """Cubic segments through the points, as complex numbers. The tangent at each halves the angle of its chords."""
    following = np.roll(points, -1)
    chords = following - points
    directions = chords / abs(chords)
    tangents = directions + np.roll(directions, 1)
    tangents /= np.maximum(abs(tangents), 1e-9)
    reach = _HANDLE * abs(chords)
    handles = np.array([points, points + reach * tangents, following - reach * np.roll(tangents, -1), following])
    return (_BERNSTEIN @ handles).T.ravel()


@saved_as("racing-track")
@dataclass(frozen=True)
class Track(JsonLevel):
    """The car starts at the first point and heads for the second."""

    points: tuple[Point, ...]
    bezier: bool = True  # False: the points are the centre line itself
    name: str = field(default="", compare=False, repr=False)

    domain = "racing"

    def __post_init__(self) -> None:
        most = MAX_CONTROL_POINTS if self.bezier else MAX_POINTS
        if not 3 <= len(self.points) <= most:
            raise LevelError(f"a track has 3 to {most:,} points, and this has {len(self.points):,}")
        if not all(abs(x) < 1e8 and abs(y) < 1e8 for x, y in self.points):
            raise LevelError("a track's points must be finite numbers of metres")
        if any(point == self.points[index - 1] for index, point in enumerate(self.points)):
            raise LevelError("two neighbouring points of a track are the same")
        if not MIN_LENGTH <= self.length <= MAX_LENGTH:
            raise LevelError(
                f"a track is {MIN_LENGTH:.0f} to {MAX_LENGTH:,.0f} metres long, and this is {self.length:,.1f}. "
                "Are its points in metres?"
            )

    def _line(self) -> tuple[np.ndarray, np.ndarray]:
        """The closed centre line from the origin, and the distance along it."""
        points = np.array(self.points) @ (1, 1j)
        line = _bezier(points - points[0]) if self.bezier else points - points[0]
        line = np.append(line, line[0])
        return line, np.append(0, abs(np.diff(line)).cumsum())

    @cached_property
    def length(self) -> float:
        return float(self._line()[1][-1])

    @property
    def tiles(self) -> int:
        return round(self.length / TILE)

    @property
    def max_steps(self) -> int:
        """Enough for a lap at 10 m/s."""
        return 20 + 5 * self.tiles // 2

    def centres(self) -> np.ndarray:
        """Of the tiles, as complex numbers."""
        line, distances = self._line()
        return np.interp(np.linspace(0, distances[-1], self.tiles, endpoint=False), distances, line)

    @cached_property
    def min_radius(self) -> float:
        """Of the tightest bend, measured from tile to tile."""
        centres = self.centres()
        headings = np.roll(centres, -1) - centres
        return float(self.length / self.tiles / abs(np.angle(headings * np.roll(headings, 1).conj())).max())

    def __str__(self) -> str:
        """The centre line as CSV."""
        return "\n".join(["x,y", *(f"{point.real:.2f},{point.imag:.2f}" for point in self.centres())])

    def picture(self, car: complex = 0j, size: int = 192) -> np.ndarray:
        from PIL import Image, ImageDraw

        centres = self.centres()
        low, high = (complex(pick(centres.real), pick(centres.imag)) for pick in (np.min, np.max))
        scale = size / (max((high - low).real, (high - low).imag) + 5 * HALF_WIDTH)

        def pixel(point: complex) -> Point:
            point = (point - (low + high) / 2) * scale
            return size / 2 + point.real, size / 2 - point.imag

        image = Image.new("RGB", (size, size), GRASS)
        pen = ImageDraw.Draw(image)
        pen.line([*map(pixel, centres), pixel(centres[0])], ROAD, max(2, round(2 * HALF_WIDTH * scale)), "curve")
        x, y = pixel(car)
        pen.ellipse((x - 3, y - 3, x + 3, y + 3), CAR)
        return np.asarray(image)
