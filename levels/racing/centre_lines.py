"""Reads a track's centre line from CSV, as spreadsheets and other simulators save it."""

import csv
import re
from typing import Any

from ued.core import LevelError
from ued.levels.formats import read_levels
from ued.levels.racing.track import MAX_POINTS, Point, Track
from ued.levels.sources import SUFFIXES

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", re.ASCII | re.IGNORECASE)
_AXIS = re.compile(r"[#\s]*([xy])(?:[\s_(\[]+(?:m|metres|meters)[)\]]?)?", re.IGNORECASE)
_COMMENT = re.compile(r"\s*#(?![A-Z/0]+[!?]|N/[AV]|#*[,;\t])")  # but not a spreadsheet's #DIV/0! in place of x
_SEPARATORS = ";\t, "  # the comma comes late, since beside another it is a decimal comma
_MAX_CELL = 64


def _number(cell: str) -> float | None:
    text = cell.replace("_", "").replace(" ", "").replace("\u2212", "-")
    if "," in text:  # of a comma and a point, the later one marks the decimals
        text = text.replace(".", "").replace(",", ".") if text.rfind(",") > text.rfind(".") else text.replace(",", "")
    return float(text) if len(text) <= _MAX_CELL and _NUMBER.fullmatch(text) else None


def _cells(line: str, separator: str) -> list[str]:
    try:
        cells = [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]
    except csv.Error:
        return [line]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _find_table(lines: list[tuple[int, str]]) -> tuple[int, str, tuple[int, int], bool]:
    """The index of the first row of numbers, the separator, the columns of x and y, and whether a header named them."""
    for index, (_, line) in enumerate(lines):
        for separator in _SEPARATORS:
            cells = _cells(line, separator) if separator in line else []
            axes = [(match[1].lower() if (match := _AXIS.fullmatch(cell)) else "") for cell in cells]
            if axes.count("x") == axes.count("y") == 1:
                return index + 1, separator, (axes.index("x"), axes.index("y")), True
            if len(cells) >= 2 and all(_number(cell) is not None for cell in cells):
                return index, separator, (0, 1), False
    raise LevelError("it holds no points. Expected two columns, x and y, in metres.")


def parse_track(text: str, name: str) -> list[Track]:
    """Lines above the header are a title, and those that begin with # are comments. The track closes by itself."""
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip(' \t,;"')]
    if len(lines) > 2 * MAX_POINTS:
        raise LevelError(f"a track has at most {MAX_POINTS:,} points, and this has {len(lines):,} lines")
    first, separator, columns, named = _find_table(lines)
    rows = [(number, _cells(line, separator)) for number, line in lines[first:] if not _COMMENT.match(line)]
    if not named and first and any(_number(cell) is not None for cell in _cells(lines[first - 1][1], separator)[:2]):
        if len(above := _cells(lines[first - 1][1], separator)) == len(rows[0][1]) and separator != " ":
            rows.insert(0, (lines[first - 1][0], above))  # a first point with a slip in it, and no title
    points: list[Point] = []
    for number, cells in rows:
        if not named and len(cells) != 2:
            raise LevelError(f"line {number}: {len(cells)} columns. With any but two, a header must name x and y.")
        if separator == "," and named and len(cells) > len(_cells(lines[first - 1][1], separator)):
            raise LevelError(f"line {number}: more columns than the header. Decimal commas need ; between columns.")
        x, y = (_number(cells[column]) if column < len(cells) else None for column in columns)
        if x is None or y is None:
            raise LevelError(f"line {number}: expected numbers for x and y, and found {separator.join(cells)[:60]!r}")
        if points[-1:] != [(x, y)]:
            points.append((x, y))
    if len(points) > 1 and points[0] == points[-1]:
        points.pop()
    return [Track(tuple(points), bezier=False, name=name)]


def load_tracks(source: Any) -> list[Track]:
    return read_levels(source, SUFFIXES["racing"], parse_track)
