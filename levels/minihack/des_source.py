"""Tidies .des text for NetHack's compiler, and finds the mistakes that the compiler lets through.

Line numbers never change, so every message points into the user's own file.
"""

import re
import textwrap
from dataclasses import dataclass, field

from ued.core import LevelError
from ued.core.rule_versions import rules_in_force
from ued.levels.minihack.level import MAX_HEIGHT, MAX_WIDTH

_SCREEN_WIDTH = 79
_MAP_CHARACTERS = frozenset("-|}{+xABCISHKPLWTF\\#. ")
_INSTEAD = {
    ">": "STAIR: ({x},{y}), down",
    "<": "STAIR: ({x},{y}), up",
    "@": "BRANCH: ({x},{y},{x},{y}), (0,0,0,0)",
    "^": "TRAP: random, ({x},{y})",
    "$": "GOLD: 10, ({x},{y})",
    "0": 'OBJECT: "boulder", ({x},{y})',
}
_QUOTES = str.maketrans("\u201c\u201d\u2018\u2019", "\"\"''")
_CODE = re.compile(r"""(?:"[^"]*"|'\\?.'|[^#])*""")  # all before a comment
_STRING = re.compile(r"""\"[^"]*"|'\\?.'""")
_POINT = re.compile(r"[:,]\s*\(\s*(\d{1,9})\s*,\s*(\d{1,9})\s*\)")
_HEADER = re.compile(r"""^[ \t]*(?:MAZE|LEVEL)[ \t]*:[ \t]*["\u201c]([^"\u201d\n]*)""", re.MULTILINE)
_OUR_COMMENT = re.compile(r"^[ \t]*#[ \t]*ued-(?:event|task)[ \t]*:.*", re.MULTILINE)
_PLACES_SOMETHING = ("STAIR", "MONSTER", "OBJECT", "TRAP", "GOLD", "DOOR", "FOUNTAIN", "ALTAR", "SINK")


@dataclass
class Source:
    text: str = ""
    statements: list[tuple[int, str, str]] = field(default_factory=list)  # (line, keyword, whole statement)
    maps: list[tuple[int, int, int]] = field(default_factory=list)  # (line, width, height)
    warnings: list[str] = field(default_factory=list)

    def find(self, *keywords: str) -> list[tuple[int, str]]:
        return [(line, statement) for line, keyword, statement in self.statements if keyword in keywords]


def read_source(text: str, needs_stairs: bool = True) -> Source:
    source, lines = Source(), _dedent(text).split("\n")
    rows: list[str] | None = None
    for number, line in enumerate(lines, start=1):
        code = _CODE.match(line.translate(_QUOTES))[0].strip()  # type: ignore[index]
        if rows is None:
            lines[number - 1] = code
            if code == "MAP":
                rows = []
            elif keyword := re.match(r"\w+", code):
                source.statements.append((number, keyword[0], code))
        elif code == "ENDMAP":
            lines[number - 1] = code
            source.maps.append((number - len(rows) - 1, max(map(len, rows), default=0), len(rows)))
            rows = None
        else:
            lines[number - 1] = _map_row(line, number, len(rows))
            rows.append(line)
    if rows is not None:
        raise LevelError(f"line {len(lines) - len(rows)}: this MAP has no ENDMAP")
    source.text = "\n".join(lines) + "\n"
    _check_maps(source)
    _check_places(source)
    if source.find("RANDOM_CORRIDORS") and not source.find("ROOM"):
        number, _ = source.find("RANDOM_CORRIDORS")[0]
        raise LevelError(f"line {number}: RANDOM_CORRIDORS joins ROOMs, and with none it crashes the game")
    if needs_stairs and not any("down" in statement for _, statement in source.find("STAIR", "LADDER")):
        source.warnings.append("there is no 'STAIR: (x,y), down' line, so the level can never be won")
    return source


def _dedent(text: str) -> str:
    """Text indented as a whole, as in a Python string. A map's own leading spaces are stone, so they stay."""
    header = re.search(r"^([ \t]*)(MAZE|LEVEL)\b", text, re.MULTILINE)
    if not header or not header[1] or textwrap.dedent(text) == text:
        return text
    return "\n".join(line.removeprefix(header[1]) for line in text.split("\n"))


