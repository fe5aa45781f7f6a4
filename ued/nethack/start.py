"""Everything that decides how a game begins. With its actions, a `Start` restores any game."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from ued.core.rule_versions import LATEST_OBSERVATION, LATEST_RULES
from ued.core.saved import saved_as
from ued.nethack.goals import TaskRules

VALKYRIE = "val-hum-law-fem"
DEFAULT_MAX_STEPS = 200  # of a level that names no limit
# The gods' patience at the start of a game is about what it is this many turns after a prayer.
TURNS_SINCE_PRAYER_AT_START = 500
LONG_SINCE_PRAYER = 1000  # turns, from which on a hero's prayer is sure to help
FULL_STOMACH = 900
MOST_FLOORS = 24  # of one level
FEW_FLOORS = 8


class Day(NamedTuple):
    """What the game concludes from its clock."""

    full_moon: bool = False
    new_moon: bool = False
    friday_13: bool = False
    night: bool = False
    midnight: bool = False


@saved_as("hero")
@dataclass(frozen=True)
class Hero:
    """The state in which the hero enters a level. The defaults are those of a new game."""

    experience: int = 1  # experience level
    health: int = 100  # percent of the maximum hit points
    nutrition: int = FULL_STOMACH  # hungry at 150, weak at 50
    turns_since_prayer: int = TURNS_SINCE_PRAYER_AT_START
    pet: bool = False

    @property
    def is_favoured(self) -> bool:
        return self.turns_since_prayer >= LONG_SINCE_PRAYER


class Floors(NamedTuple):
    """What a level of several floors adds to its first."""

    below: tuple[bytes, ...] = ()  # compiled
    depth: int = 1  # of the first
    monsters_arrive: bool = False
    pack: tuple[str, ...] = ()  # beside what the hero's role brings
    patience: int | None = None  # actions that may pass before each new depth
    known: tuple[str, ...] = ()  # kinds of item that are identified from the start


Things = Literal["", "nearby", "underfoot", "in the pack"]


@saved_as("hints")
class Hints(NamedTuple):
    """What makes a level easier, once the game has built it."""

    way_left: float = 1.0  # the share of the way to the goal. What lies on the rest is in the pack.
    things: Things = ""  # where all that can be carried is put, if it is moved
    no_monsters: bool = False
    open_doors: bool = False
    narrow_water: bool = False  # on the way, it is filled but for its last cell
    boulder_in_place: bool = False  # one lies before the next water


@dataclass(frozen=True)
class Start:
    seed: int
    max_steps: int
    level: bytes | None = None  # a compiled MiniHack level; None for NetHack's own dungeon
    hero: Hero = Hero()
    position: tuple[int, int] | None = None  # (x, y) where the level means the hero to stand
    calendar: str = "plain"
    character: str = VALKYRIE
    reveal: bool = False  # show the whole level, for pictures; never for an agent
    goal_depth: int | None = None  # of NetHack's own dungeon, where the game counts as solved
    rules: int = LATEST_RULES
    observation: int = LATEST_OBSERVATION  # its version
    verbs: tuple[str, ...] | None = None  # those of `actions=items` that are not masked; None for the standard ones
    floors: Floors | None = None  # if the game goes on below the level's stairs
    task: TaskRules | None = None  # if the level is won and played as MiniHack's tasks are
    hints: Hints | None = None
