"""Writes a floor as the file that NetHack's compiler would make of its text, which takes that ten times as long.

Such a file is a program for a stack machine: each line of the text pushes its arguments, and then names an operation.
"""

import functools
import re
import struct
from collections.abc import Sequence
from typing import NamedTuple

from ued.levels.minihack.tiles import Cell
from ued.nethack.native.floor_files import version_header
from ued.nethack.objects import item_kinds, read_item

MONSTER, OBJECT, TRAP, GOLD = "monster", "object", "trap", "gold"
FURNITURE, SHOP = "furniture", "shop"  # a shop is placed anywhere in its room, and the game stocks it
SLEEPER = "sleeper"  # a monster that begins asleep
RANDOM = "random"  # as the name of a monster, an item or a trap: the game draws one that suits the depth
SHOPS = tuple(
    f"{kind} shop".strip() for kind in ("", "armor", "scroll", "potion", "weapon", "food", "ring", "wand", "tool")
)

# The numbers are NetHack's, from sp_lev.h, rm.h, trap.h and mkroom.h.
_OPERATIONS = {
    "monster": 2, "object": 3, "door": 7, "stair": 8, "altar": 10, "fountain": 11, "sink": 12, "trap": 14, "gold": 15,
    "level region": 17, "non-diggable": 20, "map": 23, "region": 25, "end room": 38, "fill": 58, "flags": 59,
    "point": 64,
}  # fmt: skip
_DO = {name: struct.pack("<i", number) for name, number in _OPERATIONS.items()}
_PUSH = 40
_NUMBER, _TEXT, _CELL, _RECTANGLE, _SPECIES, _ITEM = 1, 2, 4, 5, 7, 8
_GROUNDS = {" ": 0, "-": 2, "S": 14, "H": 15, "}": 17, "L": 20, "F": 21, "#": 23, ".": 24} | dict.fromkeys(":'+=", 22)
_TO_GROUND = bytes(_GROUNDS.get(chr(code), 0) + 1 for code in range(256))
_DOOR_STATES = {":": 0, "'": 2, "+": 4, "=": 8}
_DOOR = re.compile("[:'+=]")
_TRAPS = (
    "arrow", "dart", "falling rock", "board", "bear", "land mine", "rolling boulder", "sleep gas", "rust", "fire",
    "pit", "spiked pit", "hole", "trap door", "teleport", "level teleport", "magic portal", "web", "statue", "magic",
    "anti magic", "polymorph",
)  # fmt: skip
_FIRST_SHOP = 14
_BLESSINGS = {"blessed": 1, "uncursed": 2, "cursed": 3}
_HARD_FLOOR, _MAZE, _PREMAPPED = 2, 32, 64
_ANY_CLASS = 1
_MOST_GOLD = 2**31

Program = list[bytes]  # one instruction each
Rooms = Sequence[tuple[int, int, int, int, bool]]  # the column, row, width and height of each, and whether it is lit
Things = Sequence[tuple[str, str, int, int]]


class _Around(NamedTuple):
    """The instructions for a thing, but for its cell."""

    before: Program
    after: Program


_push = struct.Struct("<ibq").pack


@functools.cache
def _numbers(*values: int) -> Program:
    return [_push(_PUSH, _NUMBER, value) for value in values]


def _cell(x: int, y: int) -> bytes:
    return _push(_PUSH, _CELL, x | y << 16)


def _rectangle(x: int, y: int, width: int, height: int) -> bytes:
    return _push(_PUSH, _RECTANGLE, x | y << 8 | (x + width - 1) << 16 | (y + height - 1) << 24)


def _text(content: bytes) -> bytes:
    return struct.pack("<ibi", _PUSH, _TEXT, len(content)) + content


def _region(room: Sequence[int], is_lit: bool, kind: int) -> Program:
    return [_rectangle(*room[:4]), *_numbers(int(is_lit), kind, 1), _DO["region"], _DO["end room"]]


@functools.cache
def _species() -> dict[str, int]:
    """Of two with one name, the compiler takes the first."""
    from nle import nethack

    return {
        monster.mname: (10 + number) << 8 | ord(nethack.class_sym.from_mlet(monster.mlet).sym)
        for number in reversed(range(nethack.NUMMONS))
        if (monster := nethack.permonst(number))
    }


