"""A world that is stepped from Python, made to follow a plan and to write what happens into a chunk."""

from collections import deque
from collections.abc import Mapping
from typing import Any

import numpy as np

from ued.core import End
from ued.core.chunks import Chunk
from ued.core.plans import Plan, Play
from ued.core.world import BackgroundWorld, DescribedWorld, MappedWorld, Step, World, is_idle, no_actions

Starts = dict[int, tuple[Any, int]]


class Shard:
    """Its world plays the slots of `part`. Within a shard, slots count from 0."""

    def __init__(self, world: World, first_slot: int = 0) -> None:
        self.world = world
        self.part = slice(first_slot, first_slot + world.slots)
        self._background = world if isinstance(world, BackgroundWorld) else None
        self._described = world if isinstance(world, DescribedWorld) else None
        self._mapped = world if isinstance(world, MappedWorld) and world.places() is not None else None
        self._places: np.ndarray | None = None  # before the step under way
        self.plays: dict[int, Play] = {}  # those under way
        self.first = np.zeros(world.slots, bool)
        self.students = np.zeros(world.slots, np.int64)
        self._turns = np.zeros(world.slots, np.int64)
        self._queues: list[deque[tuple[int, Play]]] = []
        self._acting = np.zeros(world.slots, bool)  # in the step under way
        self._step: Step | None = None

    @property
    def has_map(self) -> bool:
        return self._mapped is not None

    def follow(self, plan: Plan, chunk: Chunk) -> None:
        """Take up a new plan. An episode that is under way there and not here is played again from its start."""
        self._chunk = chunk
        self._queues = [deque(enumerate(plays)) for plays in plan.plays[self.part]]
        self.plays = {slot: play for slot, play in self.plays.items() if play in plan.plays[self.part][slot][:1]}
        for slot in self.plays:
            self._queues[slot].popleft()
        self._turns[:] = 0
        if levels := [play.task.level for queue in self._queues for _, play in queue]:
            self.world.prepare([*levels, *plan.upcoming])
        if lost := [slot for slot, queue in enumerate(self._queues) if queue and queue[0][1].steps]:
            self._restore(lost)

    def _restore(self, slots: list[int]) -> None:
        """A game cannot be saved, but its level, seed and actions bring it back."""
        self._note_refusals(self.world.step(self._no_actions(), self._next_starts(slots)).refused)
        restored = {slot: self.plays[slot].column("action") for slot in slots if slot in self.plays}
        script = np.repeat(self._no_actions()[None], max(map(len, restored.values()), default=0), axis=0)
        for slot, actions in restored.items():
            script[: len(actions), slot] = actions
            self.first[slot] = False
        for actions in script:
            self.world.step(actions, {})

    def start_idle_slots(self) -> None:
        """Between steps. A level that is refused makes way for its slot's next."""
        self.start(self._idle_slots())

    def submit(self, actions: np.ndarray, may_start: bool) -> None:
        """Act where an episode is under way. Meanwhile the other slots may start their next."""
        self._acting[:] = False
        self._acting[list(self.plays)] = True
        self._acting &= ~is_idle(actions)
        played = self._no_actions()
        played[self._acting] = actions[self._acting]
        self.first[:] = False
        self._places = self._mapped.places() if self._mapped else None
        starts = self._next_starts(self._idle_slots()) if may_start else {}
        if self._background:
            self._background.submit(played, starts)
        else:
            self._step = self.world.step(played, starts)

    def collect(self, time: int) -> None:
        """Wait for the step, and write it into row `time`."""
        step = self._background.collect() if self._background else self._step
        assert step is not None
        chunk, part, acted = self._chunk, self.part, self._acting
        ends = np.where(acted, step.ends, 0)
        crashed = [slot for slot in step.refused if acted[slot]]
        acted[crashed] = False
        ends[crashed] = End.TIMED_OUT  # so that nothing of the next level flows back into its advantages
        chunk.acted[time, part], chunk.ends[time, part] = acted, ends
        if chunk.places is not None and self._places is not None:
            chunk.places[time, part] = self._places * acted[:, None]
        chunk.turns[time, part] = self._turns * acted
        chunk.rewards[time, part] = np.where(acted, step.rewards, 0)
        for slot in np.flatnonzero(ends * acted).tolist():
            del self.plays[slot]
            if self._described:
                chunk.statistics[self._place(slot)] = self._described.statistics(slot)
        chunk.won.update(map(self._place, step.won))
        self._note_refusals(step.refused)
        self.start([slot for slot in step.refused if slot not in crashed])

    def start(self, slots: list[int]) -> None:
        while starts := self._next_starts(slots):
            refused = self.world.step(self._no_actions(), starts).refused
            self._note_refusals(refused)
            slots = list(refused)

    def _idle_slots(self) -> list[int]:
        return [slot for slot in range(self.world.slots) if slot not in self.plays]

    def _next_starts(self, slots: list[int]) -> Starts:
        starts = {}
        for slot in slots:
            if self._queues[slot]:
                self._turns[slot], play = self._queues[slot].popleft()
                self.plays[slot] = play
                self.first[slot], self.students[slot] = True, play.task.student
                starts[slot] = play.task.level, play.seed
        return starts

    def _note_refusals(self, reasons: Mapping[int, str]) -> None:
        for slot, reason in reasons.items():
            del self.plays[slot]
            self.first[slot] = False
            self._chunk.refused[self._place(slot)] = reason

    def _place(self, slot: int) -> tuple[int, int]:
        return self.part.start + slot, int(self._turns[slot])

    def _no_actions(self) -> np.ndarray:
        return no_actions(self.world.spec, self.world.slots)
