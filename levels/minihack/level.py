"""A MiniHack level as an immutable value: an explicit map, placed things, and the hero who enters it."""

import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

from ued.core import LevelError
from ued.core.saved import saved_as
from ued.levels.formats import FORMAT_VERSION, field_values, level_from_json
from ued.levels.minihack import level_file
from ued.levels.minihack.level_file import GOLD, MONSTER, OBJECT, TRAP
from ued.levels.minihack.tiles import CLOSED_DOOR, DOORWAY, LOCKED_DOOR, OPEN_DOOR, TILES, WALKABLE, Cell
from ued.nethack.start import DEFAULT_MAX_STEPS, Hero
from ued.worlds.traits import GameOrder, plain_order

KINDS = MONSTER, OBJECT, TRAP, GOLD
MAX_WIDTH, MAX_HEIGHT = 76, 21

BOULDER = "boulder"

_DOOR_STATES = {DOORWAY: "nodoor", OPEN_DOOR: "open", CLOSED_DOOR: "closed", LOCKED_DOOR: "locked"}
_DOOR = re.compile(f"[{''.join(_DOOR_STATES)}]")
_TO_DES = str.maketrans(dict.fromkeys(_DOOR_STATES, "+"))
_TILE_BYTES = "".join(TILES).encode()
_NAME = re.compile(r"[\w' -]+", re.ASCII)


@saved_as("room")
class Room(NamedTuple):
    """The floor of a room. Its walls lie one cell further out."""

    x: int
    y: int
    width: int
    height: int
    lit: bool = True

    def holds(self, x: int, y: int, margin: int = 0) -> bool:
        return -margin <= x - self.x < self.width + margin and -margin <= y - self.y < self.height + margin


@saved_as("placed-thing")
class Placed(NamedTuple):
    kind: str  # one of KINDS
    name: str  # NetHack's name for it; for gold, the amount
    x: int
    y: int


def check_map(rows: Sequence[str], start: Cell, stairs: Cell, things: Sequence[Placed], kinds: Sequence[str]) -> None:
    width, height = len(rows[0]) if rows else 0, len(rows)
    if not (1 <= width <= MAX_WIDTH and 1 <= height <= MAX_HEIGHT):
        raise LevelError(f"a map is at most {MAX_WIDTH}×{MAX_HEIGHT} and not empty; this one is {width}×{height}")
    if len(set(map(len, rows))) > 1:
        raise LevelError("the rows of a map must have one length")
    if (tiles := "".join(rows)).encode(errors="replace").translate(None, _TILE_BYTES):
        raise LevelError(f"unknown map characters {sorted(set(tiles) - TILES)}; the known ones are {sorted(TILES)}")
    spots = [("the start", *start), ("the stairs", *stairs), *(thing[1:] for thing in things)]
    for what, x, y in spots:
        if not (0 <= x < width and 0 <= y < height and rows[y][x] in WALKABLE):
            raise LevelError(f"{what} at ({x},{y}) must be on open ground inside the map")
    if start == stairs:
        raise LevelError("the start and the stairs must be different cells")
    for kind, name, _, _ in things:
        if kind not in kinds or not _NAME.fullmatch(name) or (kind == GOLD and not name.isdigit()):
            raise LevelError(f"{kind!r} named {name!r} is not something that a level can hold")


def map_as_text(rows: Sequence[str], start: Cell, stairs: Cell, things: Sequence[Placed]) -> str:
    grid = [list(row) for row in rows]
    symbols = {MONSTER: "M", "sleeper": "M", OBJECT: "%", TRAP: "^", GOLD: "$"}
    for kind, name, x, y in things:
        grid[y][x] = "0" if name == BOULDER else symbols.get(kind, "_")
    for symbol, (x, y) in ((">", stairs), ("@", start)):
        grid[y][x] = symbol
    return "\n".join("".join(row).rstrip() for row in grid).strip("\n")


def map_lines(rows: Sequence[str], rooms: Sequence[Room], stairs: Cell) -> list[str]:
    """The .des text of the ground: its map, lights, doors and stairs down."""
    ground = "\n".join(rows)
    lines = ["GEOMETRY: (0,0)", "MAP", *ground.translate(_TO_DES).split("\n"), "ENDMAP"]
    for x, y, width, height, lit in rooms:
        light = "lit" if lit else "unlit"
        lines.append(f'REGION: ({x},{y},{x + width - 1},{y + height - 1}), {light}, "ordinary"')
    for door in _DOOR.finditer(ground):
        y, x = divmod(door.start(), len(rows[0]) + 1)
        lines.append(f"DOOR: {_DOOR_STATES[door[0]]}, ({x},{y})")
    return [*lines, f"STAIR: ({stairs[0]},{stairs[1]}), down"]


@saved_as("grid-level")
@dataclass(frozen=True)
class GridLevel:
    rows: tuple[str, ...]
    start: Cell
    stairs: Cell
    rooms: tuple[Room, ...] = ()
    things: tuple[Placed, ...] = ()
    hero: Hero = Hero()
    max_steps: int = DEFAULT_MAX_STEPS

    def __post_init__(self) -> None:
        check_map(self.rows, self.start, self.stairs, self.things, KINDS)

    @property
    def width(self) -> int:
        return len(self.rows[0]) if self.rows else 0

    def __hash__(self) -> int:
        return hash((self.rows, self.start, self.stairs, self.things, self.hero))

    def __str__(self) -> str:
        return map_as_text(self.rows, self.start, self.stairs, self.things)

    @cached_property
    def path_length(self) -> int | None:
        """Moves from the start to the stairs, or None if the level cannot be solved."""
        from ued.levels.minihack.solver import shortest_path  # imports numba

        boulders = [(x, y) for _, name, x, y in self.things if name == BOULDER]
        return shortest_path(self.rows, boulders, self.start, self.stairs)

    def to_des(self) -> str:
        """Text that stock MiniHack plays. The format has no words for `hero` and `max_steps`."""
        return self._des

    @cached_property
    def _des(self) -> str:
        lines = ["MAZE: \"mylevel\", ' '", "FLAGS: hardfloor", *map_lines(self.rows, self.rooms, self.stairs)]
        (x, y), (stairs_x, stairs_y) = self.start, self.stairs
        lines.append(f"BRANCH: ({x},{y},{x},{y}), ({stairs_x},{stairs_y},{stairs_x},{stairs_y})")
        for kind, name, x, y in self.things:
            lines.append(f"GOLD: {name}, ({x},{y})" if kind == GOLD else f'{kind.upper()}: "{name}", ({x},{y})')
        return "\n".join(lines) + "\n"

    def game_order(self, seed: int) -> GameOrder:
        start, texts = plain_order(self, seed)
        return GameOrder(replace(start, level=self._file), texts)

    @cached_property
    def _file(self) -> bytes | None:
        """`to_des`, compiled. None if only the compiler can say."""
        contents = level_file.contents(self.things, self.rooms, has_full_names=False)
        if contents is None or type(self).to_des is not GridLevel.to_des:
            return None
        ground = level_file.ground(self.rows, self.rooms, self.stairs)
        start = level_file.first_start(self.start, self.stairs)
        return level_file.level_file(level_file.maze_header() + ground + start + contents)

    def to_json(self) -> dict[str, Any]:
        return {"version": FORMAT_VERSION, **field_values(self), "hero": asdict(self.hero)}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        return level_from_json(cls, data)
