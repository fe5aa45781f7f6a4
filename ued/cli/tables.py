"""Results as tables in the terminal."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

_COLUMNS = {"depth": ("deepest level", ".2f"), "score": ("score", ".0f"), "turns": ("turns", ".0f")} | {
    "solved": ("solved", ".3f"),
    "return": ("return", ".3f"),
}


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    lines = [header, *rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print("  ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True)).rstrip())


def _figure(summary: Mapping[str, Any], key: str, form: str) -> str:
    spread = summary.get(f"{key}_ci95")
    return f"{summary[key]:{form}}" + ("" if spread is None else f" ± {spread:{form}}")


def print_evaluation(evaluation: Mapping[str, Any], summaries: Mapping[str, Mapping[str, Any]]) -> None:
    columns = {key: column for key, column in _COLUMNS.items() if key in evaluation["summary"]}
    games = evaluation["summary"]["episodes"]
    print(f"\n{evaluation['suite']}: {games} games, {evaluation['calendar']} calendar, means with 95% intervals")
    print_table(
        ["agent", *(title for title, _ in columns.values()), "endings"],
        (
            [
                agent,
                *(_figure(summary, key, form) for key, (_, form) in columns.items()),
                ", ".join(f"{count} {end.replace('_', ' ')}" for end, count in summary["ends"].items()),
            ]
            for agent, summary in summaries.items()
        ),
    )


def print_installed() -> None:
    import inspect

    from ued.benchmarks.suites import DESCRIPTIONS
    from ued.config.layers import PRESETS
    from ued.config.plugins import NETWORK, SCORE, SPACE, TEACHER, load

    sections = {"presets": {name: path.read_text().splitlines()[0].lstrip("# ") for name, path in PRESETS.items()}}
    for kind in (TEACHER, SCORE, SPACE, NETWORK):
        own = {name: (inspect.getdoc(load(path)) or "").split("\n")[0] for name, path in kind.built_in.items()}
        # Other packages' plug-ins are not imported, so that a broken one cannot break this list.
        sections[f"{kind.noun}s"] = {name: f"Plug-in: {path}" for name, path in kind.installed().items()} | own
    sections["suites (each has a twin for tuning, such as nethack-val)"] = DESCRIPTIONS
    for title, entries in sections.items():
        print(f"{title}:")
        for name, description in entries.items():
            print(f"  {name:<18} {description}")
