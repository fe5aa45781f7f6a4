"""Tells whether a level is one of NetHack's own, which a zero-shot student has never met."""

import functools
import re
from pathlib import Path

from ued.nethack.native.compiler import tool

_MAP = re.compile(r"^MAP\n(.*?)\nENDMAP", re.MULTILINE | re.DOTALL)
_NAME = re.compile(r'^(?:MAZE|LEVEL)\s*:\s*"([^"\n]*)"', re.MULTILINE)
_LEAST_CELLS, _LEAST_KINDS = 100, 3  # of a map that could not be the same by chance
# A compiled map holds one more than the number of each kind of ground.
_CODES = {" ": 0, "|": 1, "-": 2, "T": 13, "S": 14, "H": 15, "P": 16, "}": 17, "W": 18, "L": 20, "F": 21, "+": 22}
_CODES |= {"#": 23, ".": 24, "{": 27, "\\": 28, "K": 29, "I": 32, "A": 34, "C": 35, "x": 36, "B": 7}
_ORACLE = re.compile(r'"Oracle"|"delphi"')  # her floor has rooms, and no map


@functools.cache
def _archive() -> bytes:
    return Path(tool("nhdat")).read_bytes()


def is_nethacks_own(text: str) -> bool:
    """By its name, or by a map of it."""
    if _ORACLE.search(text) or any(f"\nn{name}.lev ".encode() in _archive() for name in _NAME.findall(text)):
        return True
    for drawn in _MAP.findall(text):
        rows = drawn.split("\n")
        cells = "".join(row.ljust(max(map(len, rows))) for row in rows)
        if len(cells) >= _LEAST_CELLS and len(set(cells)) >= _LEAST_KINDS:
            if bytes(1 + _CODES.get(cell, 0) for cell in cells) in _archive():
                return True
    return False
