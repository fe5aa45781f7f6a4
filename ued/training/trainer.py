"""Runs the loop to its budget, with logs, validation curves and checkpoints."""

import json
import sys
import time
import warnings
from contextlib import closing
from functools import partial
from typing import Any, Protocol, runtime_checkable

from ued.analysis.evaluating.playing import play_suite
from ued.benchmarks.skills import skill_rates
from ued.benchmarks.suites import Suite
from ued.config import Config
from ued.config.resuming import fixed_keys
from ued.core import InputError, Result, UedError
from ued.core.abilities import abilities_of
from ued.core.rounds import Callback, Rounds
from ued.core.rule_versions import observation_under
from ued.io.atomic import write_atomically
from ued.io.formats import versioned
from ued.io.progress import Display, describe_row
from ued.io.signals import StopRequest
from ued.io.state import nameless_code_in
from ued.runs.checkpoints import load_checkpoint, save_checkpoint
from ued.runs.curriculum_log import PERIODS, CurriculumLog, LastPlays
from ued.runs.folder import Run
from ued.runs.metrics import SECONDS, MetricMeans, MetricsLog
from ued.runs.stored_student import StoredStudent, describe_spec
from ued.runs.training_sources import TrainingSources
from ued.students.settings import check_finite

ROWS = 200  # of metrics, at most
# A budget of learned steps may never be spent. A run ends once it has played this many, and so many for each learned.
FREE_STEPS, PLAYED_FOR_EACH_LEARNED = 20_000_000, 100


@runtime_checkable
class _Array(Protocol):
    """Of NumPy, torch or JAX."""

    dtype: Any


