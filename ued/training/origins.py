"""What a student has learned from, which decides whether its results on NetHack are zero-shot."""

from dataclasses import dataclass, field
from typing import Any

from ued.config import Config
from ued.core import InputError
from ued.students.files import student_file
from ued.training.folder import Run
from ued.training.history import History
from ued.training.weights import StoredStudent


@dataclass(frozen=True)
class Origins:
    trained_on: list[str] = field(default_factory=list)  # oldest first
    met_nethack: bool = False
    fingerprints: set[int] = field(default_factory=set)  # of the levels that were met before this run

    def __add__(self, later: "Origins") -> "Origins":
        met_nethack = self.met_nethack or later.met_nethack
        return Origins(self.trained_on + later.trained_on, met_nethack, self.fingerprints | later.fingerprints)


def origins_of_space(config: Config, space: Any) -> Origins:
    return Origins([config.make_space.settings["name"]], getattr(space, "plays_nethack", False))


def read_initial(config: Config, run: Run) -> tuple[StoredStudent | None, Origins]:
    """The student that `student.init` names. A run keeps a copy, so that it resumes without the original."""
    if not config.student.init:
        return None, Origins()
    file = student_file(config.student.init)
    student = StoredStudent.read(run.initial_file if run.initial_file.exists() else file)
    if student.backend != config.backend:
        raise InputError(f"student.init is a {student.backend} student. Set student.backend={student.backend}.")
    if student.action_set != config.actions:
        raise InputError(f"student.init has other actions. Set actions={student.action_set}.")
    met = History(Run(file.parent)).fingerprints() or set()
    return student, Origins(list(student.trained_on), student.met_nethack, met)