def _map_row(line: str, number: int, y: int) -> str:
    if re.match(r"\s*[A-Z_]{3,}\s*:", line):
        raise LevelError(f"line {number}: this is inside a MAP, which needs ENDMAP after its last row")
    line = line.rstrip("\t")
    for x, character in enumerate(line):
        if character in _MAP_CHARACTERS:
            continue
        if character in _INSTEAD:
            advice = f"Draw '.' there, and write after ENDMAP: {_INSTEAD[character].format(x=x, y=y)}"
        elif character.isdigit():
            advice = "NetHack would drop it and shift the row. Draw '.' there."
        elif character == "\t":
            advice = "Use spaces."
        else:
            advice = f"A map holds terrain only: {' '.join(sorted(_MAP_CHARACTERS - {' '}))}. Things go after ENDMAP."
        raise LevelError(f"line {number}: {character!r} in column {x + 1} is not terrain. {advice}")
    return line


def _check_maps(source: Source) -> None:
    for line, width, height in source.maps:
        if not (0 < width <= MAX_WIDTH and 0 < height <= MAX_HEIGHT):
            raise LevelError(f"line {line}: this map is {width}×{height}; it must be 1×1 to {MAX_WIDTH}×{MAX_HEIGHT}")
        geometries = [found for found in source.find("GEOMETRY") if found[0] < line]
        if geometries and (corner := _POINT.search(geometries[-1][1])):
            if int(corner[1]) + width > _SCREEN_WIDTH or int(corner[2]) + height > MAX_HEIGHT:
                screen = f"{_SCREEN_WIDTH}×{MAX_HEIGHT}"
                raise LevelError(f"line {geometries[-1][0]}: this puts part of the map outside the {screen} screen")


def _check_places(source: Source) -> None:
    """Only where the one map is all the ground there is."""
    fills = [statement for _, statement in source.find("INIT_MAP", "MAZE") if "' '" not in statement]
    if len(source.maps) != 1 or fills or source.find("ROOM", "MAZEWALK", "TERRAIN", "NOMAP"):
        return
    _, width, height = source.maps[0]
    for line, statement in source.find(*_PLACES_SOMETHING):
        point = _POINT.search(_STRING.sub("", statement))
        if point and (int(point[1]) >= width or int(point[2]) >= height):
            problem = f"line {line}: ({point[1]},{point[2]}) is outside the {width}×{height} map, which starts at (0,0)"
            if statement.startswith("STAIR"):
                raise LevelError(problem)
            source.warnings.append(problem)


def split_levels(text: str) -> list[tuple[str, str]]:
    """The name and the text of each level of a file. Blank lines stand for the earlier ones, to keep line numbers."""
    headers = list(_HEADER.finditer(text))
    if len(headers) < 2:
        return [("", text)]
    starts = [header.start() for header in headers]
    preamble = text[: starts[0]]  # where functions and variables are defined for all
    later_preamble = preamble
    if rules_in_force() >= 3 and _OUR_COMMENT.search(text, starts[0]):
        starts[1:] = [_top_of_comments(text, start) for start in starts[1:]]
        if _OUR_COMMENT.search(text, starts[1]):  # each level has its own, so those at the top are the first level's
            later_preamble = _OUR_COMMENT.sub("", preamble)
        _check_comments_lead(text, [header.start() for header in headers])
    return [
        (
            header[1],
            (later_preamble if start > starts[0] else preamble)
            + "\n" * text.count("\n", starts[0], start)
            + text[start:end],
        )
        for header, start, end in zip(headers, starts, [*starts[1:], len(text)], strict=True)
    ]


def _top_of_comments(text: str, end: int) -> int:
    """Where the comments and blank lines before this place begin."""
    for line in reversed(text[:end].splitlines(keepends=True)):
        if line.strip() and not line.lstrip().startswith("#"):
            break
        end -= len(line)
    return end


def _check_comments_lead(text: str, headers: list[int]) -> None:
    """A file that ends in our comments may mean those between two levels for either."""
    trailing = _OUR_COMMENT.search(text, _top_of_comments(text, len(text)))
    for header in headers[1:] if trailing else ():
        if between := _OUR_COMMENT.search(text, _top_of_comments(text, header), header):
            line = 1 + text.count("\n", 0, between.start())
            raise LevelError(
                f"line {line}: this could belong to either level. Put each level's comments above its first line"
            )
