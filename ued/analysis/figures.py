"""An evaluation's numbers as text, and the colours of methods: the same in the terminal, in plots and in the report."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from ued.benchmarks.statistics import rate_interval
from ued.benchmarks.suites import VALIDATION, built_in_name
from ued.benchmarks.summary import SHARES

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
_MOSTLY = 0.5  # of a suite's levels were met in training, and then it is not called held out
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
# Okabe and Ito's eight, and then enough for all of a benchmark's baselines beside a teacher of the user's.
_COLOURS = (
    *("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#999999"),
    *("#332288", "#882255", "#999933", "#aa44ee", "#115522", "#8c5a2b", "#ee2266", "#66dd55", "#22ddcc", "#e6d200"),
)


def is_share(name: str) -> bool:
    """Of an evaluation's metric or a logged measure."""
    return name.rpartition("/")[2] in (*RATES, *SHARES, "solve_rate", "death_rate", "agreement", "solvable")


def title_of(name: str) -> str:
    """Of a logged measure, such as nethack-val/depth or replay/path_length."""
    owner, _, measure = name.rpartition("/")
    is_of_a_suite = owner.endswith("-val") or measure in ("depth", "solved", *SHARES)
    words = (LABELS if is_of_a_suite else _LOGGED).get(measure, measure.replace("_", " "))
    if is_of_a_suite and built_in_name(re.split("[@/]", owner)[0]) and VALIDATION not in owner:
        owner += " (test)"
    return f"{owner}: {words}" if owner else words


def estimate_parts(
    value: float, interval: tuple[float, float] | None, is_share: bool = False, sign: str = ""
) -> tuple[str, str]:
    """A share is in percent, as on a figure's axis. With `sign="+"`, gains have their sign too."""
    scale = 100 if is_share else 1
    digits = 1 if is_share else 3 if abs(value) <= 1 and not sign else 2 if abs(value) < 100 else 0
    centre, *ends = (f"{scale * number:{sign}.{digits}f}" for number in (value, *(interval or ())))
    return centre + "%" * (is_share and not sign), f"[{', '.join(ends)}]" if ends else ""


def figure(summary: Mapping[str, Any], key: str, form: str | None = None) -> str:
    if key not in summary:
        return ""
    if summary[key] is None:
        return "unknown"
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


def split_of(evaluations: Sequence[Mapping[str, Any]]) -> str:
    """What kind of games these evaluations of one suite hold, in a word or three."""
    suite = evaluations[0]["suite"]
    overlap = max(each["summary"].get("overlap") or 0 for each in evaluations)
    if suite.startswith("seen"):
        return "training levels"
    if overlap >= _MOSTLY or any("trained_tasks" in each for each in evaluations):
        return "not held out"
    split = "own levels" if evaluations[0].get("source") else "validation" if suite.endswith(VALIDATION) else "test"
    return f"{split}, {overlap:.1%} met in training" if overlap else split


def describe_games(evaluation: Mapping[str, Any]) -> str:
    """The same, in sentences."""
    split = split_of([evaluation]).replace("validation", "validation games").replace("test", "test games")
    sentences = [f"{split.capitalize()}."]
    if tasks := evaluation.get("trained_tasks"):
        sentences.append(f"The student trained on {tasks[0]}{f' and {len(tasks) - 1} more' * (len(tasks) > 1)}.")
    if split != "not held out" and (shared := evaluation["summary"].get("test_maps")):
        sentences.append(f"{shared:.0%} of them have a map of the test suite, and only other dice.")
    if "zero_shot" in evaluation:
        label = "Zero-shot" if evaluation["zero_shot"] else "Not zero-shot"
        sentences.append(f"{label}: trained on {', then '.join(evaluation['trained_on'])}.")
    return " ".join(sentences)


def generalisation_gap(evaluations: Mapping[str, Mapping[str, Any]]) -> str | None:
    """None unless there are levels of both kinds."""
    trained, new = (evaluations.get(name) or evaluations.get(name + VALIDATION) for name in ("seen", "unseen"))
    if not (trained and new and "solved" in new["summary"]) or (new["summary"].get("overlap") or 0) >= _MOSTLY:
        return None
    seen = trained["summary"]["solved"]
    unseen = new["summary"]["solved"]
    return (
        f"Generalisation gap: {100 * (seen - unseen):+.1f} points ({seen:.1%} of training levels solved, {unseen:.1%} "
        "of unseen ones). It can be negative, since a teacher seeks out hard levels."
    )


def colour(index: int) -> str:
    return _COLOURS[index % len(_COLOURS)]
