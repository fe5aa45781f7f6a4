"""How a game ended, in words and numbers. It names items as they truly are, so it is never for a student."""

import functools
from typing import Any

from ued.nethack.objects import item_kinds
from ued.nethack.record import Milestone, Status

HUNGER = ("satiated", "fed", "hungry", "weak", "fainting", "fainted", "starved")
IN_USE = " (in use)"
_AILMENTS = (
    "turning to stone", "turning to slime", "strangled", "food poisoned", "terminally ill", "blind", "deaf", "stunned",
    "confused", "hallucinating", "levitating", "flying", "riding",
)  # fmt: skip
_SHOWN = {
    each.name.lower(): each.value
    for each in (Status.HIT_POINTS, Status.MAX_HIT_POINTS, Status.EXPERIENCE_LEVEL, Status.ARMOUR_CLASS, Status.DEPTH)
} | {"turn": Status.TURN.value}


@functools.cache
def _names() -> dict[int, str]:
    return {kind.number: name for name, kind in item_kinds().items()}


@functools.lru_cache(4096)
def _item(kind: int, quantity: int, is_in_use: bool) -> str:
    return f"{quantity} " * (quantity > 1) + _names().get(kind, "strange object") + IN_USE * is_in_use


@functools.cache
def _ailments(bits: int) -> str:
    return ", ".join(name for bit, name in enumerate(_AILMENTS) if bits >> bit & 1)


def ending_of(record: Any) -> dict[str, Any]:
    """Only a death has a `cause`."""
    status = record["status"].tolist()
    state = {"hunger": HUNGER[status[Status.HUNGER]], "condition": _ailments(status[Status.CONDITION])}
    return {
        "cause": record["cause"].decode(errors="replace"),
        "status": {name: status[index] for name, index in _SHOWN.items()} | state,
        "pack": [_item(*item) for item in record["pack"].tolist() if item[1]],
    }


def game_statistics(record: Any, is_nethack: bool) -> dict[str, Any]:
    from nle import nethack

    if not is_nethack:
        return ending_of(record)
    status = record["status"].tolist()
    return {
        "depth": int(record["deepest"]),
        "score": status[Status.SCORE],
        "turns": status[Status.TURN],
        "experience_level": int(record["highest_experience"]),
        "gold": status[Status.GOLD],
        "cells_seen": int(record["cells_seen"]),
        **{milestone.name.lower(): bool(record["milestones"] & milestone.value) for milestone in Milestone},
        "role": nethack.permonst(record["species"] - 1).mname,
        **ending_of(record),
    }
