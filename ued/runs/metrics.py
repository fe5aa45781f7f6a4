"""Turns results into rows of metrics, and writes them as JSON lines and TensorBoard events."""

import json
import os
import time
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ued.core import End, Result
from ued.core.saved import saved_as
from ued.core.unbuilt import Unbuilt, built
from ued.io.atomic import write_atomically
from ued.io.formats import versioned
from ued.runs.folder import Run

SECONDS = "seconds/"  # names that begin so are totals, not means


@saved_as("metric-means", "sums", "counts")
class MetricMeans:
    """Means since the last row, over all episodes and for each tag apart. Only student 0 counts."""

    def __init__(self) -> None:
        self.sums: dict[str, float] = defaultdict(float)
        self.counts: dict[str, int] = defaultdict(int)

    def add(self, values: Mapping[str, float], prefix: str = "") -> None:
        for name, value in values.items():
            self.sums[prefix + name] += float(value)
            self.counts[prefix + name] += 1

    def add_results(self, results: Sequence[Result[Any]], measure: Callable[[Any], Mapping[str, float]]) -> None:
        for result in results:
            task = result.task
            if task.student != 0:
                continue
            facts = task.level.facts if isinstance(task.level, Unbuilt) else None
            measures = facts.measures if facts else measure(built(task.level))
            for episode in result.episodes:
                values = {
                    "solve_rate": episode.solved,
                    "death_rate": episode.end == End.DIED,
                    "return": episode.total_reward,
                    "length": len(episode),
                    **measures,
                }
                self.add(values)
                if task.tag:
                    self.add(values, f"{task.tag}/")

    def take(self) -> dict[str, float]:
        row = {name: round(total / self.counts[name], 6) for name, total in sorted(self.sums.items())}
        row |= {name: round(total, 3) for name, total in self.sums.items() if name.startswith(SECONDS)}
        for name, count in self.counts.items():
            if name.endswith("solve_rate") and name.replace("solve_rate", "death_rate") in self.counts:
                row[name.removesuffix("solve_rate") + "episodes"] = count
        self.sums.clear()
        self.counts.clear()
        return row


class MetricsLog:
    def __init__(self, run: Run, steps: int) -> None:
        """Rows after `steps` are dropped, since a resumed run plays those steps again."""
        from tensorboard.compat.proto.event_pb2 import Event, SessionLog
        from tensorboard.summary.writer.record_writer import RecordWriter

        self._file = run.metrics_file
        write_atomically(self._file, "".join(json.dumps(row) + "\n" for row in run.metrics if row["steps"] <= steps))
        # TensorBoard's own writer would put the machine's name in the file's.
        folder = run.path / "tensorboard"
        folder.mkdir(exist_ok=True)
        self._events = RecordWriter((folder / f"events.out.tfevents.{time.time_ns()}").open("wb"))
        self._events.write(Event(wall_time=time.time(), file_version="brain.Event:2").SerializeToString())
        self._events.write(Event(step=steps + 1, session_log=SessionLog(status=SessionLog.START)).SerializeToString())

    def write(self, row: Mapping[str, Any]) -> None:
        from tensorboard.compat.proto.event_pb2 import Event
        from tensorboard.compat.proto.summary_pb2 import Summary

        with self._file.open("a", encoding="utf-8") as file:
            file.write(json.dumps(versioned("metrics", row)) + "\n")
            file.flush()
            os.fsync(file.fileno())  # or a power cut could keep a checkpoint and lose the rows before it
        summary = Summary(value=[Summary.Value(tag=name, simple_value=value) for name, value in row.items()])
        self._events.write(Event(wall_time=time.time(), step=row["steps"], summary=summary).SerializeToString())
        self._events.flush()

    def close(self) -> None:
        self._events.close()
