"""Reads mazes as people draw them in text."""

import re
import textwrap
import warnings
from collections import Counter
from itertools import groupby
from typing import Any

import numpy as np

from ued.core import LevelError
from ued.levels.formats import read_levels
from ued.levels.maze.level import ARROWS, GOAL, MAX_SIZE, WALL, MazeLevel, steps_for

SUFFIXES = (".txt", ".maze")
_STARTS = ARROWS.upper() + "S@"  # the last two face east
_ALPHABET = frozenset(f"{WALL}. {GOAL}{_STARTS}")
_SEPARATED = re.compile(r"\S([ \t,;]\S)+[,;]*")  # cells as a spreadsheet saves them
_LEGEND = "'#' is a wall, '.' the floor, 'G' the goal, and one of > v < ^ the start"

Line = tuple[int, str]  # its number, and its text


def _is_title(line: str) -> bool:
    """Words, and not a row with a slip in it."""
    strange = sum(letter not in _ALPHABET and letter not in ",;\t" for letter in line.upper())
    return strange > sum(letter in "#." for letter in line.strip("# \t").rstrip(".")) and line.count(WALL) < 3


def _rows(lines: list[Line]) -> list[Line]:
    texts = [text.strip() for _, text in lines]
    if len(texts) > 1 and all(map(_SEPARATED.fullmatch, texts)):
        texts = [text.rstrip(",;")[::2] for text in texts]
    else:
        texts = textwrap.dedent("\n".join(text.rstrip().expandtabs(4) for _, text in lines)).split("\n")
    return [(number, text) for (number, _), text in zip(lines, texts, strict=True)]


def _only(rows: list[Line], letters: str, what: str) -> tuple[int, int]:
    found = [(x, y) for y, (_, row) in enumerate(rows) for x, letter in enumerate(row) if letter.upper() in letters]
    if len(found) != 1:
        number = rows[found[1][1] if found else 0][0]
        raise LevelError(f"line {number}: a maze needs one {what}, and this has {len(found)}. {_LEGEND}.")
    return found[0]


def _maze(lines: list[Line], name: str, max_steps: int | None) -> MazeLevel:
    rows = _rows(lines)
    width = Counter(len(row) for _, row in rows).most_common(1)[0][0]
    if max(width, len(rows)) > MAX_SIZE:
        raise LevelError(f"line {rows[0][0]}: a maze is at most {MAX_SIZE}×{MAX_SIZE}, not {width}×{len(rows)}")
    for number, row in rows:
        if strange := [letter for letter in row if letter.upper() not in _ALPHABET or not letter.isascii()]:
            raise LevelError(f"line {number}: unknown character {strange[0]!r}. {_LEGEND}.")
        if len(row) != width:
            raise LevelError(f"line {number}: this row has {len(row)} cells, and the others have {width}")
    (x, y), goal = _only(rows, _STARTS, "start"), _only(rows, GOAL, "goal")
    direction = max(ARROWS.find(rows[y][1][x].lower()), 0)
    walls = np.array([[letter == WALL for letter in row] for _, row in rows])
    return MazeLevel.of(walls, (x, y), direction, goal, max_steps or steps_for(max(walls.shape)), name)


def parse_mazes(text: str, name: str, max_steps: int | None = None) -> list[MazeLevel]:
    """Blank lines part the mazes, and a line of words above one is its name."""
    mazes: list[MazeLevel] = []
    title, uses = "", Counter[str]()
    for blank, block in groupby(enumerate(text.split("\n"), 1), lambda line: not line[1].strip(" \t,;")):
        lines = [] if blank else list(block)
        while lines and _is_title(lines[0][1]):
            title = title or lines[0][1].strip("# \t:,;")
            del lines[0]
        if lines:
            title = title or name
            uses[title] += 1
            mazes.append(_maze(lines, title if uses[title] == 1 else f"{title}-{uses[title]}", max_steps))
            title = ""
    if not mazes:
        raise LevelError(f"it holds no maze. {_LEGEND}.")
    return mazes


def load_mazes(source: Any, max_steps: int | None = None) -> list[MazeLevel]:
    mazes = read_levels(source, SUFFIXES, lambda text, name: parse_mazes(text, name, max_steps))
    if unsolvable := [maze.name for maze in mazes if maze.fewest_steps is None]:
        warnings.warn(f"the goal cannot be reached in time in: {', '.join(unsolvable[:10])}", stacklevel=2)
    return mazes
