"""Sorts all that runs have logged into the report's sections, with a chart for each measure."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ued.analysis.comparing.curves import History, curves_of
from ued.analysis.figures import colour, is_share, title_of
from ued.analysis.reporting.charts import Chart, Reference, line_chart
from ued.runs.metrics import SECONDS

ALL = "all levels"
_OF_EPISODES = ("solve_rate", "return", "death_rate", "length")
_TEACHER, _EPISODES = "teacher/", "episodes"
_OF_THE_STUDENT = ("agreement", "bonus", "drift")


def random_measures_of(curriculum: Mapping[str, Any]) -> dict[str, Reference]:
    spreads = curriculum.get("random_spreads", {})
    return {name: Reference(mean, spreads.get(name, 0)) for name, mean in curriculum.get("random_measures", {}).items()}


def _names(runs: Iterable[History]) -> list[str]:
    return list(dict.fromkeys(name for run in runs for name in run.series))


def tags_of(runs: Iterable[History]) -> list[str]:
    names = _names(runs)
    tags = (name.removesuffix(f"/{_EPISODES}") for name in names if name.endswith(f"/{_EPISODES}"))
    return sorted(tag for tag in tags if f"{tag}/death_rate" in names)


def _sections(runs: Sequence[History], measures: Iterable[str]) -> dict[str, list[str]]:
    """The names in each, without those of single tags."""
    tagged = tuple(f"{tag}/" for tag in tags_of(runs))
    names = _names(runs)
    under_a_tag = {name.removeprefix(prefix) for prefix in tagged for name in names if name.startswith(prefix)}
    under_a_tag &= set(names)
    left = [name for name in names if not any(name.removeprefix(tag) in under_a_tag - {name} for tag in tagged)]

    on_suites = [name for run in runs for name in run.suites]
    on_skills = [name for run in runs for name in run.skills]

    def take(wanted: Iterable[str]) -> list[str]:
        taken = [name for name in dict.fromkeys(wanted) if name in left]
        left[:] = [name for name in left if name not in taken]
        return taken

    return {
        "student": take([*on_suites, *_OF_EPISODES, *_OF_THE_STUDENT, *on_skills]),
        "levels": take([*measures, *sorted(under_a_tag - {_EPISODES}), _EPISODES]),
        "teacher": take(sorted(name for name in left if name.startswith(_TEACHER))),
        "optimiser": take(sorted(left, key=lambda name: name.startswith(SECONDS))),
    }


def _charts(
    sections: Mapping[str, Sequence[str]],
    lines: Mapping[str, tuple[Sequence[History], str]],
    colours: Mapping[str, str],
    references: Mapping[str, Reference],
) -> dict[str, list[Chart]]:
    """Each line has its runs, and a prefix for each name."""

    def chart(name: str) -> Iterable[Chart]:
        if curves := curves_of({line: (runs, prefix + name) for line, (runs, prefix) in lines.items()}):
            yield line_chart(title_of(name), curves, colours, is_share(name), references.get(name))

    return {section: [each for name in names for each in chart(name)] for section, names in sections.items()}


def tag_colours(runs: Sequence[History]) -> dict[str, str]:
    """One tag alone says no more than all levels do."""
    tags = tags_of(runs)
    if len(tags) < 2:
        return {ALL: colour(0)}
    return {ALL: "#1c2024"} | {f"tag {tag}": colour(index) for index, tag in enumerate(tags)}


def charts_by_tag(runs: Sequence[History], references: Mapping[str, Reference]) -> dict[str, list[Chart]]:
    """Of one method. `references` holds the measures of random levels."""
    colours = tag_colours(runs)
    prefixes = ["", *(f"{tag}/" for tag in tags_of(runs))]
    lines = {line: (runs, prefix) for line, prefix in zip(colours, prefixes, strict=False)}
    return _charts(_sections(runs, references), lines, colours, references)


def charts_by_method(
    methods: Mapping[str, Sequence[History]], references: Mapping[str, Reference]
) -> dict[str, list[Chart]]:
    sections = _sections([run for runs in methods.values() for run in runs], references)
    colours = {method: colour(index) for index, method in enumerate(methods)}
    return _charts(sections, {method: (runs, "") for method, runs in methods.items()}, colours, references)
