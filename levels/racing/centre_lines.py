"""Reads a track's centre line from CSV, as spreadsheets and other simulators save it."""

import csv
import re
from typing import Any

import numpy as np

from ued.core import LevelError
from ued.core.rule_versions import FIRST_RULES, rules_in_force
from ued.levels.formats import read_levels
from ued.levels.racing.headers import Columns, plain_header, worded_header
from ued.levels.racing.track import HALF_WIDTH, MAX_POINTS, TILE, Point, Track

SUFFIXES = (".csv", ".tsv")
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", re.ASCII | re.IGNORECASE)
_COMMENT = re.compile(r"\s*#(?![A-Z/0]+[!?]|N/[AV]|#*[,;\t])")  # but not a spreadsheet's #DIV/0! in place of x
_SEPARATORS = ";\t, "  # the comma comes late, since beside another it is a decimal comma
_MAX_CELL = 64
_OVERLAP_OF_CROSSINGS = 0.15  # a figure of eight has less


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


def _find_table(lines: list[tuple[int, str]], is_careful: bool) -> tuple[int, str, Columns | None]:
    """The index of the first row of numbers, the separator, and what a header says, if there is one."""
    for index, (_, line) in enumerate(lines):
        for separator in _SEPARATORS:
            cells = _cells(line, separator) if separator in line else []
            # Any words parted by spaces may be a title.
            if header := plain_header(cells) or (is_careful and separator != " " and worded_header(cells)):
                return index + 1, separator, header
            if len(cells) >= 2 and all(_number(cell) is not None for cell in cells):
                return index, separator, None
    raise LevelError("it holds no points. Expected two columns, x and y, in metres.")


def _grouping_mark(rows: list[tuple[int, list[str]]], columns: Columns, separator: str) -> str:
    """The mark that parts thousands, as in 1,120, if there is one. The other numbers must tell it from a decimal."""
    cells = [(number, row[at]) for number, row in rows for at in columns[:2] if at < len(row) and _number(row[at])]
    for mark, other in (",.", ".,"):
        marked = [(number, cell) for number, cell in cells if mark in cell and other not in cell]
        if not marked or not all(
            re.fullmatch(rf"[-+\u2212]?[1-9]\d{{0,2}}([{mark}]\d{{3}})+", cell) for _, cell in marked
        ):
            continue
        if any(other in cell for _, cell in cells):
            return mark
        if len(marked) < len(cells) and (mark == "," or separator == ";"):
            number, cell = marked[0]
            raise LevelError(
                f"line {number}: is '{mark}' in {cell} for thousands or decimals? Save it with no thousands mark."
            )
    return ""


def _overlapping_share(track: Track) -> float:
    """Of its tiles, those that lie on the road of a part that is not next to them."""
    from scipy.spatial import KDTree

    centres = track.centres()
    pairs = KDTree(centres.view(float).reshape(-1, 2)).query_pairs(2 * HALF_WIDTH, output_type="ndarray")
    apart = abs(pairs[:, 0] - pairs[:, 1])
    is_elsewhere = np.minimum(apart, track.tiles - apart) * TILE > 4 * HALF_WIDTH
    return len(np.unique(pairs[is_elsewhere])) / track.tiles


def parse_track(text: str, name: str) -> list[Track]:
    """Lines above the header are a title, and those that begin with # are comments. The track closes by itself."""
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip(' \t,;"')]
    if len(lines) > 2 * MAX_POINTS:
        raise LevelError(f"a track has at most {MAX_POINTS:,} points, and this has {len(lines):,} lines")
    is_careful = rules_in_force() > FIRST_RULES
    first, separator, named = _find_table(lines, is_careful)
    columns = named or Columns(0, 1)
    rows = [(number, _cells(line, separator)) for number, line in lines[first:] if not _COMMENT.match(line)]
    if not named and first and any(_number(cell) is not None for cell in _cells(lines[first - 1][1], separator)[:2]):
        if len(above := _cells(lines[first - 1][1], separator)) == len(rows[0][1]) and separator != " ":
            rows.insert(0, (lines[first - 1][0], above))  # a first point with a slip in it, and no title
    grouping = _grouping_mark(rows, columns, separator) if is_careful else ""
    points: list[Point] = []
    for number, cells in rows:
        if not named and len(cells) != 2:
            raise LevelError(f"line {number}: {len(cells)} columns. With any but two, a header must name x and y.")
        if separator == "," and named and len(cells) > len(_cells(lines[first - 1][1], separator)):
            raise LevelError(f"line {number}: more columns than the header. Decimal commas need ; between columns.")
        x, y = (_number(cells[at].replace(grouping, "")) if at < len(cells) else None for at in columns[:2])
        if x is None or y is None:
            raise LevelError(f"line {number}: expected numbers for x and y, and found {separator.join(cells)[:60]!r}")
        if points[-1:] != [point := (x * columns.x_metres, y * columns.y_metres)]:
            points.append(point)
    if len(points) > 1 and points[0] == points[-1]:
        points.pop()
    track = Track(tuple(points), bezier=False, name=name)
    if is_careful and (share := _overlapping_share(track)) > _OVERLAP_OF_CROSSINGS:
        raise LevelError(
            f"{share:.0%} of this track overlaps another part of it, since the road is {2 * HALF_WIDTH:.0f} m wide. "
            "Is it a scale model, or not in metres?"
        )
    return [track]


def load_tracks(source: Any) -> list[Track]:
    return read_levels(source, SUFFIXES, parse_track)
