"""REPAIRED (Jiang et al., 2021), with one level buffer for each student."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ued.core import Context, LevelSpace, Result, Score, Task
from ued.core.ranges import Count, Positive, Probability
from ued.core.saved import saved_as
from ued.core.tasks import L
from ued.teachers.buffer import LevelBuffer
from ued.teachers.paired import Paired
from ued.teachers.scores import positive_value_loss


@saved_as("repaired", "rng", "replay_probability", "warm_up", "buffers", "results_seen")
class Repaired(Paired[L]):
    """PAIRED's designs are only measured and put in buffers; the students learn from replays alone."""

    learns_from_designs = False

    def __init__(
        self,
        space: LevelSpace[L],
        rng: np.random.Generator,
        score: Score = positive_value_loss,
        capacity: Count = 4000,
        replay_probability: Probability = 0.8,
        temperature: Positive = 0.3,
        staleness: Probability = 0.3,
        min_fill: Probability = 0.5,
        **paired: Any,
    ) -> None:
        super().__init__(space, rng, **paired)
        self.rng, self.replay_probability, self.warm_up = rng, replay_probability, min_fill * capacity
        self.buffers: list[LevelBuffer[L]] = [LevelBuffer(score, capacity, temperature, staleness) for _ in range(2)]
        self.results_seen = 0

    def propose(self, n: int) -> list[Task[L]]:
        ready = all(self.buffers) and self.results_seen >= 2 * self.warm_up
        pairs = -(-n // 2)
        replays = int(self.rng.binomial(pairs, self.replay_probability)) if ready else 0
        tasks = [
            Task(level, student=student, episodes=self.episodes, tag="replay")
            for student, buffer in enumerate(self.buffers)
            for level in buffer.draw(self.rng, replays)
        ]
        return tasks + (super().propose(2 * (pairs - replays)) if replays < pairs else [])

    def observe(self, results: Sequence[Result[L]]) -> None:
        super().observe([result for result in results if result.task.tag == "designed"])
        self.results_seen += len(results)
        for result in results:
            self.buffers[result.task.student].offer(result.task.level, result.episodes)

    def log_to(self, context: Context) -> None:
        self.buffers[0].log_to(context)
