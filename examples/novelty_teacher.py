"""A teacher like CENIE: half its replays are drawn by regret, and half by how new the student's experience was.

ued train lava teacher.name=examples/novelty_teacher.py:Novelty
"""

import numpy as np

import ued


class Novelty:
    def __init__(self, space, rng, context: ued.Context, replay: float = 0.5):
        self.space, self.rng, self.context, self.replay = space, rng, context, replay
        self.buffers = [ued.LevelBuffer(self.regret, capacity=500), ued.LevelBuffer(self.novelty, capacity=500)]
        self.mean, self.variance = 0.0, 1.0  # of each feature, over recent episodes

    def regret(self, episodes):
        return np.maximum(episodes[0].advantages, 0).mean()

    def novelty(self, episodes):
        return ((episodes[0].features - self.mean) ** 2 / (self.variance + 0.01)).mean()

    def propose(self, n):
        return [self.next_task(self.buffers[self.rng.integers(2)]) for _ in range(n)]

    def next_task(self, buffer):
        if buffer and self.rng.random() < self.replay:
            return ued.Task(buffer.draw(self.rng)[0], tag="replay", features=True)
        return ued.Task(self.space.sample(self.rng), tag="new", features=True)

    def observe(self, results):
        for result in results:
            self.context.log("novelty", self.novelty(result.episodes))
            for buffer in self.buffers:
                buffer.offer(result.task.level, result.episodes)
            features = result.episodes[0].features
            self.variance += 0.01 * (((features - self.mean) ** 2).mean(0) - self.variance)
            self.mean += 0.01 * (features.mean(0) - self.mean)
