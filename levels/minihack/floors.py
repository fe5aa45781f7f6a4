"""A level of several floors, which is played as one game. Like every level, it is an immutable value."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

from ued.core import LevelError
from ued.core.saved import added_later, saved_as
from ued.levels.formats import JsonLevel, field_values
from ued.levels.minihack import level_file
from ued.levels.minihack.level import (
    GOLD,
    KINDS,
    MONSTER,
    OBJECT,
    TRAP,
    Placed,
    Room,
    check_map,
    map_as_text,
    map_lines,
)
from ued.levels.minihack.level_file import FURNITURE, RANDOM, SHOP, SHOPS, SLEEPER
from ued.levels.minihack.tiles import Cell
from ued.nethack.objects import read_item
from ued.nethack.play.options import check_character
from ued.nethack.start import MOST_FLOORS, VALKYRIE, Floors, Hero, Start
from ued.worlds.traits import GameOrder

FURNITURES = ("fountain", "sink", "altar")
SHAFTS = ("hole", "trap door")
MOST_DEPTH, MOST_EXPERIENCE, MOST_IN_PACK = 30, 10, 30


@saved_as("floor")
@dataclass(frozen=True)
class Floor:
    rows: tuple[str, ...]
    start: Cell  # of the stairs up
    stairs: Cell
    rooms: tuple[Room, ...] = ()
    things: tuple[Placed, ...] = ()  # an item has its full name, such as "uncursed wand of digging"
    is_hard: bool = False  # no hole can be dug in it
    has_hard_walls: bool = added_later(False)  # nor can any wall be dug
    is_mapped: bool = added_later(False)  # its ground, boulders and traps are known from the start

    def __post_init__(self) -> None:
        check_map(self.rows, self.start, self.stairs, self.things, (*KINDS, FURNITURE, SHOP, SLEEPER))
        for kind, name, x, y in self.things:
            if kind == OBJECT and name != RANDOM:
                read_item(name)
            elif (kind == FURNITURE and name not in FURNITURES) or (kind == SHOP and name not in SHOPS):
                raise LevelError(f"unknown {kind} '{name}'. Choose from: {', '.join((*FURNITURES, *SHOPS))}.")
            elif kind == SHOP and not any(room.holds(x, y) for room in self.rooms):
                raise LevelError(f"the shop at ({x},{y}) must be in a room")
            elif kind == TRAP and name in SHAFTS and self.is_hard:
                raise LevelError(f"a hard floor cannot have the {name} at ({x},{y})")

    def __hash__(self) -> int:
        return hash((self.rows, self.start, self.stairs, self.things))

    def __str__(self) -> str:
        return map_as_text(self.rows, self.start, self.stairs, self.things)

    def to_des(self, number: int = 1) -> str:
        """The first floor has the name and the start that stock MiniHack needs."""
        (x, y), (stairs_x, stairs_y) = self.start, self.stairs
        lines = [f'LEVEL: "{"mylevel" if number == 1 else f"floor{number}"}"', *self._lines]
        if number == 1:
            lines.append(f"BRANCH: ({x},{y},{x},{y}), ({stairs_x},{stairs_y},{stairs_x},{stairs_y})")
        else:
            lines.append(f"STAIR: ({x},{y}), up")
        return "\n".join(lines) + "\n"

    def to_file(self, number: int = 1) -> bytes | None:
        """`to_des`, compiled. None if only the compiler can say."""
        contents = level_file.contents(self.things, self.rooms, has_full_names=True)
        if contents is None or type(self).to_des is not Floor.to_des:
            return None
        header = level_file.floor_header(self.is_hard, self.is_mapped)
        ground = level_file.ground(self.rows, self.rooms, self.stairs)
        walls = level_file.hard_walls(len(self.rows[0]), len(self.rows)) if self.has_hard_walls else []
        start = level_file.first_start(self.start, self.stairs) if number == 1 else level_file.stairs_up(self.start)
        return level_file.level_file(header + ground + walls + contents + start)

    @cached_property
    def _lines(self) -> list[str]:
        flags = ", ".join(["hardfloor"] * self.is_hard + ["premapped"] * self.is_mapped)
        lines = [*[f"FLAGS: {flags}"] * bool(flags), "INIT_MAP: solidfill, ' '"]
        lines += map_lines(self.rows, self.rooms, self.stairs)
        if self.has_hard_walls:
            lines.append(f"NON_DIGGABLE: (0,0,{len(self.rows[0]) - 1},{len(self.rows) - 1})")
        return lines + [self._line_of(thing) for thing in self.things]

    def _line_of(self, thing: Placed) -> str:
        kind, name, x, y = thing
        if name == RANDOM and kind in (MONSTER, OBJECT, TRAP):
            return f"{kind.upper()}: random, ({x},{y})"
        if kind == OBJECT:
            item, blessing = read_item(name)
            return f"OBJECT: ('{item.symbol}', \"{item.short_name}\"), ({x},{y})" + (
                f", {blessing}" if blessing else ""
            )
        if kind == SHOP:
            left, top, width, height, _ = next(room for room in self.rooms if room.holds(x, y))
            return f'REGION: ({left},{top},{left + width - 1},{top + height - 1}), lit, "{name}", filled'
        if kind == SLEEPER:
            return f'MONSTER: "{name}", ({x},{y}), asleep, hostile'
        if kind == FURNITURE:
            return f"ALTAR: ({x},{y}), random, altar" if name == "altar" else f"{name.upper()}: ({x},{y})"
        return f"GOLD: {name}, ({x},{y})" if kind == GOLD else f'{kind.upper()}: "{name}", ({x},{y})'


@saved_as("descent-level")
@dataclass(frozen=True)
class DescentLevel(JsonLevel):
    """It is won by leaving its last floor downward, in any way. Holes and trap doors lead to the next floor."""

    floors: tuple[Floor, ...]
    depth: int = 1  # of the first floor, which sets the monsters that arrive and the strength of all
    monsters_arrive: bool = False
    character: str = VALKYRIE
    pack: tuple[str, ...] = ()  # beside what the role brings, and not identified
    hero: Hero = Hero()
    max_steps: int = 5000
    patience: int | None = None  # actions that may pass before each new depth
    known: tuple[str, ...] = added_later(())  # kinds of item that are identified from the start

    domain = "descent"

    def __post_init__(self) -> None:
        object.__setattr__(self, "character", check_character(self.character))
        for what, amount, least, most in (
            ("floors", len(self.floors), 1, MOST_FLOORS),
            ("as its depth", self.depth, 1, MOST_DEPTH),
            ("items in the pack", len(self.pack), 0, MOST_IN_PACK),
            ("as its hero's experience level", self.hero.experience, 1, MOST_EXPERIENCE),
        ):
            if not least <= amount <= most:
                raise LevelError(f"a level has {least} to {most} {what}, and this one has {amount}")
        if self.max_steps < 1 or (self.patience is not None and self.patience < 1):
            raise LevelError(f"max_steps and patience are at least 1, and are {self.max_steps} and {self.patience}")
        for name in (*self.pack, *self.known):
            read_item(name)

    @property
    def start(self) -> Cell:
        return self.floors[0].start

    def __str__(self) -> str:
        return "\n\n".join(f"Depth {self.depth + index}\n{floor}" for index, floor in enumerate(self.floors))

    def each_floor(self) -> list[Self]:
        depths = range(self.depth, self.depth + len(self.floors))
        return [
            replace(self, floors=(floor,), depth=min(depth, MOST_DEPTH))
            for floor, depth in zip(self.floors, depths, strict=True)
        ]

    def game_order(self, seed: int) -> GameOrder:
        first, *below = self._files or [None]
        floors = Floors(tuple(below), self.depth, self.monsters_arrive, self.pack, self.patience, self.known)
        start = Start(seed, self.max_steps, first, self.hero, self.start, character=self.character, floors=floors)
        return GameOrder(start, self._texts)

    @cached_property
    def _files(self) -> list[Any]:
        below = {floor: floor.to_file(2) for floor in dict.fromkeys(self.floors[1:])}  # a file has no name in it
        files = [self.floors[0].to_file(1), *map(below.get, self.floors[1:])]
        return files if all(files) else []

    def _facts(self) -> list[str]:
        hero = ", ".join(f"{key} {value}" for key, value in vars(self.hero).items())
        return [
            f"depth {self.depth}, monsters_arrive {self.monsters_arrive}",
            f"max_steps {self.max_steps}, patience {self.patience}",
            f"character {self.character}, {hero}",
            *(f"in the pack: {name}" for name in self.pack),
            *(f"identified: {name}" for name in self.known),
        ]

    @cached_property
    def _texts(self) -> tuple[str, ...]:
        return tuple(floor.to_des(number) for number, floor in enumerate(self.floors, start=1))

    def to_des(self) -> str:
        """Every floor, after a comment with what the format has no words for. Stock MiniHack plays the first."""
        return "".join(f"# {fact}\n" for fact in self._facts()) + "\n".join(self._texts)

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {"floors": tuple(map(field_values, self.floors))}
