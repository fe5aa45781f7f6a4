"""Half of the levels are duels with what kills the student most: teacher.name=examples/killers_teacher.py:Killers"""

from collections import Counter, deque

import ued
from ued.levels.minihack.bestiary import all_species
from ued.levels.minihack.floors import DescentLevel, Floor
from ued.levels.minihack.level import Placed, Room

ARENA = ("---------", *["-.......-"] * 3, "---------")


class Killers:
    def __init__(self, space, rng):
        self.space, self.rng, self.killers = space, rng, deque(maxlen=500)

    def propose(self, n):
        return [self.duel() if self.killers and self.rng.random() < 0.5 else self.usual() for _ in range(n)]

    def usual(self):
        return ued.Task(self.space.sample(self.rng), tag="usual")

    def duel(self):
        commonest = [name for name, _ in Counter(self.killers).most_common(5)]
        foe = Placed("monster", str(self.rng.choice(commonest)), 4, int(self.rng.integers(1, 4)))
        return ued.Task(DescentLevel((Floor(ARENA, (1, 2), (7, 2), (Room(1, 1, 7, 3),), (foe,)),)), tag="duel")

    def observe(self, results):
        causes = [each.cause for result in results if result.task.tag == "usual" for each in result.episodes]
        self.killers += [cause for cause in causes if cause in all_species()]
