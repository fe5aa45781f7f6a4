"""The days on which a game can be played."""

import numpy as np

from ued.core.errors import unknown
from ued.nethack.start import Day

# NLE draws a made-up date from a "time seed". These seeds give each kind of day, as every reset verifies.
DAYS = {
    "plain": (5, Day()),
    "full-moon": (4, Day(full_moon=True)),
    "new-moon": (1, Day(new_moon=True)),
    "friday-13": (50, Day(friday_13=True)),
    "night": (2, Day(night=True)),
    "midnight": (24, Day(night=True, midnight=True)),
}
CALENDARS = (*DAYS, "random")


def check_calendar(calendar: str) -> str:
    if calendar not in CALENDARS:
        raise unknown("calendar", calendar, CALENDARS)
    return calendar


def day_of(calendar: str, seed: int) -> str:
    """The day of one game. "random" picks each kind equally often, by the game's seed."""
    if calendar == "random":
        return list(DAYS)[np.random.default_rng(seed).integers(len(DAYS))]
    return check_calendar(calendar)
