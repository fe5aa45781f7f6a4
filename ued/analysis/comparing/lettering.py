"""Breaks a figure's texts into lines that fit, by the widths of their letters."""

import re
import warnings
from collections.abc import Iterator

from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from ued.analysis.comparing.latex import FORMULA
from ued.core import InputError

FONT_SIZE = 8  # points
LINE_HEIGHT = 0.14  # inches
_BREAKS = re.compile(r"(?<= )|(?<=[.=])(?=[a-z])")  # after a space, and after the dots and the equals sign of a key


def width_of(text: str, math: bool = False) -> float:
    """Of its longest line, in inches."""
    return max(_width_of_line(line, math and bool(FORMULA.search(line))) for line in text.split("\n"))


def _width_of_line(line: str, is_math: bool) -> float:
    try:
        with warnings.catch_warnings(action="ignore"):  # a missing letter is reported when it is drawn
            points, _, _ = text_to_path.get_text_width_height_descent(line, FontProperties(size=FONT_SIZE), is_math)
    except ValueError as error:
        raise InputError(f"the formula in {line!r} cannot be set: {str(error).strip().splitlines()[-1]}") from None
    return float(points) / 72


def _pieces(text: str, inches: float, math: bool) -> Iterator[str]:
    """A line may end after any of them. A formula is one piece, and a word that fits no line is many."""
    for place, part in enumerate(FORMULA.split(text) if math else [text]):
        if place % 2:
            yield part
            continue
        for word in filter(None, _BREAKS.split(part)):
            yield from [word] if width_of(word.rstrip()) <= inches else word


def wrapped(text: str, inches: float, math: bool = False) -> str:
    """With `math`, what lies between dollar signs is a formula."""
    lines = [""]
    for piece in _pieces(text.encode(errors="replace").decode(), inches, math):  # a file's name may not be UTF-8
        if width_of((lines[-1] + piece).rstrip(), math) > inches and lines[-1]:
            lines.append("")
        lines[-1] += piece
    return "\n".join(map(str.rstrip, lines))


def height_of(text: str) -> float:
    return LINE_HEIGHT * (text.count("\n") + 1)
