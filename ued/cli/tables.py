"""Results as tables in the terminal."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ued.analysis.figures import LABELS, calendar_table, describe_games, figure, generalisation_gap, split_of
from ued.io.text import aligned

_REMEDIES = {
    "network": "Try a GPU, a smaller network or fewer epochs.",
    "games": "Try more workers, or student.groups=2 with a GPU.",
    "host": "That is the teacher and the loop's own records, in one process.",
}


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(aligned(header, rows))


def print_evaluation(evaluation: Mapping[str, Any], agent: str) -> None:
    from ued.analysis.evaluating.post_mortems import post_mortem

    summary = evaluation["summary"]
    manner, unit = " played greedily" * evaluation.get("greedy", False), "levels" if "levels" in summary else "games"
    print(f"\n{evaluation['suite']}: {summary['episodes']} games{manner}, means with 95% intervals over {unit}")
    print(describe_games(evaluation))
    if "calendars" in summary:
        header, *rows = calendar_table(summary)
        return print_table(header, rows)
    summaries = {agent: summary} | ({"random": evaluation["random"]} if "random" in evaluation else {})
    rows = [[label, *(figure(s, key) for s in summaries.values())] for key, label in LABELS.items() if key in summary]
    for task in summary.get("tasks", ()):
        rows.append([f"  {task}", *(f"{each['tasks'][task]:.0%}" for each in summaries.values())])
    print_table([f"{evaluation['calendar']} calendar", *summaries], rows)
    if deaths := post_mortem(evaluation.get("games", ())):
        print()
        print_table(deaths[0], deaths[1:])
    if snapshots := evaluation.get("snapshots"):
        metric = evaluation["headline"]
        print("\nIts snapshots:")
        print_table(
            ["steps", LABELS[metric]], ([f"{each['steps']:,}", figure(each["summary"], metric)] for each in snapshots)
        )


def _headline_row(name: str, evaluation: Mapping[str, Any]) -> list[str]:
    metric = evaluation["headline"]
    figures = (figure(evaluation.get(player, {}), metric) for player in ("summary", "random"))
    return [name, split_of([evaluation]), LABELS[metric], *figures]


def print_run(run: Any) -> None:
    evaluations = run.evaluations
    for evaluation in evaluations.values():
        print_evaluation(evaluation, "student")
    if gap := generalisation_gap(evaluations):
        print(f"\n{gap}")
    if len(evaluations) > 1:  # last, where they stay in view
        print()
        print_table(
            ["suite", "games", "figure", "student", "random"], map(_headline_row, evaluations, evaluations.values())
        )
    print(f"\nThe run is in {run.path}; open its report.html")


def print_step_time(profile: Mapping[str, Any]) -> None:
    total = sum(profile["microseconds"].values())
    print(f"\nA training step on {profile['device']}, at {profile['steps_per_second']:,} a second:")
    rows = (
        [part, f"{spent:.1f}", f"{spent / total:.0%}", str(profile["floors"].get(part, ""))]
        for part, spent in profile["microseconds"].items()
    )
    print_table(["part", "microseconds", "share", "floor"], rows)
    print("The floors are NetHack's bare step, and the network's matrix products at the device's best rate.")
    side = profile["limited_by"]
    print(f"The run is limited by the {side} ({profile['shares'][side]:.0%} of its time). {_REMEDIES[side]}")


def print_comparison(comparison: Any) -> None:
    from ued.analysis.comparing.rows import HEADER
    from ued.analysis.comparing.tables import cells

    print("Brackets are 95% intervals over training seeds.")
    print_table(HEADER, cells(comparison))