class Trainer:
    def __init__(self, config: Config, run: Run, space: Any, loop: Rounds, sources: TrainingSources) -> None:
        self.config, self.run, self.space, self.loop, self._sources = config, run, space, loop, sources
        self._means, self.curriculum, self._stop = MetricMeans(), CurriculumLog(), StopRequest()
        self._last_plays = LastPlays()
        self.curriculum.fingerprints |= sources.fingerprints
        self._seconds, self._logged = 0.0, (0, 0.0)  # and the steps and seconds at the last row
        self._unlogged: int | None = None  # the steps before the last round, until that round has been written up
        self._spent_before = 0  # the last round
        self._is_saved = False
        self._warming_up: tuple[int, float] | None = None  # the steps and seconds of this start's first round
        self._fixed_keys = fixed_keys(config.resolved())
        self._restorable = nameless_code_in(loop.teacher, "teacher")
        self._measure = abilities_of(space).measure

    def student(self) -> StoredStudent:
        config, loop = self.config, self.loop
        return StoredStudent(
            loop.weights(),
            config.make_network.settings,
            describe_spec(loop.spec, loop.keys),
            self._sources.trained_on,
            config.backend,
            self._sources.met_nethack,
            config.actions,
            config.verbs,
            self._sources.observation or observation_under(config.rules),
            config.resolved()["features"],
        )

    def _state(self) -> dict[str, Any]:
        return {
            "rules": self.config.rules,
            "fixed_keys": self._fixed_keys,
            "teacher": self.loop.teacher,
            "loop": self.loop.state_dict(),
            "means": self._means,
            "curriculum": self.curriculum,
            "last_plays": self._last_plays,
            "seconds": self._seconds,
            "logged": self._logged,
            "unlogged": self._unlogged,
            "spent_before": self._spent_before,
        }

    def restore(self) -> None:
        state = load_checkpoint(self.run.checkpoints, self.loop.teacher)
        if state["rules"] != self.config.rules:
            raise InputError(f"the checkpoint's games have rules={state['rules']}, and the config has others")
        for key, value in state.get("fixed_keys", {}).items():
            if self._fixed_keys.get(key, value) != value:
                raise InputError(
                    f"config.yaml has {key}={self._fixed_keys[key]}, and this run was trained with {value}"
                )
        self.loop.load_state_dict(state["loop"])
        self._means, self.curriculum = state["means"], state["curriculum"]
        self._last_plays = state.get("last_plays", self._last_plays)
        self._seconds, self._logged, self._unlogged = state["seconds"], state["logged"], state["unlogged"]
        self._spent_before = state.get("spent_before", self._unlogged or 0)
        for snapshot in self.run.snapshots.glob("*.safetensors"):
            if snapshot.stem > f"{self.loop.steps:012d}":
                snapshot.unlink()

    def save(self) -> None:
        if self._is_saved:
            return
        student = self.student()
        # The last gradient step of an update can spoil the weights while every loss is still finite.
        check_finite(student.weights.values())
        self._warn_of_what_is_lost()
        save_checkpoint(self.run.checkpoints, self.loop.steps, self._state())
        student.save(self.run.student_file)
        self._is_saved = True

    def _warn_of_what_is_lost(self) -> None:
        if lost := nameless_code_in(self.loop.teacher, "teacher") - self._restorable:
            warnings.warn(
                f"this run cannot be resumed: {min(lost)} holds a function that __init__ did not make. "
                "Define it at the top of a module.",
                stacklevel=1,
            )

    def train(self, curve_suite: Suite | None, progress: bool, callback: Callback | None = None) -> None:
        config, loop = self.config, self.loop
        log = MetricsLog(self.run, loop.steps if self._unlogged is None else self._unlogged)
        with self._stop, closing(log), Display(config.steps, "steps", progress) as display:
            while self._unlogged is not None or loop.spent < config.steps:
                if self._unlogged is None:
                    self._check_that_it_can_end()
                    self._play_round()
                row = self._write_up(log, display, curve_suite)
                self._stop_if_asked()
                if row and callback and not self._goes_on(callback, row):
                    break
            self.save()
            self._stop_if_asked()
        if not loop.learned_steps:
            warnings.warn(
                f"the student is untrained: none of the {loop.steps:,} steps was learned from, as the teacher only "
                "measured levels. Give it more steps, or a smaller teacher.capacity.",
                stacklevel=1,
            )
        self.curriculum.write(self.run, self.space, loop.levels_in_play())

    def _check_that_it_can_end(self) -> None:
        if self.loop.steps > FREE_STEPS + PLAYED_FOR_EACH_LEARNED * self.loop.spent:
            self.save()
            raise InputError(
                f"budget=learned, but the student has learned from only {self.loop.spent:,} of {self.loop.steps:,} "
                "steps. The teacher must give more tasks with learn=True."
            )

    def _goes_on(self, callback: Callback, row: dict[str, Any]) -> bool:
        try:
            answer = callback(row)
        except Exception:
            self.save()  # Optuna prunes by raising, and a tracker's fault should cost no training
            raise
        is_a_flag = isinstance(answer, bool) or (isinstance(answer, _Array) and "bool" in str(answer.dtype))
        return not is_a_flag or bool(answer)

    def _play_round(self) -> None:
        before, began, set_aside = self.loop.steps, time.perf_counter(), len(self.loop.set_aside)
        self._spent_before = self.loop.spent
        this_round = self.loop.run_round(self.config.steps)
        played = time.perf_counter()
        # A compiled world repeats a level for a whole rollout. Counting each repeat would favour the easiest.
        results = [Result(each.task, each.episodes[: each.task.episodes]) for each in this_round.results]
        self._means.add_results(results, self._measure)
        self._means.add(this_round.losses)
        for name, value in this_round.logged:
            self._means.add({name: value})
        self.curriculum.add(results)
        self._last_plays.add(results)
        if self._passed(PERIODS):
            self.curriculum.close_period(self.loop.steps, partial(self._last_plays.explain, self.loop.teacher))
        if len(self.loop.set_aside) > set_aside:
            games = versioned("set-aside", {"games": self.loop.set_aside})
            write_atomically(self.run.set_aside_file, json.dumps(games, indent=1))
        self._means.add(this_round.seconds | {"logs": time.perf_counter() - played}, SECONDS)
        self._seconds += (seconds := time.perf_counter() - began)
        self._warming_up = (self.loop.steps - before, seconds) if self._warming_up is None else self._warming_up
        self._unlogged, self._is_saved = before, False

    def _write_up(self, log: MetricsLog, display: Display, curve_suite: Suite | None) -> dict[str, Any]:
        """Returns the row that it logged, which is empty if none was due."""
        config, loop, before = self.config, self.loop, self._unlogged or 0
        row: dict[str, Any] = {}
        validate = curve_suite and self._passed(config.eval.curve_points)
        is_first_of_several = before == 0 and loop.spent < config.steps
        if validate or (self._passed(ROWS) and not is_first_of_several):
            curve = self._validate(curve_suite) if curve_suite and validate else {}
            row = {
                "steps": loop.steps,
                "learned_steps": loop.learned_steps,
                "seconds": round(self._seconds, 2),
                "steps_per_second": self._rate(),
                "refused": loop.refused,
                "set_aside": len(loop.set_aside),
                **self._means.take(),
                **curve,
            }
            self._logged = loop.steps, self._seconds
            log.write(row)
            display.show(loop.spent, describe_row(row))
        if self._passed(config.snapshots):
            self.student().save(self.run.snapshots / f"{loop.steps:012d}.safetensors")
        self._unlogged = None
        if loop.steps // config.checkpoint_every > before // config.checkpoint_every:
            self.save()
        return row

    def _rate(self) -> int:
        """Since the last row. A first round may compile the game and the network, so it counts only if it is alone."""
        steps = self.loop.steps - self._logged[0]
        seconds = self._seconds - self._logged[1]
        first_steps, first_seconds = self._warming_up or (0, 0.0)
        self._warming_up = self._warming_up and (0, 0.0)
        return round((steps - first_steps) / (seconds - first_seconds) if steps > first_steps else steps / seconds)

    def _stop_if_asked(self) -> None:
        if self._stop.signal:
            self.save()
            print(f"Saved at {self.loop.steps:,} steps. To go on: ued resume {self.run.path}", file=sys.stderr)
            self._stop.exit()

    def _passed(self, marks: int) -> bool:
        """Whether the last round passed one of `marks` evenly spaced points of the budget."""
        return self.loop.spent * marks // self.config.steps > self._spent_before * marks // self.config.steps

    def _validate(self, suite: Suite) -> dict[str, float]:
        """Plays a copy of the student. Nothing flows back to the teacher or the weights."""
        config, episodes = self.config, self.config.eval.curve_episodes
        player = self.student().player(config.student.network)
        self._stop_if_asked()
        try:
            played = play_suite(player, suite, episodes, "plain", config.workers, lambda _: self._stop_if_asked())
        except UedError:
            self._stop_if_asked()  # the signal may have killed a nursery that was too young to ignore it
            raise
        figures = {name: played["summary"].get(name) for name in (suite.headline, f"{suite.headline}_ci95")}
        logged = {f"{suite.name}/{name}": value for name, value in figures.items() if value is not None}
        return logged | skill_rates(suite.name, played["summary"])
