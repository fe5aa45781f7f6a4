"""The run folder."""

import copy
import fcntl
import functools
import os
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ued.benchmarks.suites import VALIDATION, stored_name
from ued.config.reading import parse_yaml
from ued.core import InputError
from ued.io.atomic import is_partial
from ued.io.formats import DamagedError, parse_versioned, read_side_file
from ued.io.notebooks import html_table
from ued.io.paths import user_path
from ued.io.text import read_text
from ued.students.headers import weights_digest

_parse_config = functools.lru_cache(256)(parse_yaml)  # a comparison asks for each config many times


class BusyError(InputError):
    pass


class _Evaluations(dict[str, dict[str, Any]]):
    def __missing__(self, name: str) -> dict[str, Any]:
        if f"{name}{VALIDATION}" not in self:
            raise KeyError(name)
        if name == "unseen":  # it is no benchmark, and the levels of its twin are as unseen as its own
            return self[f"{name}{VALIDATION}"]
        raise KeyError(f"this run played {name}{VALIDATION}. Test games are played when named: eval.suites=[{name}]")


class Run:
    """A run's files. Reading them runs no code from the folder and unpickles nothing."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = user_path(path).absolute()
        self.config_file = self.path / "config.yaml"
        self.metrics_file = self.path / "metrics.jsonl"
        self.student_file = self.path / "student.safetensors"
        self.curriculum_file = self.path / "curriculum.json"
        self.fingerprints_file = self.path / "fingerprints.safetensors"
        self.report_file = self.path / "report.html"
        self.evaluation_folder = self.path / "eval"
        self.attention_file, self.replays_file = self.path / "attention.json", self.path / "replays.json"
        self.discoveries_file = self.path / "discoveries.json"
        self.audit_file = self.path / "audit.json"
        self.initial_file = self.path / "initial.safetensors"
        self.provenance_file = self.path / "provenance.json"
        self.set_aside_file = self.path / "set-aside.json"
        self.snapshots = self.path / "snapshots"
        self.checkpoints = self.path / "checkpoints"

    def __fspath__(self) -> str:
        return str(self.path)

    def __str__(self) -> str:
        return str(self.path)

    def __repr__(self) -> str:
        return f"Run({str(self.path)!r})"

    def _repr_html_(self) -> str:
        if not self.config_file.is_file():
            return html_table(f"{self.path} is not a run folder", (), ())
        config, played = self.config, (self.metrics or [{"steps": 0}])[-1]["steps"]
        method = config.get("label") or config["teacher"]["name"]
        caption = f"{self.path.name}: {method} on {config['levels']['name']}, {played:,} steps"
        rows = [[name, each["headline"], *_headline_of(each)] for name, each in self.evaluations.items()]
        return html_table(caption, ("suite", "metric", "mean", "95% interval over games"), rows)

    @property
    def config(self) -> dict[str, Any]:
        if not self.config_file.is_file():
            raise InputError(f"{self.path} is not a run folder: it has no config.yaml")
        config = copy.deepcopy(_parse_config(read_text(self.config_file), str(self.config_file)))
        if not isinstance(config, dict):
            config = {}
        if lacking := [key for key in ("steps", "levels", "teacher", "student") if key not in config]:
            raise InputError(f"{self.config_file} is damaged: it has no '{lacking[0]}'")
        return config

    @property
    def metrics(self) -> list[dict[str, Any]]:
        text = self.metrics_file.read_text("utf-8", "replace") if self.metrics_file.exists() else ""
        # What follows the last newline is nothing, or a row that a crash cut short.
        rows = []
        for line in text.split("\n")[:-1]:
            try:
                rows.append(parse_versioned("metrics", line, self.metrics_file))
            except DamagedError as error:
                warnings.warn(f"a row of {error}. It is left out.", stacklevel=2)
        return rows

    @property
    def evaluations(self) -> dict[str, dict[str, Any]]:
        """Those of its present student."""
        stored = {
            file.stem: read_side_file("evaluation", file) for file in sorted(self.evaluation_folder.glob("*.json"))
        }
        players = {None, self.weights_digest} if self.student_file.exists() else None
        return _Evaluations(
            (name, each) for name, each in stored.items() if each and (not players or each.get("student") in players)
        )

    @property
    def earlier(self) -> list["Run"]:
        """The students that it had before it was extended, oldest first. Each has its own `evaluations`."""
        return [Run(file.parent) for file in sorted(self.path.glob(f"earlier/*/{self.student_file.name}"))]

    @property
    def audit_files(self) -> list[Path]:
        return sorted(self.path.glob("audit*.json"), key=lambda file: (len(file.name), file.name))

    @property
    def weights_digest(self) -> str | None:
        return weights_digest(self.student_file)

    @property
    def is_trained(self) -> bool:
        """Whether its budget is spent."""
        rows = self.metrics if self.config_file.is_file() else []
        return bool(rows) and rows[-1][counted_steps(self)] >= self.config["steps"]

    @property
    def is_finished(self) -> bool:
        """Whether it is trained, has played its suites, and has its report."""
        if not (self.report_file.exists() and self.is_trained):
            return False
        settings = self.config["eval"]
        due = {stored_name(suite) for suite in settings["suites"] if settings["episodes"] != 0}
        if not self.curriculum.get("recent"):
            due -= {"seen", f"seen{VALIDATION}"}
        return due <= {evaluation["suite"] for evaluation in self.evaluations.values()}

    @property
    def curriculum(self) -> dict[str, Any]:
        return read_side_file("curriculum", self.curriculum_file)

    @property
    def discoveries(self) -> list[dict[str, Any]]:
        """The recipes that its teacher singled out, and the rest of each family."""
        return list(read_side_file("discoveries", self.discoveries_file).get("discoveries", ()))


def _headline_of(evaluation: Mapping[str, Any]) -> tuple[str, str]:
    summary, metric = evaluation["summary"], evaluation["headline"]
    mean, spread = summary[metric], summary.get(f"{metric}_ci95")
    if of_a_rate := summary.get(f"{metric}_interval"):
        return f"{mean:.1%}", "{:.1%} to {:.1%}".format(*of_a_rate)
    return f"{mean:.3g}", "" if spread is None else f"{mean - spread:.3g} to {mean + spread:.3g}"


def run_holding(file: Path) -> Run:
    """Of a student's file or a snapshot. A file that was only put beside a run belongs to none."""
    run = Run(file.parent.parent if file.parent.name == "snapshots" else file.parent)
    return run if file.absolute() == run.student_file or file.parent.name == "snapshots" else Run(file)


def check_unused(run: Run) -> None:
    if run.path.exists() and not (run.path.is_dir() and all(map(is_partial, run.path.iterdir()))):
        hint = f", or continue it with: ued resume {run.path}" if run.config_file.exists() else ""
        raise InputError(f"{run.path} exists and is never overwritten. Choose another --out{hint}")


@contextmanager
def locked(run: Run) -> Iterator[None]:
    """Creates the folder and keeps other writers out. The system drops the lock however the process ends."""
    try:
        run.path.mkdir(parents=True, exist_ok=True)
        descriptor = os.open(run.path, os.O_RDONLY)
    except OSError as error:
        raise InputError(f"cannot write to {run.path}: {error.strerror}") from None
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise BusyError(f"another process is writing to {run.path}") from None
        except OSError:
            pass  # some cluster file systems have no locks
        yield
    finally:
        os.close(descriptor)


def counted_steps(run: Run) -> str:
    """The name of the figure in its metrics that its budget limits."""
    return "learned_steps" if run.config.get("budget") == "learned" else "steps"
