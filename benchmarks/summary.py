"""One agent's games as means with 95% intervals over games. Intervals over training seeds are in `statistics`."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

Game = dict[str, Any]


def _mean_with_interval(name: str, values: Sequence[float] | np.ndarray) -> dict[str, float | None]:
    """`name_ci95` is the half-width of Student's t interval."""
    from scipy.special import stdtrit

    count = len(values)
    spread = float(stdtrit(count - 1, 0.975) * np.std(values, ddof=1) / np.sqrt(count)) if count > 1 else None
    return {name: float(np.mean(values)), f"{name}_ci95": spread}


def summarise(games: list[Game]) -> dict[str, Any]:
    summary: dict[str, Any] = {"episodes": len(games)}
    for key, example in games[0].items():
        if key not in ("seed", "redraws") and isinstance(example, int | float):
            summary |= _mean_with_interval(key, [float(game[key]) for game in games])
    summary["ends"] = dict(Counter(game["end"] for game in games).most_common())
    if "cause" in games[0]:
        summary["causes"] = dict(Counter(game["cause"] for game in games if game["cause"]).most_common())
    if "task" in games[0]:
        tasks = dict.fromkeys(game["task"] for game in games)
        summary["tasks"] = {task: float(np.mean([g["solved"] for g in games if g["task"] == task])) for task in tasks}
    return summary


def paired_differences(games: list[Game]) -> dict[str, dict[str, Any]]:
    """Each calendar against the plain day, dungeon by dungeon."""
    plain = {game["seed"]: game for game in games if game["calendar"] == "plain"}
    table: dict[str, dict[str, Any]] = {}
    for calendar in dict.fromkeys(game["calendar"] for game in games):
        pairs = [(game, plain[game["seed"]]) for game in games if game["calendar"] == calendar]
        row = table[calendar] = {"games_changed": float(np.mean([a["actions"] != b["actions"] for a, b in pairs]))}
        for key in ("depth", "score"):
            row[key] = float(np.mean([game[key] for game, _ in pairs]))
            row |= _mean_with_interval(f"{key}_difference", [game[key] - twin[key] for game, twin in pairs])
    return table
