"""What a student has learned from, which decides whether its results on NetHack are zero-shot."""

from dataclasses import dataclass, field
from typing import Any

from ued.config import Config
from ued.core import InputError
from ued.core.abilities import abilities_of
from ued.runs.folder import Run
from ued.runs.stored_student import StoredStudent
from ued.runs.trained_levels import TrainedLevels
from ued.students.headers import student_file


@dataclass(frozen=True)
class TrainingSources:
    trained_on: list[str] = field(default_factory=list)  # oldest first
    met_nethack: bool = False
    fingerprints: set[int] = field(default_factory=set)  # of the levels that were met before this run

    def __add__(self, later: "TrainingSources") -> "TrainingSources":
        met_nethack = self.met_nethack or later.met_nethack
        return TrainingSources(self.trained_on + later.trained_on, met_nethack, self.fingerprints | later.fingerprints)


def sources_of_space(config: Config, space: Any) -> TrainingSources:
    return TrainingSources([config.make_space.settings["name"]], abilities_of(space).plays_nethack)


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
    met = TrainedLevels(Run(file.parent)).fingerprints() or set()
    return student, TrainingSources(list(student.trained_on), student.met_nethack, met)
