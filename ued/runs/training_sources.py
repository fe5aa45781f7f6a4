"""What a student has learned from, which decides whether its results on NetHack are zero-shot."""

from dataclasses import dataclass, field
from typing import Any

from ued.config import Config
from ued.core import InputError
from ued.core.abilities import abilities_of
from ued.levels.minihack.des import LevelFiles
from ued.levels.minihack.own_floors import is_nethacks_own
from ued.levels.minihack.registry import family_of
from ued.levels.minihack.tasks import MiniHackTasks, tasks_in
from ued.levels.mix import Mix
from ued.runs.folder import Run, run_holding
from ued.runs.stored_student import StoredStudent
from ued.runs.trained_levels import TrainedLevels
from ued.students.headers import TASK, student_file
from ued.worlds.traits import game_of


@dataclass(frozen=True)
class TrainingSources:
    trained_on: list[str] = field(default_factory=list)  # oldest first
    met_nethack: bool = False
    fingerprints: set[int] = field(default_factory=set)  # of the levels that were met before this run
    observation: int | None = None  # the version that demonstrations hold

    def __add__(self, later: "TrainingSources") -> "TrainingSources":
        if self.observation and later.observation not in (None, self.observation):
            raise InputError("these demonstrations hold different versions of the observation. Record the older again.")
        return TrainingSources(
            self.trained_on + later.trained_on,
            self.met_nethack or later.met_nethack,
            self.fingerprints | later.fingerprints,
            later.observation or self.observation,
        )


def meets_nethack(space: Any) -> bool:
    """Whether it is NetHack's own dungeon, or holds one of its floors."""
    if isinstance(space, Mix):
        return any(map(meets_nethack, space.spaces))
    if isinstance(space, LevelFiles):
        return any(is_nethacks_own(text) for level in space.levels for text in game_of(level, 0).texts)
    if isinstance(space, MiniHackTasks):
        return any(family_of(task) == "Sokoban" for task in space.ids)
    return abilities_of(space).plays_nethack


def sources_of_space(config: Config, space: Any) -> TrainingSources:
    return TrainingSources(
        [config.make_space.settings["name"], *(TASK + task for task in tasks_in(space))], meets_nethack(space)
    )


def read_initial(config: Config, run: Run) -> tuple[StoredStudent | None, TrainingSources]:
    """The student that `student.init` names. A run keeps a copy, so that it resumes without the original."""
    if not config.student.init:
        return None, TrainingSources()
    file = student_file(config.student.init)
    student = StoredStudent.read(run.initial_file if run.initial_file.exists() else file)
    if student.backend != config.backend:
        raise InputError(f"student.init is a {student.backend} student. Set student.backend={student.backend}.")
    if student.action_set != config.actions:
        raise InputError(f"student.init has other actions. Set actions={student.action_set}.")
    if (names := student.spec.get("features", [])) != list(config.interface.spec.features):
        raise InputError(f"student.init reads the features {names}, so `features` must name the same")
    met = TrainedLevels(run_holding(file)).fingerprints()
    return student, TrainingSources(list(student.trained_on), student.met_nethack, met)
