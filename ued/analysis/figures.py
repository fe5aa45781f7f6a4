"""An evaluation's numbers as text, the same in the terminal and in the report."""

from collections.abc import Mapping
from typing import Any

from ued.benchmarks.intervals import rate_interval
from ued.benchmarks.worst_cases import SHARES

_FIGURES = {
    "depth": ("deepest level", ".2f"),
    "experience_level": ("experience level", ".2f"),
    "progression": ("BALROG progression (%)", ".2f"),
    "score": ("score", ".0f"),
    "turns": ("turns survived", ".0f"),
    "cells_seen": ("cells seen", ".0f"),
    "gold": ("gold", ".0f"),
    "mines": ("reached the Mines", ".1%"),
    "minetown": ("reached Minetown", ".1%"),
    "oracle": ("reached the Oracle", ".1%"),
    "sokoban": ("reached Sokoban", ".1%"),
    "solved": ("solved", ".1%"),
    **{metric: (f"solved of the worst {percent}%", ".1%") for metric, percent in SHARES.items()},
    "worst_100": ("solved of all levels", ".1%"),
    "return": ("return", ".3f"),
    "steps": ("actions", ".0f"),
    "ends": ("endings", ""),
    "overlap": ("levels met in training", ".1%"),
}
LABELS = {key: label for key, (label, _) in _FIGURES.items()}
RATES = ("mines", "minetown", "oracle", "sokoban", "solved")  # shares of the games
_LOGGED = {
    "solve_rate": "solved in training",
    "death_rate": "died in training",
    "return": "return in training",
    "length": "actions in an episode",
    "agreement": "agreement with the demonstrations",
    "bonus": "novelty bonus of a step",
    "drift": "divergence from the initial policy",
    "kl": "divergence of an update",
    "episodes": "episodes in a row of the log",
    "seconds": "seconds so far",
}


def is_share(name: str) -> bool:
    """Of an evaluation's metric or a logged measure."""
    return name.rpartition("/")[2] in (*RATES, *SHARES, "solve_rate", "death_rate", "agreement", "solvable")


def title_of(name: str) -> str:
    """Of a logged measure, such as nethack-val/depth or replay/path_length."""
    owner, _, measure = name.rpartition("/")
    is_of_a_suite = owner.endswith("-val") or measure in ("depth", "solved", *SHARES)
    words = (LABELS if is_of_a_suite else _LOGGED).get(measure, measure.replace("_", " "))
    return f"{owner}: {words}" if owner else words


def estimate_parts(value: float, interval: tuple[float, float] | None) -> tuple[str, str]:
    digits = 3 if abs(value) <= 1 else 2 if abs(value) < 100 else 0
    return f"{value:.{digits}f}", "" if interval is None else "[{:.{n}f}, {:.{n}f}]".format(*interval, n=digits)


def figure(summary: Mapping[str, Any], key: str, form: str | None = None) -> str:
    if key not in summary:
        return ""
    if key == "ends":
        return ", ".join(f"{count} {end.replace('_', ' ')}" for end, count in summary[key].items())
    if key in RATES or key in SHARES:
        low, high = summary.get(f"{key}_interval") or rate_interval(summary[key], summary["episodes"])
        return f"{summary[key]:.1%} [{100 * low:.1f}, {100 * high:.1f}]"
    form, spread = form or _FIGURES[key][1], summary.get(f"{key}_ci95")
    return f"{summary[key]:{form}}" + ("" if spread is None else f" ± {spread:{form.lstrip('+')}}")


def calendar_table(summary: Mapping[str, Any]) -> list[list[str]]:
    """With its header."""
    rows = [["calendar", "deepest level", "against plain", "score", "against plain", "games changed"]]
    for name, row in summary["calendars"].items():
        depth, score, changed = (
            figure(row, "depth_difference", "+.2f"),
            figure(row, "score_difference", "+.0f"),
            f"{row['games_changed']:.0%}",
        )
        if name == "plain":
            depth = score = changed = ""
        rows.append([name, figure(row, "depth"), depth, figure(row, "score"), score, changed])
    return rows


def generalisation_gap(evaluations: Mapping[str, Mapping[str, Any]]) -> str | None:
    if not all("solved" in evaluations.get(name, {}).get("summary", ()) for name in ("seen", "unseen")):
        return None
    seen, unseen = (evaluations[name]["summary"]["solved"] for name in ("seen", "unseen"))
    return (
        f"Generalisation gap: {100 * (seen - unseen):+.1f} points ({seen:.1%} of training levels solved, {unseen:.1%} "
        "of unseen ones). It can be negative, since a teacher seeks out hard levels."
    )


def transfer_label(evaluation: Mapping[str, Any]) -> str:
    """Empty for all but a student's results on NetHack."""
    if "zero_shot" not in evaluation:
        return ""
    label = "Zero-shot" if evaluation["zero_shot"] else "Not zero-shot"
    return f"{label}: trained on {', then '.join(evaluation['trained_on'])}."
