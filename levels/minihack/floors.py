"""A level of several floors, which is played as one game. Like every level, it is an immutable value."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any, Self

from ued.core import LevelError
from ued.core.saved import added_later, saved_as
from ued.levels.formats import FORMAT_VERSION, JsonLevel, field_values
from ued.levels.minihack.level import (
    GOLD,
    KINDS,
    OBJECT,
    TRAP,
    Placed,
    Room,
    check_map,
    map_as_text,
    map_lines,
)
from ued.levels.minihack.tiles import Cell
from ued.levels.traits import HasFloors
from ued.nethack.objects import read_item
from ued.nethack.play.characters import check_character
from ued.nethack.start import MOST_FLOORS, VALKYRIE, Hero

FURNITURE, SHOP = "furniture", "shop"  # a shop is placed anywhere in its room, and the game stocks it
SLEEPER = "sleeper"  # a monster that begins asleep
FURNITURES = ("fountain", "sink", "altar")
SHOPS = tuple(
    f"{kind} shop".strip() for kind in ("", "armor", "scroll", "potion", "weapon", "food", "ring", "wand", "tool")
)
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
    is_mapped: bool = added_later(False)  # its ground, boulders and traps are known from the start

    def __post_init__(self) -> None:
        check_map(self.rows, self.start, self.stairs, self.things, (*KINDS, FURNITURE, SHOP, SLEEPER))
        for kind, name, x, y in self.things:
            if kind == OBJECT:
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

    @cached_property
    def _lines(self) -> list[str]:
        flags = ", ".join(["hardfloor"] * self.is_hard + ["premapped"] * self.is_mapped)
        lines = [*[f"FLAGS: {flags}"] * bool(flags), "INIT_MAP: solidfill, ' '"]
        lines += map_lines(self.rows, self.rooms, self.stairs)
        return lines + [self._line_of(thing) for thing in self.things]

    def _line_of(self, thing: Placed) -> str:
        kind, name, x, y = thing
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
class DescentLevel(JsonLevel, HasFloors):
    """It is won by leaving its last floor downward, in any way. Holes and trap doors lead to the next floor."""

    floors: tuple[Floor, ...]
    depth: int = 1  # of the first floor, which sets the monsters that arrive and the strength of all
    monsters_arrive: bool = False
    character: str = VALKYRIE
    pack: tuple[str, ...] = ()  # beside what the role brings, and not identified
    hero: Hero = Hero()
    max_steps: int = 5000
    patience: int | None = None  # actions that may pass before each new depth

    domain = "descent"

    def __post_init__(self) -> None:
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
        object.__setattr__(self, "character", check_character(self.character))
        for name in self.pack:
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

    def floor_texts(self) -> tuple[str, ...]:
        return self._texts

    @cached_property
    def _texts(self) -> tuple[str, ...]:
        return tuple(floor.to_des(number) for number, floor in enumerate(self.floors, start=1))

    def to_des(self) -> str:
        """Every floor, after a comment with what the format has no words for. Stock MiniHack plays the first."""
        hero = ", ".join(f"{key} {value}" for key, value in asdict(self.hero).items())
        facts = (
            f"depth {self.depth}, monsters_arrive {self.monsters_arrive}",
            f"max_steps {self.max_steps}, patience {self.patience}",
            f"character {self.character}, {hero}",
            *(f"in the pack: {name}" for name in self.pack),
        )
        return "".join(f"# {fact}\n" for fact in facts) + "\n".join(self._texts)

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {"floors": tuple(map(field_values, self.floors)), "hero": asdict(self.hero)}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        if data.get("version") != FORMAT_VERSION:
            raise LevelError(f"level format {data.get('version')} is unknown; this release reads {FORMAT_VERSION}")
        floors = tuple(
            Floor(
                rows=tuple(floor["rows"]),
                start=tuple(floor["start"]),
                stairs=tuple(floor["stairs"]),
                rooms=tuple(Room(*room) for room in floor["rooms"]),
                things=tuple(Placed(*thing) for thing in floor["things"]),
                is_hard=floor["is_hard"],
                is_mapped=floor.get("is_mapped", False),
            )
            for floor in data["floors"]
        )
        plain = {key: data[key] for key in ("depth", "monsters_arrive", "character", "max_steps", "patience")}
        return cls(floors, pack=tuple(data["pack"]), hero=Hero(**data["hero"]), **plain)
