"""ued train lava teacher.name=examples/frontier_teacher.py:Frontier teacher.edits=3"""

import ued


class Frontier:
    def __init__(self, space, rng, edits=2):
        self.space, self.rng, self.edits, self.frontier = space, rng, edits, []

    def propose(self, n):
        return [ued.Task(self.next_level(), episodes=2) for _ in range(n)]

    def next_level(self):
        level = self.frontier.pop() if self.frontier else self.space.sample(self.rng)
        for _ in range(self.edits):
            level = self.space.mutate(level, self.rng)
        return level

    def observe(self, results):  # keep editing the levels that were solved once in two tries
        self.frontier += [result.task.level for result in results if 0 < result.solve_rate < 1]
