"""The solve rate on the worst of many random levels (Rutherford et al., 2024).

Some plays of a level rank it and others score it, or the worst levels would be those with the worst luck.
"""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from ued.benchmarks.intervals import rate_interval
from ued.benchmarks.summary import Game

SHARES = {f"worst_{percent}": percent for percent in (1, 2, 5, 10, 20, 50, 100)}
_RANKING_PLAYS = 4
PLAYS = 2 * _RANKING_PLAYS  # of each level


def levels_among(levels: int, metric: str) -> int:
    return math.ceil(levels * SHARES[metric] / 100)


def summarise_worst_cases(games: Sequence[Game]) -> dict[str, Any]:
    """A level's games follow one another. They share its layout, so an interval counts levels and not games."""
    solved = np.array([game.get("solved", game["end"] == "solved") for game in games]).reshape(-1, PLAYS)
    ranks, scores = solved[:, :_RANKING_PLAYS].mean(1), solved[:, _RANKING_PLAYS:].mean(1)
    worst_first = scores[np.argsort(ranks, kind="stable")]
    summary: dict[str, Any] = {"episodes": len(games), "levels": len(scores)}
    for metric in SHARES:
        chosen = worst_first[: levels_among(len(scores), metric)]
        rate = float(chosen.mean())
        summary |= {metric: rate, f"{metric}_interval": list(rate_interval(rate, len(chosen)))}
    return summary | {"ends": dict(Counter(game["end"] for game in games).most_common())}
