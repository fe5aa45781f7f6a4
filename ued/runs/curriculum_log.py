"""What the curriculum was: every level's fingerprint, the latest levels, a gallery over time, and lines of descent."""

import json
import warnings
from collections import Counter, OrderedDict, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
import safetensors.numpy

from ued.benchmarks.statistics import t_half_width
from ued.core import Episode, Result, Task
from ued.core.abilities import SpaceAbilities, abilities_of
from ued.core.errors import explain
from ued.core.protocols import ExplainsTasks
from ued.core.saved import saved_as
from ued.core.seeds import stream
from ued.core.unbuilt import built
from ued.io.atomic import write_atomically
from ued.io.formats import versioned
from ued.levels.minihack.hinted import unhinted
from ued.runs.folder import Run
from ued.runs.level_pictures import LevelPictures
from ued.worlds.traits import des_of, fingerprint, has_des, json_of, settings_of

PERIODS, SHOWN_PER_PERIOD = 6, 3
RECENT, _LINEAGES, _ANCESTORS = 256, 2048, 6
_RANDOM_LEVELS = 300

Lineage = tuple[tuple[int, Any], ...]  # (generation, level), oldest first, ending in the level itself
_SURPRISES = 3

Surprise = tuple[int, float, int, int, int]  # the step, its TD error, and the column, row and floor before it


def touch(table: OrderedDict[Any, Any], key: Any, value: Any, limit: int) -> None:
    table[key] = value
    table.move_to_end(key)
    if len(table) > limit:
        table.popitem(last=False)


def _is_edit(task: Task[Any]) -> bool:
    """A teacher may give something else as the parent, such as its own number for it."""
    return type(task.parent) is type(task.level)


def _thin(lineage: Lineage) -> Lineage:
    """Drop the ancestor that leaves the smallest gap, so that those kept stay evenly spread."""
    if len(lineage) <= _ANCESTORS:
        return lineage
    drop = min(range(1, len(lineage) - 1), key=lambda index: lineage[index + 1][0] - lineage[index - 1][0])
    return lineage[:drop] + lineage[drop + 1 :]


@saved_as("curriculum-log", "fingerprints", "recent", "lineages", "gallery", "ancestry")
class CurriculumLog:
    """Its memory is bounded, but for one number per distinct level."""

    def __init__(self) -> None:
        self.fingerprints: set[int] = set()
        self.recent: OrderedDict[Any, list[int]] = OrderedDict()  # level: episodes and wins in this period
        self.lineages: OrderedDict[Any, Lineage] = OrderedDict()
        self.gallery: list[dict[str, Any]] = []
        self.ancestry: Lineage = ()

    def add(self, results: Sequence[Result[Any]]) -> None:
        for result in results:
            task = result.task
            self.fingerprints.add(fingerprint(task.level))
            if (lineage := self.lineages.get(task.level)) is None and _is_edit(task):
                older = self.lineages.get(task.parent, ((0, task.parent),))
                lineage = _thin((*older, (older[-1][0] + 1, task.level)))
            if lineage:
                touch(self.lineages, task.level, lineage, _LINEAGES)
            if task.learn and task.student == 0:
                episodes, wins = self.recent.get(task.level, (0, 0))
                tally = [episodes + len(result.episodes), wins + sum(episode.solved for episode in result.episodes)]
                touch(self.recent, task.level, tally, RECENT)

    def close_period(self, steps: int, explanation_of: Callable[[Any], Mapping[str, Any]]) -> None:
        """Put the most played of the latest levels in the gallery."""
        plays = Counter({level: episodes for level, (episodes, _) in reversed(self.recent.items()) if episodes})
        shown = [(level, *self.recent[level]) for level, _ in plays.most_common(SHOWN_PER_PERIOD)]
        if shown:
            self.gallery.append(
                {"steps": steps, "levels": shown, "explanations": [explanation_of(each[0]) for each in shown]}
            )
        lineages = [self.lineages[level] for level in plays if level in self.lineages]
        self.ancestry = max(lineages, key=lambda lineage: lineage[-1][0], default=self.ancestry)
        self.recent = OrderedDict((level, [0, 0]) for level in self.recent)

    def write(self, run: Run, space: Any, in_play: Iterable[Any]) -> None:
        from ued.levels.minihack.des.trial import Trial

        write_fingerprints(run, self.fingerprints | set(map(fingerprint, in_play)))
        abilities = abilities_of(space)
        with Trial() as trial:
            pictures = LevelPictures(trial if abilities.plays_minihack else None, space)

            def measures(level: Any) -> dict[str, Any]:
                return {"measures": {name: float(value) for name, value in abilities.measure(level).items()}}

            def played(tally: tuple[Any, int, int], explanation: Mapping[str, Any]) -> dict[str, Any]:
                level, episodes, wins = built(tally[0]), *tally[1:]
                facts = {"episodes": episodes, "wins": wins, **explanation}
                return pictures.with_surprises(level, facts.pop("surprises", ())) | facts | measures(level)

            def shown_in(period: Mapping[str, Any]) -> list[dict[str, Any]]:
                explanations = period.get("explanations", [{}] * len(period["levels"]))
                return [played(tally, each) for tally, each in zip(period["levels"], explanations, strict=True)]

            parents = [None, *(level for _, level in self.ancestry)]
            document = {
                "gallery": [{"steps": period["steps"], "levels": shown_in(period)} for period in self.gallery],
                "ancestry": [
                    {"generation": generation} | pictures.with_edits(level, parent) | measures(level)
                    for (generation, level), parent in zip(self.ancestry, parents, strict=False)
                ],
                **_random_measures(space, min(len(self.fingerprints), _RANDOM_LEVELS)),
                "recent": [
                    stored for level in self.recent if (stored := _playable(unhinted(built(level)))) is not None
                ],
            }
        write_atomically(run.curriculum_file, json.dumps(versioned("curriculum", document)))


