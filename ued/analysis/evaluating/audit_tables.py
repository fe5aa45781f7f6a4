"""An audit as tables, the same in the terminal and in the report."""

from collections.abc import Mapping
from typing import Any

_TABLES = {
    "regret_correlation": ("Rank correlation with true regret", "+.2f"),
    "learnability_correlation": ("Rank correlation with learnability", "+.2f"),
    "top_regret": ("True regret of the top tenth", ".2f"),
    "top_learnability": ("Learnability of the top tenth", ".3f"),
    "top_never_solved": ("Share of the top tenth that the student never solves", ".0%"),
}


def audit_tables(audit: Mapping[str, Any]) -> dict[str, list[list[str]]]:
    """By title, each with its header: a row for each score, and a column for each snapshot."""
    snapshots, tables = audit["snapshots"], {}
    header = ["score", *(f"{snapshot['steps']:,} steps" for snapshot in snapshots)]
    for key, (title, form) in _TABLES.items():
        columns = {name: [each["scores"][name].get(key) for each in snapshots] for name in snapshots[0]["scores"]}
        if rows := [
            [name, *("–" if value is None else f"{value:{form}}" for value in values)]
            for name, values in columns.items()
            if any(value is not None for value in values)
        ]:
            tables[title] = [header, *rows]
    if learning := audit.get("learning"):
        title = f"After {learning['steps']:,} more steps on the top tenth"
        rows = [[name, f"{value:.2f}"] for name, value in learning["after"].items()]
        tables[title] = [["score", f"{learning['headline']} on {learning['suite']}"], *rows]
    return tables


def describe_audit(audit: Mapping[str, Any]) -> str:
    rates = ", ".join(f"{snapshot['solve_rate']:.0%}" for snapshot in audit["snapshots"])
    solver = "solver" in audit["snapshots"][0]["scores"]
    return (
        f"{audit['levels']} random levels, of which the student solves {rates}. Each score sees {audit['episodes']} "
        f"episodes of a level, and the truth comes from {audit['truth_episodes']} others. "
        + (
            "'solver' is the true best return less the mean of the episodes that a score sees: about the best possible."
            if solver
            else "This level space has no best_return(level), so true regret is unknown."
        )
    )
