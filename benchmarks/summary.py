"""One agent's games as means with 95% intervals over games. Intervals over training seeds are in `statistics`."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from ued.benchmarks.statistics import rate_interval, t_half_width

Game = dict[str, Any]
SHARES = {f"worst_{percent}": percent for percent in (1, 2, 5, 10, 20, 50, 100)}
_RANKING_PLAYS = 4
PLAYS = 2 * _RANKING_PLAYS  # of each level


def _mean_with_interval(name: str, values: Sequence[float] | np.ndarray) -> dict[str, float | None]:
    """`name_ci95` is the half-width of Student's t interval."""
    spread = t_half_width(np.array(values)) if len(values) > 1 else None
    return {name: float(np.mean(values)), f"{name}_ci95": spread}


def _rate_with_interval(name: str, outcomes: Sequence[bool]) -> dict[str, Any]:
    """A rate's interval is lopsided, so `name_ci95` is its longer side."""
    rate = float(np.mean(outcomes))
    low, high = rate_interval(rate, len(outcomes))
    return {name: rate, f"{name}_ci95": max(rate - low, high - rate), f"{name}_interval": [low, high]}


def summarise(games: list[Game]) -> dict[str, Any]:
    summary: dict[str, Any] = {"episodes": len(games)}
    for key, example in games[0].items():
        if isinstance(example, bool):
            summary |= _rate_with_interval(key, [game[key] for game in games])
        elif key not in ("seed", "redraws") and isinstance(example, int | float):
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


def levels_among(levels: int, metric: str) -> int:
    return math.ceil(levels * SHARES[metric] / 100)


def summarise_worst_cases(games: Sequence[Game]) -> dict[str, Any]:
    """The solve rate on the worst of many random levels (Rutherford et al., 2024).

    A level's games follow one another. Some rank it and others score it, or the worst levels would be those with the
    worst luck. They share its layout, so an interval counts levels and not games.
    """
    solved = np.array([game.get("solved", game["end"] == "solved") for game in games]).reshape(-1, PLAYS)
    ranks, scores = solved[:, :_RANKING_PLAYS].mean(1), solved[:, _RANKING_PLAYS:].mean(1)
    worst_first = scores[np.argsort(ranks, kind="stable")]
    summary: dict[str, Any] = {"episodes": len(games), "levels": len(scores)}
    for metric in SHARES:
        chosen = worst_first[: levels_among(len(scores), metric)]
        rate = float(chosen.mean())
        summary |= {metric: rate, f"{metric}_interval": list(rate_interval(rate, len(chosen)))}
    return summary | {"ends": dict(Counter(game["end"] for game in games).most_common())}
