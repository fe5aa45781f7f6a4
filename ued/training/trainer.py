"""Runs the loop to its budget, with logs, validation curves and checkpoints."""

import json
import sys
import time
from contextlib import closing
from typing import Any

from ued.benchmarks.play import play_suite
from ued.benchmarks.suites import Suite
from ued.config import Config
from ued.core import Result, UedError
from ued.core.signals import StopRequest
from ued.students.settings import check_finite
from ued.training.checkpoints import load_checkpoint, save_checkpoint
from ued.training.chronicle import PERIODS, Chronicle
from ued.training.files import write_atomically
from ued.training.folder import Run
from ued.training.metrics import SECONDS, MetricsLog, Tally
from ued.training.origins import Origins
from ued.training.progress import Display, describe_row
from ued.training.rounds import Rounds
from ued.training.weights import StoredStudent, describe_spec

ROWS = 200  # of metrics, at most
SET_ASIDE_VERSION = 1


class Trainer:
    def __init__(self, config: Config, run: Run, space: Any, loop: Rounds, origins: Origins) -> None:
        self.config, self.run, self.space, self.loop, self._origins = config, run, space, loop, origins
        self._tally, self._chronicle, self._stop = Tally(), Chronicle(), StopRequest()
        self._chronicle.fingerprints |= origins.fingerprints
        self._seconds, self._logged = 0.0, (0, 0.0)  # and the steps and seconds at the last row
        self._unlogged: int | None = None  # the steps before the last round, until that round has been written up
        self._is_saved = False

    def student(self) -> StoredStudent:
        config, loop, origins = self.config, self.loop, self._origins
        described = config.make_network.settings, describe_spec(loop.spec, loop.keys), origins.trained_on
        return StoredStudent(loop.weights(), *described, config.backend, origins.met_nethack)

    def _state(self) -> dict[str, Any]:
        return {
            "teacher": self.loop.teacher,
            "loop": self.loop,
            "tally": self._tally,
            "chronicle": self._chronicle,
            "seconds": self._seconds,
            "logged": self._logged,
            "unlogged": self._unlogged,
        }

    def restore(self) -> None:
        state = load_checkpoint(self.run.checkpoints, self._state())
        self._seconds, self._unlogged = state["seconds"], state.get("unlogged")
        self._logged = state.get("logged", (self.loop.steps, self._seconds))
        for snapshot in self.run.snapshots.glob("*.safetensors"):
            if snapshot.stem > f"{self.loop.steps:012d}":
                snapshot.unlink()

    def save(self) -> None:
        if self._is_saved:
            return
        student = self.student()
        # The last gradient step of an update can spoil the weights while every loss is still finite.
        check_finite(student.weights.values())
        save_checkpoint(self.run.checkpoints, self.loop.steps, self._state())
        student.save(self.run.student_file)
        self._is_saved = True

    def train(self, curve_suite: Suite | None, progress: bool) -> None:
        config, loop = self.config, self.loop
        log = MetricsLog(self.run, loop.steps if self._unlogged is None else self._unlogged)
        with self._stop, closing(log), Display(config.steps, "steps", progress) as display:
            while self._unlogged is not None or loop.steps < config.steps:
                if self._unlogged is None:
                    self._play_round()
                self._write_up(log, display, curve_suite)
                self._stop_if_asked()
            self.save()
            self._stop_if_asked()
        self._chronicle.write(self.run, self.space, loop.levels_in_play())

    def _play_round(self) -> None:
        before, began, set_aside = self.loop.steps, time.perf_counter(), len(self.loop.set_aside)
        this_round = self.loop.run_round(self.config.steps)
        played = time.perf_counter()
        # A compiled world repeats a level for a whole rollout. Counting each repeat would favour the easiest.
        results = [Result(each.task, each.episodes[: each.task.episodes]) for each in this_round.results]
        self._tally.add_results(results, self.space)
        self._tally.add(this_round.losses)
        self._chronicle.add(results)
        if self._passed(before, PERIODS):
            self._chronicle.close_period(self.loop.steps)
        if len(self.loop.set_aside) > set_aside:
            games = {"version": SET_ASIDE_VERSION, "games": self.loop.set_aside}
            write_atomically(self.run.set_aside_file, json.dumps(games, indent=1))
        self._tally.add(this_round.seconds | {"logs": time.perf_counter() - played}, SECONDS)
        self._seconds += time.perf_counter() - began
        self._unlogged, self._is_saved = before, False

    def _write_up(self, log: MetricsLog, display: Display, curve_suite: Suite | None) -> None:
        config, loop, before = self.config, self.loop, self._unlogged or 0
        validate = curve_suite and self._passed(before, config.eval.curve_points)
        if validate or self._passed(before, ROWS):
            curve = self._validate(curve_suite) if curve_suite and validate else {}
            row = {
                "steps": loop.steps,
                "learned_steps": loop.learned_steps,
                "seconds": round(self._seconds, 2),
                "steps_per_second": round((loop.steps - self._logged[0]) / (self._seconds - self._logged[1])),
                "refused": loop.refused,
                "set_aside": len(loop.set_aside),
                **self._tally.take(),
                **curve,
            }
            self._logged = loop.steps, self._seconds
            log.write(row)
            display.show(loop.steps, describe_row(row))
        if self._passed(before, config.snapshots):
            self.student().save(self.run.snapshots / f"{loop.steps:012d}.safetensors")
        self._unlogged = None
        if loop.steps // config.checkpoint_every > before // config.checkpoint_every:
            self.save()

    def _stop_if_asked(self) -> None:
        if self._stop.signal:
            self.save()
            print(f"Saved at {self.loop.steps:,} steps. To go on: ued resume {self.run.path}", file=sys.stderr)
            self._stop.exit()

    def _passed(self, before: int, marks: int) -> bool:
        """Whether the last round passed one of `marks` evenly spaced points of the budget."""
        return self.loop.steps * marks // self.config.steps > before * marks // self.config.steps

    def _validate(self, suite: Suite) -> dict[str, float]:
        """Plays a copy of the student. Nothing flows back to the teacher or the weights."""
        config, episodes = self.config, self.config.eval.curve_episodes
        make_policy = self.student().policy_maker(config.student.network)
        self._stop_if_asked()
        try:
            played = play_suite(make_policy, suite, episodes, "plain", config.workers, on_game=self._stop_if_asked)
        except UedError:
            self._stop_if_asked()  # the signal may have killed a worker that was too young to ignore it
            raise
        return {f"{suite.name}/{suite.headline}": played["summary"][suite.headline]}
