"""What a game pays, and the rules of a task as MiniHack has them: what wins it, and the options of its game."""

from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

MOST_EVENTS, MOST_PHRASES, LONGEST_PHRASE = 32, 64, 79  # of one goal


@dataclass(frozen=True)
class Reward:
    goal: float = 1.0  # for taking a level's stairs down, or for reaching NetHack's goal depth
    wounds: float = 0.0  # at the goal, times the share of hit points missing
    death: float = 0.0
    scout: float = 0.0  # for each cell seen for the first time
    step: float = 0.0
    depth: float = 0.0  # for each floor deeper than ever before; a MiniHack level's stairs count as one
    score: float = 0.0  # for each point of the game's own score
    gold: float = 0.0  # for each piece gained, less those lost
    experience: float = 0.0  # for each doubling of the hero's experience points plus 10, which is about a level
    armour: float = 0.0  # for each point of armour class gained, less those lost


class Event(NamedTuple):
    """It has messages, or a position, or grounds."""

    messages: tuple[str, ...] = ()  # any of which the game prints
    position: tuple[int, ...] = ()  # (x, y), where the hero stands
    grounds: tuple[int, ...] = ()  # glyphs, on any of which the hero stands,
    key: int = 0  # and, unless this is 0, gives this command and answers yes
    reward: float = 1.0
    repeatable: bool = False  # it pays each time, and so is never achieved
    required: bool = True
    sufficient: bool = False


class EventGroup(NamedTuple):
    """Complete once a sufficient event is achieved, or all that are required. Groups complete a goal likewise."""

    events: tuple[Event, ...]
    in_order: bool = False  # then each is required, and counts only after those before it
    required: bool = True
    sufficient: bool = False


class Puzzle(IntEnum):
    NONE = 0
    SOKOBAN = 1  # the stairs win only once the screen shows no pit or hole
    BOXOBAN = 2  # won with a boulder on every fountain, and no move is diagonal


class Goal(NamedTuple):
    """Reaching the stairs down wins, and so do the events."""

    groups: tuple[EventGroup, ...] = ()
    stairs_reward: float = 1.0
    puzzle: int = Puzzle.NONE.value
    boulder_reward: float = 0.0  # for each one that a puzzle gets into place
    # Stock MiniHack misses a message that is followed by --More--, and knows only a level's last staircase.
    as_stock: bool = False
    loss_reward: float = 0.0  # for a death or a time-out
    has_deadline: bool = False  # the limit is part of the task, so reaching it is a loss and not a time-out


class TaskRules(NamedTuple):
    goal: Goal = Goal()
    autopickup: bool = False  # of everything, or else of nothing
    monsters_arrive: bool = False
