"""Runs the loop to its budget, with logs, validation curves and checkpoints."""

import time
from contextlib import closing
from typing import Any

from ued.benchmarks.play import play_suite
from ued.benchmarks.suites import Suite
from ued.config import Config
from ued.training.checkpoints import load_checkpoint, save_checkpoint
from ued.training.chronicle import PERIODS, Chronicle
from ued.training.folder import Run
from ued.training.metrics import MetricsLog, Tally
from ued.training.progress import Display, describe_row
from ued.training.rounds import Rounds
from ued.training.weights import StoredStudent, describe_spec

ROWS = 200  # of metrics, at most


class Trainer:
    def __init__(self, config: Config, run: Run, space: Any, loop: Rounds) -> None:
        self.config, self.run, self.space, self.loop = config, run, space, loop
        self._tally, self._chronicle = Tally(), Chronicle()
        self._seconds = 0.0

    def student(self) -> StoredStudent:
        config, loop = self.config, self.loop
        spec, trained_on = describe_spec(loop.spec, loop.keys), [config.make_space.settings["name"]]
        return StoredStudent(loop.weights(), config.make_network.settings, spec, trained_on, config.backend)

    def _state(self) -> dict[str, Any]:
        return {
            "teacher": self.loop.teacher,
            "loop": self.loop,
            "tally": self._tally,
            "chronicle": self._chronicle,
            "seconds": self._seconds,
        }

    def restore(self) -> None:
        self._seconds = load_checkpoint(self.run.checkpoints, self._state())["seconds"]
        for snapshot in self.run.snapshots.glob("*.safetensors"):
            if snapshot.stem > f"{self.loop.steps:012d}":
                snapshot.unlink()

    def save(self) -> None:
        save_checkpoint(self.run.checkpoints, self.loop.steps, self._state())
        self.student().save(self.run.student_file)

    def train(self, curve_suite: Suite | None, progress: bool) -> None:
        config, loop = self.config, self.loop
        curve_points = config.eval.curve_points if curve_suite else 0
        logged_steps, logged_seconds = loop.steps, self._seconds
        with closing(MetricsLog(self.run, loop.steps)) as log, Display(config.steps, "steps", progress) as display:
            while loop.steps < config.steps:
                before, began = loop.steps, time.perf_counter()
                this_round = loop.run_round(config.steps)
                self._tally.add_results(this_round.results, self.space)
                self._tally.add(this_round.losses)
                self._chronicle.add(this_round.results)
                if self._passed(before, PERIODS):
                    self._chronicle.close_period(loop.steps)
                self._seconds += time.perf_counter() - began

                validate = self._passed(before, curve_points)
                if validate or self._passed(before, ROWS):
                    row = {
                        "steps": loop.steps,
                        "learned_steps": loop.learned_steps,
                        "seconds": round(self._seconds, 2),
                        "steps_per_second": round((loop.steps - logged_steps) / (self._seconds - logged_seconds)),
                        "refused": loop.refused,
                        **self._tally.take(),
                        **(self._validate(curve_suite) if curve_suite and validate else {}),
                    }
                    logged_steps, logged_seconds = loop.steps, self._seconds
                    log.write(row)
                    display.show(loop.steps, describe_row(row))
                if self._passed(before, config.snapshots):
                    self.student().save(self.run.snapshots / f"{loop.steps:012d}.safetensors")
                if loop.steps // config.checkpoint_every > before // config.checkpoint_every:
                    self.save()
            self.save()
        self._chronicle.write(self.run, self.space, loop.levels_in_play())

    def _passed(self, before: int, marks: int) -> bool:
        """Whether the last round passed one of `marks` evenly spaced points of the budget."""
        return self.loop.steps * marks // self.config.steps > before * marks // self.config.steps

    def _validate(self, suite: Suite) -> dict[str, float]:
        """Plays a copy of the student. Nothing flows back to the teacher or the weights."""
        config = self.config
        make_policy = self.student().policy_maker(config.student.network)
        played = play_suite(make_policy, suite, config.eval.curve_episodes, workers=config.workers)
        return {f"{suite.name}/{suite.headline}": played["summary"][suite.headline]}
