"""The figures of a finished game of NetHack."""

from typing import Any

from ued.nethack.record import Milestone, Status


def game_statistics(record: Any) -> dict[str, Any]:
    from nle import nethack

    status = record["status"].tolist()
    return {
        "depth": int(record["deepest"]),
        "score": status[Status.SCORE],
        "turns": status[Status.TURN],
        "experience_level": int(record["highest_experience"]),
        "gold": status[Status.GOLD],
        "cells_seen": int(record["cells_seen"]),
        **{milestone.name.lower(): bool(record["milestones"] & milestone.value) for milestone in Milestone},
        "cause": record["cause"].decode(errors="replace"),
        "role": nethack.permonst(record["species"] - 1).mname,
    }