def write_fingerprints(run: Run, fingerprints: set[int]) -> None:
    array = np.array(sorted(fingerprints), np.int64)
    write_atomically(run.fingerprints_file, safetensors.numpy.save({"fingerprints": array}))


def _random_measures(space: Any, count: int) -> dict[str, dict[str, float]]:
    """Their means and the half-widths of their intervals, beside which the report shows the teacher's levels."""
    rng, measure, measured = stream(0, "random levels"), abilities_of(space).measure, defaultdict(list)
    try:
        for _ in range(count if measure is not SpaceAbilities.measure else 0):
            for name, value in measure(space.sample(rng)).items():
                measured[name].append(float(value))
    except Exception as error:  # a user's teacher may never have asked its space for a level
        warnings.warn(f"the report shows no random levels, since their space failed: {explain(error)}", stacklevel=2)
        measured.clear()
    finite = {name: np.array(values) for name, values in measured.items() if np.isfinite(values).all()}
    return {
        "random_measures": {name: float(values.mean()) for name, values in finite.items()},
        "random_spreads": {name: t_half_width(values) for name, values in finite.items() if len(values) > 1},
    }


def _playable(level: Any) -> Any:
    """The level as plain data that plays the same, if it has such a form."""
    if isinstance(level, int):
        return level
    if data := json_of(level):
        return data
    if not has_des(level):
        return None
    settings = settings_of(level)
    return {"text": des_of(level)} | settings | ({"hero": asdict(settings["hero"])} if "hero" in settings else {})


def surprises_of(episode: Episode) -> tuple[Surprise, ...]:
    """The greatest first. An episode without a map has none."""
    if (places := episode.places) is None or not np.isfinite(errors := episode.td_errors).all():
        return ()
    steps = np.argsort(-abs(errors), kind="stable")[:_SURPRISES].tolist()
    first_depth = places.item(0, 2)
    return tuple(
        (step, errors.item(step), places.item(step, 0), places.item(step, 1), places.item(step, 2) - first_depth)
        for step in steps
    )


@saved_as("last-plays", "plays")
class LastPlays:
    """Why each of the latest levels was chosen, and where in it the student was surprised."""

    def __init__(self) -> None:
        self.plays: OrderedDict[Any, tuple[Task[Any], tuple[Surprise, ...]]] = OrderedDict()  # by level

    def add(self, results: Sequence[Result[Any]]) -> None:
        for result in results:
            if (task := result.task).learn and task.student == 0:
                touch(self.plays, task.level, (task, surprises_of(result.episodes[-1])), RECENT)

    def explain(self, teacher: Any, level: Any) -> dict[str, Any]:
        """Empty for a level that was last played before a checkpoint which kept none of this."""
        if level not in self.plays:
            return {}
        task, surprises = self.plays[level]
        reason = teacher.explain_task(task) if isinstance(teacher, ExplainsTasks) else ""
        return {"tag": task.tag, "reason": str(reason or ""), "surprises": surprises}