def _around_any(kind: str) -> _Around | None:
    return {
        MONSTER: _Around([_push(_PUSH, _SPECIES, -1)], [*_numbers(16, 0), _DO["monster"]]),
        OBJECT: _Around([_push(_PUSH, _ITEM, -1), *_numbers(15)], [*_numbers(14, 0), _DO["object"]]),
        TRAP: _Around([], [*_numbers(-1), _DO["trap"]]),
    }.get(kind)


@functools.lru_cache(4096)
def _around(kind: str, name: str, has_full_name: bool) -> _Around | None:
    if name == RANDOM:
        return _around_any(kind) if has_full_name else None
    if kind == OBJECT and not has_full_name:
        if not (numbers := [item.number for item in item_kinds().values() if item.short_name == name]):
            return None
        pushed = _push(_PUSH, _ITEM, (10 + min(numbers)) << 8 | _ANY_CLASS)
        return _Around([pushed, *_numbers(15)], [*_numbers(14, 0), _DO["object"]])
    if kind == OBJECT:
        item, blessing = read_item(name)
        pushed = _push(_PUSH, _ITEM, (10 + item.number) << 8 | ord(item.symbol))
        blessed = _numbers(_BLESSINGS[blessing], 1) if blessing else []
        return _Around([pushed, *_numbers(15)], [*_numbers(14), *blessed, *_numbers(0), _DO["object"]])
    if kind in (MONSTER, SLEEPER) and name in _species():
        asleep_and_hostile = _numbers(1, 2, 0, 0) if kind == SLEEPER else []
        after = [*_numbers(16), *asleep_and_hostile, *_numbers(0), _DO["monster"]]
        return _Around([_push(_PUSH, _SPECIES, _species()[name])], after)
    if kind == TRAP and name in _TRAPS:
        return _Around([], [*_numbers(1 + _TRAPS.index(name)), _DO["trap"]])
    if kind == GOLD and name.isascii() and int(name) < _MOST_GOLD:
        return _Around(_numbers(int(name)), [_DO["gold"]])
    if kind == FURNITURE:
        return _Around([], [*_numbers(0, -11), _DO["altar"]] if name == "altar" else [_DO["point"], _DO[name]])
    return None


def floor_header(is_hard: bool, is_mapped: bool) -> Program:
    flags = _numbers(_HARD_FLOOR * is_hard | _PREMAPPED * is_mapped)
    return [*flags, _DO["flags"], *_numbers(1, 0, 0, -2, 0, 0, 0, 0), _DO["fill"]]


def maze_header() -> Program:
    fill = [*_numbers(1, 127, 0, 0, 0, 0, 0, 0), _DO["fill"]]
    return [*fill, *_numbers(_MAZE), _DO["flags"], *_numbers(_HARD_FLOOR), _DO["flags"]]


def ground(rows: Sequence[str], rooms: Rooms, stairs: Cell) -> Program:
    tiles = "".join(rows)
    width = len(rows[0])
    program = [_cell(0, 0), *_numbers(2, 1), _text(tiles.encode().translate(_TO_GROUND))]
    program += [*_numbers(len(rows), width), _DO["map"]]
    for room in rooms:
        program += _region(room, room[4], 0)
    for door in _DOOR.finditer(tiles):
        y, x = divmod(door.start(), width)
        program += [_cell(x, y), _DO["point"], *_numbers(_DOOR_STATES[door[0]]), _DO["door"]]
    return [*program, _cell(*stairs), *_numbers(0), _DO["stair"]]


def hard_walls(width: int, height: int) -> Program:
    return [_rectangle(0, 0, width, height), _DO["non-diggable"]]


def contents(things: Things, rooms: Rooms, has_full_names: bool) -> Program | None:
    """None if one has a name that only the compiler can judge."""
    program: Program = []
    for kind, name, x, y in things:
        if kind == SHOP:
            room = next(room for room in rooms if 0 <= x - room[0] < room[2] and 0 <= y - room[1] < room[3])
            program += _region(room, True, _FIRST_SHOP + SHOPS.index(name))
        elif around := _around(kind, name, has_full_names):
            program += [*around.before, _cell(x, y), *around.after]
        else:
            return None
    return program


def first_start(start: Cell, stairs: Cell) -> Program:
    where = [_push(_PUSH, _NUMBER, value) for cell in (start, stairs) for value in (*cell, *cell, 0)]
    return [*where, *_numbers(3, 0), _text(b""), _DO["level region"]]


def stairs_up(start: Cell) -> Program:
    return [_cell(*start), *_numbers(1), _DO["stair"]]


def level_file(program: Program) -> bytes:
    return b"".join([version_header(), struct.pack("<q", len(program)), *program])
