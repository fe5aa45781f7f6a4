"""What the header of a track's CSV file says: where x and y are, and in which unit."""

import re
from typing import NamedTuple

from ued.core import LevelError

_AXIS = re.compile(r"[#\s]*([xy])(?:[\s_(\[]+(?:m|metres|meters)[)\]]?)?", re.IGNORECASE)
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+|°")
_AXES = {"x": "x", "east": "x", "easting": "x", "y": "y", "north": "y", "northing": "y"}
_UNITS = {
    "m metre metres meter meters": 1.0,
    "ft foot feet": 0.3048,
    "yd yard yards": 0.9144,
    "inch inches": 0.0254,
    "mi mile miles": 1609.344,
    "km kilometres kilometers": 1000.0,
    "cm centimetres centimeters": 0.01,
    "mm millimetres millimeters": 0.001,
}
_METRES = {name: metres for names, metres in _UNITS.items() for name in names.split()}
_NO_LENGTHS = {"lat", "lon", "lng", "latitude", "longitude", "deg", "degrees", "°", "px", "pixel", "pixels"}


class Columns(NamedTuple):
    x: int
    y: int
    x_metres: float = 1.0  # in one unit of that column
    y_metres: float = 1.0


def _places(axes: list[str]) -> tuple[int, int] | None:
    return (axes.index("x"), axes.index("y")) if axes.count("x") == axes.count("y") == 1 else None


def plain_header(cells: list[str]) -> Columns | None:
    """Such as x,y or x_m,y_m."""
    places = _places([match[1].lower() if (match := _AXIS.fullmatch(cell)) else "" for cell in cells])
    return Columns(*places) if places else None


def worded_header(cells: list[str]) -> Columns | None:
    """Such as y_pos,x_pos or x (ft),y (ft)."""
    words = [[word.lower() for word in _WORD.findall(cell)] for cell in cells]
    places = _places([next((_AXES[word] for word in own if word in _AXES), "") for own in words])
    chosen = [words[place] for place in places] if places else words[:2]
    if len(chosen) == 2 and all(_NO_LENGTHS.intersection(own) for own in chosen):
        raise LevelError(f"its header says {' and '.join(cells[:2])}, which are no lengths. Convert them to metres.")
    if not places:
        return None
    return Columns(*places, *(next((_METRES[word] for word in own if word in _METRES), 1.0) for own in chosen))
